package tui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sessions/recipe"
	"decant/sessions/result"
	"decant/tui/form"
)

var errOnSource = diag.Errorf("this is the source").Hintf("select a step with ]")

func (m *model) selectStep(by int) tea.Cmd {
	m.stage = min(max(m.stage+by, 0), len(m.recipe().Main().Steps))
	return nil
}

// view returns what the grid shows, if it shows anything.
func (m *model) view() (steps.View, bool) {
	const sampleRows = 100
	rows := m.grid.Result
	if rows == nil || len(rows.Columns) == 0 {
		return steps.View{}, false
	}
	cell, _ := m.grid.Cell(m.grid.Row, m.grid.Column)
	return steps.View{Columns: rows.Columns, Column: m.grid.Column, Cell: string(cell), Rows: result.Texts(rows.First.Batch, sampleRows)}, true
}

func (m *model) editStep() tea.Cmd {
	if m.stage == 0 {
		return m.editSource()
	}
	return m.stepForm(&draft{m.recipe(), m.stage}, false)
}

// noteField is the input that every step's form ends with.
var noteField = spec.Field{Name: "note", Help: "A remark for whoever reads the recipe"}

// stepForm edits the step that gives a draft's stage.
func (m *model) stepForm(base *draft, isNew bool) tea.Cmd {
	stage := base.stage
	step := base.recipe.Main().Steps[stage-1]
	kind, err := steps.Find(step.Name())
	if err != nil {
		return m.complain(err)
	}
	record := *kind.Fields()
	record.Fields = append(slices.Clone(record.Fields), noteField)
	f := form.New(&record, step.Fields().With(noteField.Name, step.Entry().Get(noteField.Name)))
	var columns rel.Schema // the last that were known, since each key starts the preview over
	if input := cmp.Or(m.preview.result(stage-1), m.grid.Result); input != nil {
		columns = input.Columns
	}
	f.Complete = form.Either(form.Files(base.recipe.Folder), func(field *spec.Field, before string) []form.Completion {
		if input := m.preview.result(stage - 1); input != nil {
			columns = input.Columns
		}
		return form.Columns(columns)(field, before)
	})
	d := draftForm(kind.Name+": "+kind.Summary, f, func(values *spec.Value) *draft {
		list := base.recipe.Main().Steps
		list[stage-1] = step.WithFields(values.Without(noteField.Name)).WithNote(values.Get(noteField.Name).Text())
		return &draft{withSteps(base.recipe, list), stage}
	})
	if kind.Name == "join" {
		d.keys = &keyProposals{fills: isNew}
	}
	return m.pushForm(d)
}

// changeSteps edits the list of steps, given the index of the selected one, and selects the stage that change returns.
func (m *model) changeSteps(change func(list []recipe.Step, at int) ([]recipe.Step, int)) tea.Cmd {
	if m.stage == 0 {
		return m.complain(errOnSource)
	}
	list, stage := change(m.recipe().Main().Steps, m.stage-1)
	return m.edit(withSteps(m.recipe(), list), stage)
}

func (m *model) deleteStep() tea.Cmd {
	return m.changeSteps(func(list []recipe.Step, at int) ([]recipe.Step, int) {
		m.tell("deleted " + list[at].Name() + "; u brings it back")
		return slices.Delete(list, at, at+1), at
	})
}

func (m *model) moveStep(by int) tea.Cmd {
	return m.changeSteps(func(list []recipe.Step, at int) ([]recipe.Step, int) {
		to := min(max(at+by, 0), len(list)-1)
		list[at], list[to] = list[to], list[at]
		return list, to + 1
	})
}

func (m *model) toggleStep() tea.Cmd {
	return m.changeSteps(func(list []recipe.Step, at int) ([]recipe.Step, int) {
		list[at] = list[at].WithDisabled(!list[at].Disabled())
		return list, at + 1
	})
}

func (m *model) undo() tea.Cmd { return m.travel(m.history.Undo, "nothing to undo") }

func (m *model) redo() tea.Cmd { return m.travel(m.history.Redo, "nothing to redo") }

// travel moves through the history, and selects the first step that differs.
func (m *model) travel(move func() bool, otherwise string) tea.Cmd {
	before := m.recipe().Main().Steps
	if !move() {
		return m.tell(otherwise)
	}
	after := m.recipe().Main().Steps
	for i, step := range after {
		if i >= len(before) || step.Entry() != before[i].Entry() {
			m.stage = i + 1
			break
		}
	}
	m.stage = min(m.stage, len(after))
	m.keepWork()
	return m.show()
}
