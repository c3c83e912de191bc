// Package recipe is the versioned file format, as types: tables, each a source with steps, and outputs.
// A Recipe never changes. An edit returns a new one that keeps the file's comments and layout, so undo is a list.
package recipe

import (
	"slices"
	"strconv"
	"strings"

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
	Tables spec.Map[spec.Source] `help:"More tables by name, each a source with steps of its own"`
	Source spec.Tree             `help:"Where the rows come from; a recipe that only lends its steps to others needs none"`
	Steps  spec.Tree             `help:"What is done to them, in order"`
	Output spec.Tree             `help:"Where they go, or a list of such places; by default standard output, as CSV"`
}

// Defaults declares the fields that hold for a whole recipe.
type Defaults struct {
	Params   spec.Map[declaration] `label:"Parameters" help:"A default for each ${name}, or a formula for it; --set overrides it"`
	Timezone string                `label:"Time zone" default:"UTC" help:"The zone that timestamps are computed in, as in Asia/Shanghai"`
}

// The keys of Top.
const (
	versionKey  = "version"
	paramsKey   = "params"
	timezoneKey = "timezone"
	tablesKey   = "tables"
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

// vacated returns a mapping in which a key's value has moved elsewhere with its comments, so that the next does not get them too.
func vacated(mapping *spec.Value, key string) *spec.Value {
	return mapping.MapParts(func(have string, value *spec.Value) *spec.Value {
		if have == key {
			return spec.Blank()
		}
		return value
	})
}

// vacating is vacated for one of the recipe's own fields.
func (r *Recipe) vacating(key string) *Recipe {
	edited := *r
	edited.document.Root = vacated(r.document.Root, key)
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

// Tables returns the tables that have a name: the main one, and then the others as they are written.
func (r *Recipe) Tables() []Table {
	tables := []Table{r.Main()}
	for name, fields := range r.get(tablesKey).Pairs() {
		tables = append(tables, TableOf(fields).Named(name))
	}
	return tables
}

// Table returns the table of a name, unless it reads itself.
func (r *Recipe) Table(name string) (Table, error) {
	tables, names := r.Tables(), r.TableNames()
	at := slices.Index(names, name)
	if at < 0 {
		return Table{}, diag.Unknown("table", name, names)
	}
	if circle := circleFrom(tables, []string{name}, map[string]bool{}); circle != nil {
		return Table{}, diag.About(name, "table %q reads itself: %s", name, strings.Join(circle, " reads "))
	}
	return tables[at], nil
}

// WithMain returns the recipe with another main table.
func (r *Recipe) WithMain(table Table) *Recipe {
	return r.with(sourceKey, table.Source.Fields).with(spec.StepsKey, stepList(r.get(spec.StepsKey), table.Steps))
}

// WithTable returns the recipe with a table in the place of the one of its name, or else added last.
func (r *Recipe) WithTable(table Table) *Recipe {
	if table.Name == MainTable {
		return r.WithMain(table)
	}
	old := r.get(tablesKey).Get(table.Name)
	fields := table.Source.Fields.With(spec.StepsKey, stepList(old.Get(spec.StepsKey), table.Steps))
	tables := r.get(tablesKey)
	if len(table.Steps) > 0 && old.Get(spec.StepsKey) == nil && fields.Line() > 0 { // Steps do not fit on a source's one line.
		fields, tables = fields.Replacing(old).InBlock(), vacated(tables, table.Name)
		r = r.vacating(tablesKey)
	}
	return r.with(tablesKey, tables.With(table.Name, fields))
}

// Outputs returns the outputs that the recipe states.
func (r *Recipe) Outputs() (outputs []Output) {
	if stated := r.get(outputKey); !stated.IsEmpty() {
		for _, fields := range stated.Items() {
			outputs = append(outputs, OutputOf(fields))
		}
	}
	return outputs
}

// Written returns the outputs that a replay writes: those that are stated, or else standard output.
func (r *Recipe) Written() []Output {
	if outputs := r.Outputs(); outputs != nil {
		return outputs
	}
	return []Output{NewOutput(sources.Named(sources.Stdio))}
}

// Output returns the first of Written.
func (r *Recipe) Output() Output { return r.Written()[0] }

// WithOutputs returns the recipe with some outputs, or none, in the place of those that it states.
func (r *Recipe) WithOutputs(outputs ...Output) *Recipe {
	old, list := r.get(outputKey), make([]*spec.Value, len(outputs))
	for i, output := range outputs {
		list[i] = output.Entry()
	}
	switch {
	case len(list) == 0:
		return r.with(outputKey, nil)
	case len(list) == 1 && !old.IsList():
		return r.with(outputKey, list[0])
	case !old.IsList():
		r = r.vacating(outputKey)
	}
	return r.with(outputKey, old.WithItems(list))
}

// mapOutputs returns the recipe with the fields of each output, its from too, passed through change.
func (r *Recipe) mapOutputs(change func(fields *spec.Value) *spec.Value) *Recipe {
	switch stated := r.get(outputKey); {
	case stated.IsEmpty():
		return r
	case stated.IsList():
		return r.with(outputKey, stated.MapParts(func(_ string, fields *spec.Value) *spec.Value { return change(fields) }))
	default:
		return r.with(outputKey, change(stated))
	}
}

// Defaults returns the fields that the type Defaults declares, for a form.
func (r *Recipe) Defaults() *spec.Value { return r.document.Root.Only(paramsKey, timezoneKey) }

// WithDefaults returns the recipe with other values for the fields that the type Defaults declares.
func (r *Recipe) WithDefaults(fields *spec.Value) *Recipe {
	return r.with(paramsKey, fields.Get(paramsKey)).with(timezoneKey, fields.Get(timezoneKey))
}
