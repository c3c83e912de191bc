package kettle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/internal/lazy"
	"decant/sessions/recipe"
)

// compose returns the recipe that has a table for each end of the graph, and those tables' names.
func (m *importer) compose() (_ *recipe.Recipe, names []string) {
	var main recipe.Table
	var outputs []recipe.Output
	for i, end := range m.ends() {
		f := m.flowOn(hop{from: end})
		name := recipe.MainTable
		if i == 0 {
			main = f.table
		} else {
			name = m.addTable(f.table, end)
		}
		names = append(names, name)
		switch {
		case f.output.Fields != nil:
			outputs = append(outputs, recipe.Output{From: name, Fields: f.output.Fields})
		case i == 0:
		case f.mayStop: // No output needs the table, so nothing else would work it out.
			check := recipe.NewStep("assert", spec.Mapping("after", recipe.SourceFrom(name).Fields))
			main.Steps = append(slices.Clip(main.Steps), check.WithNote(end.name))
		case end.problems == nil:
			m.addNote(end.label(), diag.Notef("its rows are the table %s, which is not written", name).
				Hintf("to get them, add an output with from: %s", name))
		}
	}
	r := recipe.New(main.Source).WithMain(main).WithOutputs(outputs...)
	parts := []*spec.Value{main.Field()}
	for _, table := range m.tables {
		r = r.WithTable(table)
		parts = append(parts, table.Field())
	}
	for _, output := range outputs {
		parts = append(parts, output.Fields)
	}
	return m.withParams(r, parts...), names
}

var notInNames = lazy.Regexp(`[^\p{L}\p{N}]+`)

// addTable adds a table to the recipe, under a name that is made of a step's.
func (m *importer) addTable(table recipe.Table, of *node) (name string) {
	const longestName = 40
	words := []rune(notInNames().ReplaceAllString(strings.ToLower(of.name), "_"))
	stem := cmp.Or(strings.Trim(string(words[:min(len(words), longestName)]), "_"), "rows")
	isTaken := func(known recipe.Table) bool { return known.Name == table.Name }
	table.Name = stem
	for n := 2; table.Name == recipe.MainTable || table.Name == "null" || slices.ContainsFunc(m.tables, isTaken); n++ {
		table.Name = fmt.Sprintf("%s_%d", stem, n)
	}
	m.tables = append(m.tables, table)
	return table.Name
}

// share moves a flow's source and steps to a named table, so that they are worked out once however many read it.
func (m *importer) share(f *flow, of *node) (name string) {
	name, isNamed := f.table.Source.From()
	if !isNamed || f.table.Steps != nil {
		name = m.addTable(f.table, of)
		f.table = recipe.Table{Source: recipe.SourceFrom(name)}
	}
	return name
}
