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
	"decant/tui/dialogs"
	"decant/tui/form"
	"decant/tui/grid"
)

// stepEditor has the actions that add and change steps. It fills them in from what the grid shows.
type stepEditor struct {
	ui      *ui
	editor  *editor
	grid    *grid.Grid
	sources *sourceEditor
}

// sample returns the grid's first rows and its cursor, if it shows anything.
func (s *stepEditor) sample() (steps.View, bool) {
	const sampleRows = 100
	if !s.grid.HasColumns() {
		return steps.View{}, false
	}
	rows, row, column := s.grid.Cursor()
	cell, _ := s.grid.Cell(row, column)
	return steps.View{
		Columns: rows.Columns, Column: column, Cell: string(cell), Marked: s.grid.MarkedColumns(),
		Rows: result.Texts(rows.First.Batch, sampleRows),
	}, true
}

func (s *stepEditor) selectBy(by int) tea.Cmd {
	s.editor.selectStage(s.editor.stage + by)
	return nil
}

func (s *stepEditor) edit() tea.Cmd {
	if s.editor.stage == 0 {
		return s.sources.edit()
	}
	f, err := s.form(s.editor.selected(), false)
	if err != nil {
		return s.ui.complain(err)
	}
	return s.ui.openForm(f)
}

// add opens the form of a new step, which goes after the selected one.
func (s *stepEditor) add(kind string, fields *spec.Value) tea.Cmd {
	f, err := s.form(s.editor.selected().followedBy(kind, fields), true)
	if err != nil {
		return s.ui.complain(err)
	}
	previewing := s.ui.openForm(f)
	// A step that starts with its other side offers the open tables at once.
	if tables, _ := s.sources.tableEntries(nil); tables != nil && f.OnSide() {
		return tea.Batch(previewing, f.OpenSide())
	}
	return previewing
}

// form returns the form that edits a step.
func (s *stepEditor) form(at stageRef, isNew bool) (*dialogs.Form, error) {
	const noteField = "note"
	step := at.step()
	kind, err := steps.Find(step.Name())
	if err != nil {
		return nil, err
	}
	record := *kind.Fields()
	note := spec.Field{Name: noteField, Help: "A remark for whoever reads the recipe", Form: spec.Form{More: true}}
	record.Fields = append(slices.Clone(record.Fields), note)
	inputs := form.New(&record, step.Fields().With(noteField, step.Entry().Get(noteField)))
	inputs.Complete = form.Files(s.editor.recipe().Folder)
	inputs.UseColumns(s.inputColumns(at.stage))
	if isNew {
		inputs.Propose()
	}
	doc := s.editor.document // The editor moves on to another while the step's other side is edited.
	draftOf := func(values *spec.Value) *draft {
		fields := withTypedSides(doc.recipe(), kind.Fields(), values.Without(noteField))
		return doc.draftAt(at.withStep(step.WithFields(fields).WithNote(values.Get(noteField).Text())))
	}
	f := s.editor.draftForm(kind.Name+": "+kind.Summary, inputs, draftOf)
	f.OpenSide = func() tea.Cmd { return s.openSide(f, draftOf) }
	f.Keys = s.joinKeys(kind, at, isNew)
	return f, nil
}

// inputColumns gives the columns that go into a step.
// Each key starts the preview over, so it remembers the last that were known.
func (s *stepEditor) inputColumns(stage int) func() rel.Schema {
	var columns rel.Schema
	if input := cmp.Or(s.editor.preview.result(stage-1), s.grid.Result); input != nil {
		columns = input.Columns
	}
	return func() rel.Schema {
		if input := s.editor.preview.result(stage - 1); input != nil {
			columns = input.Columns
		}
		return columns
	}
}

// changeList edits the list of steps, given the index of the selected one, and selects the stage that change returns.
func (s *stepEditor) changeList(change func(list []recipe.Step, at int) ([]recipe.Step, int)) tea.Cmd {
	e := s.editor
	if e.stage == 0 {
		return s.ui.complain(diag.Errorf("this is the source").Hintf("select a step with ]"))
	}
	table := e.table()
	list, stage := change(table.Steps, e.stage-1)
	return e.commit(e.draftOf(table.WithSteps(list), stage))
}

func (s *stepEditor) delete() tea.Cmd {
	return s.changeList(func(list []recipe.Step, at int) ([]recipe.Step, int) {
		s.ui.tell("deleted " + list[at].Name() + "; u brings it back")
		return slices.Delete(list, at, at+1), at
	})
}

func (s *stepEditor) move(by int) tea.Cmd {
	return s.changeList(func(list []recipe.Step, at int) ([]recipe.Step, int) {
		to := min(max(at+by, 0), len(list)-1)
		list[at], list[to] = list[to], list[at]
		return list, to + 1
	})
}

func (s *stepEditor) toggle() tea.Cmd {
	return s.changeList(func(list []recipe.Step, at int) ([]recipe.Step, int) {
		list[at] = list[at].WithDisabled(!list[at].Disabled())
		return list, at + 1
	})
}
