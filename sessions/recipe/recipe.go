// Package recipe is the versioned file format, as types: tables, each a source with steps, and outputs.
// A Recipe never changes. An edit returns a new one that keeps the file's comments and layout, so undo is a list.
package recipe

import (
	"strconv"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sources"
	_ "decant/sources/all" // a recipe may name any kind
)

// Version is the version of the format that this release writes.
const Version = 1

// Recipe is some tables, and the outputs that they are written to.
type Recipe struct {
	// Path is the file that it was read from, if any, and Folder what its paths are relative to.
	Path, Folder string

	document spec.Document
}

// Top declares a recipe's own fields.
type Top struct {
	Version int `spec:"required" help:"The version of the format: 1"`
	Defaults
	Source spec.Tree `spec:"required" help:"Where the rows come from"`
	Steps  spec.Tree `help:"What is done to them, in order"`
	Output spec.Tree `help:"Where they go; by default standard output, as CSV"`
}

// Defaults declares the fields that hold for a whole recipe.
type Defaults struct {
	Params   spec.Map[string] `help:"A default for each ${name}; --set overrides it"`
	Timezone string           `default:"UTC" help:"The zone that timestamps are computed in, as in Asia/Shanghai"`
}

// The keys of Top.
const (
	versionKey  = "version"
	paramsKey   = "params"
	timezoneKey = "timezone"
	sourceKey   = "source"
	outputKey   = "output"
)

// New returns a recipe that reads a source and has no steps.
func New(source Source) *Recipe {
	return &Recipe{Folder: ".", document: spec.Document{Root: spec.Mapping(versionKey, strconv.Itoa(Version), sourceKey, source.Fields)}}
}

func (r *Recipe) get(key string) *spec.Value { return r.document.Root.Get(key) }

// with returns the recipe with one of its own fields set, or removed if value is nil.
func (r *Recipe) with(key string, value *spec.Value) *Recipe {
	edited := *r
	edited.document.Root = r.document.Root.WithInOrder(key, value, spec.Describe(&Top{}).Names())
	return &edited
}

// Same reports whether two recipes mean the same.
func (r *Recipe) Same(other *Recipe) bool {
	return r.document.Root.Fingerprint() == other.document.Root.Fingerprint()
}

// Main returns the table that is the recipe's own source and steps.
func (r *Recipe) Main() Table {
	return Table{Name: MainTable, Source: Source{r.get(sourceKey)}, Steps: stepsOf(r.document.Root)}
}

// Tables returns the tables that have a name. Format version 1 has the main one only.
func (r *Recipe) Tables() []Table { return []Table{r.Main()} }

// Table returns the table of a name.
func (r *Recipe) Table(name string) (Table, error) {
	var names []string
	for _, table := range r.Tables() {
		if table.Name == name {
			return table, nil
		}
		names = append(names, table.Name)
	}
	return Table{}, diag.Unknown("table", name, names)
}

// WithMain returns the recipe with another main table.
func (r *Recipe) WithMain(table Table) *Recipe {
	return r.with(sourceKey, table.Source.Fields).with(spec.StepsKey, stepList(r.get(spec.StepsKey), table.Steps))
}

// Outputs returns the outputs that the recipe states.
func (r *Recipe) Outputs() []Output {
	if fields := r.get(outputKey); !fields.IsEmpty() {
		return []Output{{From: MainTable, Fields: fields}}
	}
	return nil
}

// Output returns the output that a replay writes: the one that is stated, or else standard output.
func (r *Recipe) Output() Output {
	if outputs := r.Outputs(); outputs != nil {
		return outputs[0]
	}
	return NewOutput(sources.Named(sources.Stdio))
}

// WithOutput returns the recipe with one output in the place of those that it states.
func (r *Recipe) WithOutput(output Output) *Recipe { return r.with(outputKey, output.Fields) }

// WithoutOutputs returns the recipe with no output stated.
func (r *Recipe) WithoutOutputs() *Recipe { return r.with(outputKey, nil) }

// mapOutputs returns the recipe with the fields of each output passed through change.
func (r *Recipe) mapOutputs(change func(fields *spec.Value) *spec.Value) *Recipe {
	for _, output := range r.Outputs() {
		r = r.with(outputKey, change(output.Fields))
	}
	return r
}

// Defaults returns the fields that the type Defaults declares, for a form.
func (r *Recipe) Defaults() *spec.Value { return r.document.Root.Only(paramsKey, timezoneKey) }

// WithDefaults returns the recipe with other values for the fields that the type Defaults declares.
func (r *Recipe) WithDefaults(fields *spec.Value) *Recipe {
	return r.with(paramsKey, fields.Get(paramsKey)).with(timezoneKey, fields.Get(timezoneKey))
}
