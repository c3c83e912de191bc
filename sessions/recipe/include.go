package recipe

import (
	"cmp"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/internal/paths"
)

// Bound is a recipe with its parameters and time zone resolved.
type Bound struct {
	Recipe *Recipe
	Settings
	// includers holds the paths of the recipes through which it was reached.
	includers []string
}

// Resolver is what resolving recipes needs beyond their text.
type Resolver struct {
	// Load reads a recipe that another names. By default it is LoadIncluded.
	Load func(path string) (*Recipe, error)
	// Evaluate works a parameter's formula out. By default that is done once in a process.
	Evaluate func(formula string, settings Settings) (string, error)
}

// IsIncluded reports whether another recipe led to this one.
func (b Bound) IsIncluded() bool { return b.includers != nil }

// Include returns the recipe that some fields of this one name, with the parameters that they pass.
func (b Bound) Include(other steps.Inclusion, resolver Resolver) (Bound, error) {
	path, chain := string(other.Recipe), append(slices.Clip(b.includers), b.Recipe.Path)
	if at := slices.IndexFunc(chain, func(before string) bool { return before != "" && paths.SameFile(before, path) }); at >= 0 {
		return Bound{}, diag.Usagef("the recipes form a circle: %s", strings.Join(append(chain[at:], path), " names "))
	}
	load := LoadIncluded
	if resolver.Load != nil {
		load = resolver.Load
	}
	r, err := load(path)
	if err != nil {
		return Bound{}, err
	}
	given := map[string]spec.Param{}
	for _, entry := range other.Params {
		param, err := b.Params.Resolve(string(entry.Value))
		if err != nil {
			return Bound{}, err
		}
		if _, declared := r.Param(entry.Key); !declared {
			return Bound{}, diag.About(entry.Key, "%s has no parameter %q", path, entry.Key).Hintf("%s", diag.Suggest(entry.Key, r.paramNames()))
		}
		param.Folder = cmp.Or(param.Folder, b.Params.Folder)
		given[entry.Key] = param
	}
	settings, err := r.resolve(given, &b.Settings, resolver)
	return Bound{Recipe: r, Settings: settings, includers: chain}, err
}

// Family returns the recipe and all that it includes at any depth, by its disabled steps too. It passes over those that cannot be read.
func (b Bound) Family(resolver Resolver) []Bound {
	family := []Bound{b}
	add := func(fields *spec.Value) {
		var other steps.Inclusion
		if spec.Decode(fields, &other, b.Params) != nil {
			return
		}
		if member, _ := b.Include(other, resolver); member.Recipe != nil {
			family = append(family, member.Family(resolver)...)
		}
	}
	for _, table := range b.Recipe.AllTables() {
		if table.Source.Includes() {
			add(table.Source.Fields)
		}
		for _, step := range table.Steps {
			if step.Name() == steps.Use {
				add(step.Fields())
			}
		}
	}
	return family
}
