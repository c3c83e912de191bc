// Package workspace is what a workbench keeps around a recipe: undo, autosave, the recent
// recipes, the demos, and what the user has to agree to before a server is asked.
//
// A function that takes set is given the parameters from the command line. It works on a recipe that is
// still being edited, so it makes do with those parameters that can be resolved.
package workspace

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"strings"

	"decant/engine/spec"
	"decant/internal/paths"
	"decant/sessions/recipe"
)

// settingsOf returns as much of a recipe's settings as can be resolved.
func settingsOf(r *recipe.Recipe, set map[string]string) recipe.Settings {
	settings, _ := r.Settings(set) // a preview reports the fault
	return settings
}

var notInName = regexp.MustCompile(`[*?/\[\]]+`)

// Title returns a short name for what a recipe reads, which is fit to name a file.
func Title(r *recipe.Recipe, set map[string]string) string {
	return cmp.Or(SourceTitle(r, r.Origin().Source, set), "recipe")
}

// SourceTitle is Title for any source of a recipe. It is empty for one that has no name.
func SourceTitle(r *recipe.Recipe, source recipe.Source, set map[string]string) string {
	title := source.Location(settingsOf(r, set).Params).Title
	return strings.Trim(notInName.ReplaceAllString(title, "_"), "_-.")
}

// Identities returns names for what a recipe is about, the most exact first: its file, its table, and the place that it reads.
// They are the same from any working folder, and hold no password.
func Identities(r *recipe.Recipe, set map[string]string) (names []string) {
	if r.Path != "" {
		names = append(names, paths.Absolute(r.Path))
	}
	source, params := r.Origin().Source, settingsOf(r, set).Params
	if _, err := source.Kind(); err != nil {
		return names
	}
	place := source.Address()
	if !strings.Contains(place, "://") {
		var resolved struct{ File spec.File }
		if spec.Decode(spec.Mapping("file", place), &resolved, params) == nil {
			place = paths.Absolute(string(resolved.File))
		}
	}
	if part := source.Location(params).Part; part != "" {
		names = append(names, place+" "+part)
	}
	return append(names, place)
}

// Stamp stands for what a file holds, so that a change by someone else can be told. A file that is not there has none.
func Stamp(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(data))
}
