package replay

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"decant/engine/diag"
	"decant/internal/atomicfile"
	"decant/internal/paths"
	"decant/sources"
)

// RefuseOverwrite returns an error if the output or the rejects file is one of the inputs, or if they are one file.
func RefuseOverwrite(inputs []string, output *sources.Output, options Options) error {
	writes := placeOf(output)
	if among(inputs, writes) || slices.ContainsFunc(output.Aliases, func(alias string) bool { return among(inputs, alias) }) {
		return diag.Usagef("the output %s is also an input", cmp.Or(output.Writes, "file")).Hintf("write to another name")
	}
	// Descriptors that the shell has joined, as by 2>&1, are written in turn and lose nothing.
	if atomicfile.Replaceable(writes) || atomicfile.Replaceable(options.Rejects) {
		inputs = slices.Concat(inputs, []string{writes})
	}
	if among(inputs, options.Rejects) {
		return diag.Usagef("the rejects file %s is also an input or the output", options.Rejects).Hintf("write to another name")
	}
	return nil
}

// refuseOverwrites is RefuseOverwrite for each output, and refuses two that write the same thing.
func refuseOverwrites(inputs []string, jobs []job, options Options) error {
	for i, j := range jobs {
		output := j.writer.Output
		if err := RefuseOverwrite(inputs, output, options); err != nil {
			return err
		}
		if among([]string{output.Writes, options.Rejects}, options.Report) && atomicfile.Replaceable(options.Report) {
			return diag.Usagef("the report %s is also an output or the rejects file", options.Report).Hintf("write to another name")
		}
		for _, earlier := range jobs[:i] {
			other := earlier.writer.Output
			samePlace := among(append([]string{placeOf(other)}, other.Aliases...), placeOf(output))
			if other.Part != "" && output.Part != "" && !samePlace && fileOf(other) == fileOf(output) {
				if other.Writes != output.Writes {
					return diag.Usagef("%s and %s may be one file", placeOf(other), placeOf(output)).Hintf("spell them alike, or further apart")
				}
				samePlace = true // a pipe
			}
			if samePlace && (other.Part == "" || output.Part == "" || strings.EqualFold(other.Part, output.Part)) {
				return diag.Usagef("two outputs write %s", output.Name).Hintf("give each a name of its own, or in a workbook a sheet")
			}
		}
	}
	return nil
}

// guardClaims has the outputs that name their files only while they write refuse any file that is in use.
func guardClaims(inputs []string, jobs []job, options Options) {
	uses := sync.OnceValue(func() map[paths.ID]string {
		uses := map[paths.ID]string{}
		reserve := func(use string, places ...string) {
			for _, place := range places {
				if place != "" {
					uses[paths.Identify(place)] = use
				}
			}
		}
		for _, j := range jobs {
			reserve("another output", placeOf(j.writer.Output))
			reserve("another output", j.writer.Aliases...)
		}
		reserve("the rejects file", options.Rejects)
		reserve("the report", options.Report)
		reserve("an input", inputs...)
		return uses
	})
	const outputFolder = "the folder of another output"
	folders := map[string]bool{}
	claim := func(path string) error {
		id := paths.Identify(path)
		if use, taken := uses()[id]; taken {
			return diag.Usagef("the output %s is also %s", path, use).Hintf("split into a folder of its own")
		}
		uses()[id] = "another output"
		for folder := filepath.Dir(path); !folders[folder]; folder = filepath.Dir(folder) {
			folders[folder] = true
			id := paths.Identify(folder)
			if use := uses()[id]; use != "" && use != outputFolder {
				return diag.Usagef("the folder of the output %s is also %s", path, use).Hintf("split into a folder of its own")
			}
			uses()[id] = outputFolder
		}
		return nil
	}
	for _, j := range jobs {
		j.writer.Claim = claim
	}
}

func placeOf(output *sources.Output) string { return cmp.Or(output.Writes, paths.Stdout) }

func fileOf(output *sources.Output) paths.ID { return paths.Identify(placeOf(output)) }

func among(places []string, place string) bool {
	return place != "" && slices.ContainsFunc(places, func(other string) bool { return paths.SameFile(place, other) })
}
