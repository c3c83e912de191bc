package recipe

import (
	"cmp"
	"slices"

	"decant/engine/spec"
	"decant/sources"
)

// MainTable names the table that is a recipe's own source and steps.
const MainTable = "main"

// Table is a source with steps: one of a recipe's, or one inside a step, such as the other side of a join.
type Table struct {
	// Name is empty for a table inside a step.
	Name   string
	Source Source
	Steps  []Step
}

// TableOf returns the table that a step's field holds.
func TableOf(field *spec.Value) Table {
	return Table{Source: Source{field.Without(spec.StepsKey)}, Steps: stepsOf(field)}
}

// Field returns the table as a step's field holds it.
func (t Table) Field() *spec.Value {
	return t.Source.Fields.With(spec.StepsKey, stepList(nil, t.Steps))
}

// Named returns the table under another name.
func (t Table) Named(name string) Table {
	t.Name = name
	return t
}

// WithSource returns the table with another source.
func (t Table) WithSource(source Source) Table {
	t.Source = source
	return t
}

// WithSteps returns the table with other steps.
func (t Table) WithSteps(steps []Step) Table {
	t.Steps = steps
	return t
}

// SameSteps reports whether the steps of two tables mean the same.
func (t Table) SameSteps(other Table) bool {
	return stepList(nil, t.Steps).Fingerprint() == stepList(nil, other.Steps).Fingerprint()
}

// mapTables passes the tables inside t's steps through change, and then t itself.
func (t Table) mapTables(change func(Table) Table) Table {
	t.Steps = slices.Clone(t.Steps)
	for i, step := range t.Steps {
		t.Steps[i] = step.mapTables(func(inner Table) Table { return inner.mapTables(change) })
	}
	return change(t)
}

// MapTables returns the recipe with every table, those inside steps too, passed through change.
func (r *Recipe) MapTables(change func(Table) Table) *Recipe {
	for _, table := range r.Tables() {
		r = r.WithTable(table.mapTables(change))
	}
	return r
}

// MapSources returns the recipe with the source of every table passed through change.
func (r *Recipe) MapSources(change func(Source) Source) *Recipe {
	return r.MapTables(func(t Table) Table { return t.WithSource(change(t.Source)) })
}

// AllTables returns the recipe's tables, each followed by those inside its steps, disabled ones too.
func (r *Recipe) AllTables() (all []Table) {
	var add func(tables []Table)
	add = func(tables []Table) {
		for _, table := range tables {
			all = append(all, table)
			for _, step := range table.Steps {
				add(step.Tables())
			}
		}
	}
	add(r.Tables())
	return all
}

// Source is where a table's rows come from. Its fields are those of one of sources.Sources, unless it is still being edited.
type Source struct {
	Fields *spec.Value
}

// Kind returns the source's kind.
func (s Source) Kind() (*sources.Kind[sources.Source], error) { return sources.Sources.Of(s.Fields) }

// Location returns where the source leads.
func (s Source) Location(params spec.Params) sources.Location {
	return sources.Sources.Locate(s.Fields, params)
}

// Address returns the source's path or address as it is written, without any password.
func (s Source) Address() string { return sources.Sources.Address(s.Fields) }

// WithText returns the source with a field set to exactly the given text, in which ${ refers to nothing.
func (s Source) WithText(field, text string) Source {
	return Source{s.Fields.With(field, spec.Scalar(spec.Plain(text)))}
}

// Redirect returns the source as it reads from another place, which sources.Named gave.
func (s Source) Redirect(place *spec.Value) Source {
	return Source{sources.Sources.Redirect(s.Fields, place)}
}

// Output is where a table's rows go. Its fields are those of one of sources.Outputs, unless it is still being edited.
type Output struct {
	// From names the table.
	From   string
	Fields *spec.Value
	// written is the entry that it was read from, which has the place and the comments of from.
	written *spec.Value
}

// OutputOf returns the output that an entry of a recipe's output stands for.
func OutputOf(entry *spec.Value) Output {
	return Output{From: cmp.Or(entry.Get(FromKey).Text(), MainTable), Fields: entry.Without(FromKey), written: entry}
}

// Entry returns the output as a recipe holds it.
func (o Output) Entry() *spec.Value {
	if o.written.Get(FromKey) == nil {
		if o.From == MainTable {
			return o.Fields
		}
		return o.Fields.With(FromKey, spec.Scalar(o.From))
	}
	var order []string
	for key := range o.written.Pairs() {
		order = append(order, key)
	}
	return o.Fields.WithInOrder(FromKey, spec.Scalar(o.From), order).Replacing(o.written)
}

// Address returns the output's path or address as it is written, without any password.
func (o Output) Address() string { return sources.Outputs.Address(o.Fields) }

// NewOutput returns an output of the main table.
func NewOutput(fields *spec.Value) Output { return Output{From: MainTable, Fields: fields} }

// Location returns where the output leads.
func (o Output) Location(params spec.Params) sources.Location {
	return sources.Outputs.Locate(o.Fields, params)
}

// Redirect returns the output as it writes to another place, which sources.Named gave.
func (o Output) Redirect(place *spec.Value) Output {
	o.Fields = sources.Outputs.Redirect(o.Fields, place)
	return o
}
