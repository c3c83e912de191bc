package main

import (
	"maps"
	"slices"
	"strings"

	"decant/engine/formula"
	"decant/engine/steps"
	"decant/sources"
	"decant/tui"
)

func init() {
	pages["steps.md"], pages["sources.md"], pages["functions.md"], pages["keys.md"] = stepsPage, sourcesPage, functionsPage, keysPage
}

func stepsPage() string {
	p := newPage("Steps")
	p.paragraph("In a list of columns, an entry matches a name exactly, or else as a `*` pattern; one that matches nothing is an error. " +
		"Any step may also carry `note` and `disabled`. Each example runs as a test.")
	index := [][]string{{"Step", "What it does", "Also known as"}}
	for _, kind := range steps.Kinds() {
		index = append(index, []string{"[" + kind.Name + "](#" + kind.Name + ")", prose(kind.Summary), strings.Join(kind.Aliases, ", ")})
	}
	p.table(index)
	for _, kind := range steps.Kinds() {
		p.paragraph("## %s", kind.Name)
		p.paragraph("%s", strings.TrimSpace(prose(kind.Summary+". "+kind.Details)))
		p.fields(kind.Fields())
		p.code("yaml", kind.ExampleStep())
		texts := "# input\n" + kind.Example.Input
		for _, name := range slices.Sorted(maps.Keys(kind.Example.Files)) {
			texts += "\n# " + name + "\n" + kind.Example.Files[name]
		}
		p.code("text", texts+"\n# result\n"+kind.Example.Output)
	}
	return p.done()
}

func sourcesPage() string {
	p := newPage("Sources and outputs")
	p.paragraph("The first field of each kind selects it.")
	writeKinds(p, "Source", sources.Sources)
	writeKinds(p, "Output", sources.Outputs)
	return p.done()
}

func writeKinds[T any](p *page, role string, kinds sources.Kinds[T]) {
	for _, kind := range kinds {
		p.paragraph("## %s: %s", role, kind.Key)
		p.paragraph("%s.", prose(kind.Summary))
		p.fields(kind.Fields())
	}
}

func functionsPage() string {
	p := newPage("Functions")
	p.paragraph("[Formulas](recipes.md#formulas) may also call any other scalar function of DuckDB's that gives the same result on each run.")
	rows := [][]string{{"Function", "Gives"}}
	for _, function := range formula.Functions() {
		rows = append(rows, []string{"`" + function.Signature + "`", prose(function.Help)})
	}
	p.table(rows)
	return p.done()
}

func keysPage() string {
	p, group := newPage("Keys"), ""
	rows := [][]string{{"Where", "Keys", "Action"}}
	for _, key := range tui.Keys() {
		where := ""
		if key.Group != group {
			where, group = key.Group, key.Group
		}
		rows = append(rows, []string{where, "`" + strings.Join(key.Keys, "` `") + "`", prose(key.Help)})
	}
	p.table(rows)
	return p.done()
}
