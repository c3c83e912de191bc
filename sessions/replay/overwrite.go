package replay

import (
	"cmp"
	"slices"

	"decant/engine/diag"
	"decant/internal/atomicfile"
	"decant/internal/paths"
	"decant/sources"
)

// RefuseOverwrite returns an error if the output or the rejects file is one of the inputs, or if they are one file.
func RefuseOverwrite(inputs []string, output *sources.Output, options Options) error {
	writes := cmp.Or(output.Writes, paths.Stdout)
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

func among(places []string, place string) bool {
	return place != "" && slices.ContainsFunc(places, func(other string) bool { return paths.SameFile(place, other) })
}
