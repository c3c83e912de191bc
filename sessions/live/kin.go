package live

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/spec"
	"decant/internal/paths"
	"decant/sessions/live/journal"
	"decant/sessions/recipe"
	"decant/sources"
)

// family names the runs that differ only in their output or their query. A value from --set that only the output uses is part of that.
func family(r *recipe.Recipe, feed *sources.Feed, set map[string]string) string {
	source, reading := feed.Home, r.Defaults().Fingerprint()
	if r.Path == "" { // with no file to be edited, another table or other steps make another job
		source = feed.Place + r.Main().Field().Only(spec.StepsKey).Fingerprint()
	}
	for _, table := range r.Tables() {
		reading += table.Field().Fingerprint()
	}
	set = maps.Clone(set)
	maps.DeleteFunc(set, func(name, _ string) bool { return !strings.Contains(reading, "${"+name+"}") })
	return identity(source, paths.Absolute(r.Path), "", set)
}

var digits = regexp.MustCompile(`\d+`)

// relatives returns the journals of which this run may be the sequel: those with the output that is most like its own.
func (f *follower) relatives() ([]journal.Relative, error) {
	all, err := f.journal.Relatives(f.own.Family)
	distance := func(other journal.Relative) int {
		switch {
		case other.Output == f.own.Output:
			return 0
		case digits.ReplaceAllString(other.Output, "0") == digits.ReplaceAllString(f.own.Output, "0"):
			return 1
		}
		return 2
	}
	// A run to standard output is a trial of one to a file, and not its predecessor.
	all = slices.DeleteFunc(all, func(other journal.Relative) bool { return (other.Output == "") != (f.own.Output == "") })
	slices.SortStableFunc(all, func(a, b journal.Relative) int { return distance(a) - distance(b) })
	if farther := slices.IndexFunc(all, func(other journal.Relative) bool { return distance(other) > distance(all[0]) }); farther >= 0 {
		all = all[:farther]
	}
	return all, err
}

// succeed deals with a run that has no position of its own, and reports whether it has taken another's.
// Starting over would repeat rows if it is an earlier run with a change, and going on would lose some if it is a new job.
func (f *follower) succeed(log *engine.Log) (bool, error) {
	relatives, err := f.relatives()
	if len(relatives) == 0 || err != nil {
		return false, err
	}
	if !f.Resume {
		change := "into " + paths.Near(relatives[0].Output)
		if relatives[0].Output == f.own.Output {
			change = "with another query or other parameters"
		}
		return false, diag.Usagef("an earlier run has followed this source %s", change).
			Hintf("--resume goes on where it stopped, and --from-start reads all rows again")
	}
	if len(relatives) > 1 {
		var states []string
		for _, other := range relatives {
			states = append(states, other.Path+" for "+cmp.Or(paths.Near(other.Output), "standard output"))
		}
		return false, diag.Usagef("--resume could go on from several runs: %s", strings.Join(states, ", ")).Hintf("delete the states that are out of date")
	}
	return true, f.journal.TakeOver(f.interrupted, relatives[0], log)
}
