package tui

import (
	"encoding/csv"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/spec"
	"decant/engine/steps"
	"decant/tui/grid"
	"decant/tui/theme"
)

// addStep opens the menu. The step that is chosen goes after the selected one.
func (m *model) addStep() tea.Cmd {
	var entries []entry
	if view, ok := m.view(); ok {
		for _, suggestion := range steps.Suggest(view) {
			entries = append(entries, m.suggested(suggestion)...)
		}
	}
	for _, kind := range steps.Kinds() {
		entries = append(entries, entry{name: kind.Name, about: kind.Summary, words: kind.Aliases, detail: example(kind.Example), choose: func(m *model) tea.Cmd {
			fields := spec.Mapping()
			if view, ok := m.view(); ok && kind.Propose != nil {
				fields = kind.Propose(view)
			}
			return m.stepForm(m.withStep(kind.Name, fields), true)
		}})
	}
	menu := newPicker("Add a step", entries)
	menu.details = 6
	return m.push(menu)
}

func (m *model) suggested(s steps.Suggestion) []entry {
	e := entry{name: s.Step, about: s.Why, leads: true}
	if s.Nulls != nil {
		e.name, e.choose = "nulls", func(m *model) tea.Cmd { return m.readAsNull(s.Column, s.Nulls) }
		e.detail = example(steps.Example{Input: "id,qty\n1,5\n2,NA\n", Output: "id,qty\n1,5\n2,\n"})
		return []entry{e}
	}
	kind, err := steps.Find(s.Step)
	if err != nil {
		return nil
	}
	e.detail, e.choose = example(kind.Example), func(m *model) tea.Cmd { return m.stepForm(m.withStep(s.Step, s.Fields), true) }
	if s.Step == "extract" {
		e.choose = func(m *model) tea.Cmd { return m.stepTree(*m.withStep(s.Step, s.Fields)) }
	}
	return []entry{e}
}

// readAsNull lists words under the source's nulls while the source is selected, and after a step adds one that blanks them.
func (m *model) readAsNull(column string, words []string) tea.Cmd {
	var list []*spec.Value
	for _, word := range words {
		list = append(list, spec.Scalar(spec.Plain(word)))
	}
	name, source := spec.Plain(column), m.recipe().Main().Source.Fields
	if m.stage > 0 {
		return m.stepForm(m.withStep("replace", spec.Mapping("columns", []string{name}, "nulls", list)), true)
	}
	nulls := source.Get("nulls")
	if !nulls.IsEmpty() && !nulls.IsMapping() {
		nulls = spec.Mapping("*", nulls)
	}
	nulls = nulls.With(name, spec.Of(slices.Concat(nulls.Get(name).Items(), list)))
	return m.sourceForm(source.With("nulls", nulls), "nulls")
}

// example draws a step's example: its input, and beside it the output.
func example(e steps.Example) func(width, height int) []string {
	return func(width, height int) []string {
		before, after := smallTable(e.Input, height-1), smallTable(e.Output, height-1)
		left := min(widest(before), max(width-8-widest(after), (width-8)/2))
		lines := []string{theme.Faint.Render("  " + strings.Repeat("┄", max(width-4, 0)))}
		for i := range before {
			between := "      "
			if i == min(1, height-2) {
				between = theme.Accent.Render("  →   ")
			}
			lines = append(lines, "  "+theme.Fit(before[i], left)+between+after[i])
		}
		return lines
	}
}

func widest(lines []string) (width int) {
	for _, line := range lines {
		width = max(width, theme.Width(line))
	}
	return width
}

// smallTable lays some CSV out in exactly height lines.
func smallTable(text string, height int) []string {
	const widestCell = 28
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1
	rows, _ := reader.ReadAll() // each example runs as a test
	lines := make([]string, min(len(rows), height))
	for column := 0; len(lines) > 0 && column < len(rows[0]); column++ {
		start := widest(lines) + min(column, 1)*2
		for i, row := range rows[:len(lines)] {
			if column >= len(row) {
				continue
			}
			cell, style := grid.Look([]byte(row[column]), row[column] == "", widestCell)
			if i == 0 {
				style = theme.Strong
			}
			lines[i] = theme.Fit(lines[i], start) + style.Render(cell)
		}
	}
	return padded(lines, height)
}
