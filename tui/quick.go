package tui

import (
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sessions/recipe"
)

// atCursor adapts an action on the column under the cursor.
func atCursor(run func(m *model, column rel.Column) tea.Cmd) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
		if failed, broken := m.preview.failure(); broken && failed.Stage <= m.stage {
			return m.complain(errors.New("mend or delete the step marked ✗ first"))
		}
		if m.grid.Result == nil || len(m.grid.Result.Columns) == 0 {
			return m.complain(errors.New("there is no column yet"))
		}
		return run(m, m.grid.Result.Columns[m.grid.Column])
	}
}

// withStep returns the draft that has a new step after the selected one.
func (m *model) withStep(kind string, fields *spec.Value) *draft {
	r := m.history.Recipe()
	return &draft{withSteps(r, slices.Insert(r.Main().Steps, m.stage, recipe.NewStep(kind, fields))), m.stage + 1}
}

// appendStep adds a step after the selected one, with no form.
func (m *model) appendStep(kind string, fields *spec.Value) tea.Cmd {
	return m.accept(m.withStep(kind, fields))
}

// selectedFields returns the selected step's fields if it is an enabled one of a kind, and otherwise nil.
func (m *model) selectedFields(kind string) *spec.Value {
	if m.stage > 0 {
		if step := m.history.Recipe().Main().Steps[m.stage-1]; step.Name() == kind && !step.Disabled() {
			return step.Fields()
		}
	}
	return nil
}

// withFields returns the draft in which the selected step has other fields.
func (m *model) withFields(fields *spec.Value) *draft {
	list := m.history.Recipe().Main().Steps
	list[m.stage-1] = list[m.stage-1].WithFields(fields)
	return &draft{withSteps(m.history.Recipe(), list), m.stage}
}

// sortBy turns a sort by this column round, if that is the selected step.
func sortBy(descending bool) func(*model, rel.Column) tea.Cmd {
	return func(m *model, column rel.Column) tea.Cmd {
		name := spec.Plain(column.Name)
		key := spec.Scalar(name)
		if descending {
			key = spec.Mapping("column", name, "descending", true)
		}
		fields := spec.Mapping("by", []*spec.Value{key})
		if by := m.selectedFields("sort").Get("by").Items(); len(by) == 1 && by[0].Text()+by[0].Get("column").Text() == name {
			return m.accept(m.withFields(fields))
		}
		return m.appendStep("sort", fields)
	}
}

// dropColumn adds to the selected step if that drops columns.
func (m *model) dropColumn(column rel.Column) tea.Cmd {
	name := spec.Scalar(spec.Plain(column.Name))
	if fields := m.selectedFields("drop"); fields != nil {
		return m.accept(m.withFields(fields.With("columns", spec.Of(append(slices.Clone(fields.Get("columns").Items()), name)))))
	}
	return m.appendStep("drop", spec.Mapping("columns", []*spec.Value{name}))
}

func (m *model) renameColumn(column rel.Column) tea.Cmd {
	name := spec.Plain(column.Name)
	cmd := m.stepForm(m.withStep("rename", spec.Mapping("columns", spec.Mapping(name, name))), true)
	m.top().(*formDialog).form.Step(1)
	return cmd
}

func filterBy(keep bool) func(*model, rel.Column) tea.Cmd {
	return func(m *model, column rel.Column) tea.Cmd {
		if !m.grid.Loaded(m.grid.Row) {
			return m.complain(errors.New("there is no value under the cursor"))
		}
		cell, null := m.grid.Cell(m.grid.Row, m.grid.Column)
		return m.appendStep("filter", spec.Mapping("where", condition(column, string(cell), null, keep)))
	}
}

// condition returns the formula that keeps the rows with a value, or all others. Null is one of the others.
func condition(column rel.Column, cell string, null, keep bool) string {
	name := formula.Name(column.Name)
	left, value := name, strings.TrimPrefix(formula.Equals(column, cell), name+" = ")
	if cell == "" {
		value = formula.Text("")
	}
	// Cells are compared as read where others may be no values of the type, or where 1,500 could be taken two ways.
	if !column.Type.Trusted() || column.Type.Spelling == rel.DecimalComma {
		left, value = "cast("+name+" as text)", formula.Text(cell)
	}
	switch {
	case null && keep:
		return name + " is null"
	case null:
		return name + " is not null"
	case keep:
		return left + " = " + value
	}
	return left + " <> " + value + " or " + name + " is null"
}
