package tui

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sessions/recipe"
	"decant/tui/dialogs"
)

// extractStep is the kind of step whose fields the JSON tree writes.
const extractStep = "extract"

// pickJSON opens the tree of the cursor's column if that holds JSON, or else of the selected extract step or the source.
func (s *stepEditor) pickJSON() tea.Cmd {
	e := s.editor
	if sample, ok := s.sample(); ok && sample.HoldsJSON() && e.preview.result(e.stage) != nil {
		return s.stepTree(e.selected().followedBy(extractStep, spec.Mapping("column", sample.Name())))
	}
	if e.selectedFields(extractStep) != nil {
		return s.stepTree(e.selected())
	}
	return s.sourceTree("Tick the values to take")
}

func (s *stepEditor) sourceTree(title string) tea.Cmd {
	e := s.editor
	r, source, session := e.recipe(), e.table().Source, e.session
	var found recipe.Source
	read := func(ctx context.Context) (shape *extract.Shape, err error) {
		shape, found, err = session.Shape(ctx, r, source)
		return shape, err
	}
	return awaitValue(s.ui, "reading the structure…", read, func(shape *extract.Shape) tea.Cmd {
		table := e.table()
		// If the source has failed, the list that was found at first has turned out not to be the only one.
		if _, failed := e.preview.failure(); !failed || e.preview.result(0) != nil {
			table.Source = found
		}
		return s.openTree(title, shape, stageRef{table, 0})
	})
}

// stepTree opens the tree for an extract step, from the first cells of its column.
func (s *stepEditor) stepTree(at stageRef) tea.Cmd {
	const sampledBytes = 4 << 20
	name := spec.AsWritten[struct{ Column string }](at.fields()).Column
	var documents strings.Builder
	if input := s.editor.preview.result(at.stage - 1); input != nil {
		column := slices.IndexFunc(input.Columns.Names(), func(have string) bool { return spec.Plain(have) == name })
		s.grid.GoTo(s.grid.Row, column) // The new columns will stand there.
		for row := 0; column >= 0 && row < input.First.Rows && documents.Len() < sampledBytes; row++ {
			if cell := string(input.First.Columns[column].Bytes(row)); steps.IsJSON(cell) {
				documents.WriteString(cell + "\n")
			}
		}
	}
	if documents.Len() == 0 {
		return s.ui.complain(diag.Errorf("the first rows of %s hold no JSON", name))
	}
	text := extract.Text{ReaderAt: strings.NewReader(documents.String()), Origin: engine.Origin{Name: name}}
	shape, err := extract.ShapeOf(s.ui.ctx, text)
	if err != nil {
		return s.ui.complain(err)
	}
	return s.openTree("Tick the values in "+name, shape, at)
}

func (s *stepEditor) openTree(title string, shape *extract.Shape, at stageRef) tea.Cmd {
	previewer := draftPreviewer{s.editor, func(fields *spec.Value) *draft { return s.editor.draftOf(at.withFields(fields).head(), at.stage) }}
	tree := dialogs.NewTree(title, shape, at.fields(), previewer, func(lists []*spec.Value) tea.Cmd { return s.takeLists(at, lists) })
	s.ui.open(tree)
	return tree.Force()
}

// takeLists takes what was ticked in a tree. Two lists side by side cannot line up, so the second is offered as a join's other side.
func (s *stepEditor) takeLists(at stageRef, lists []*spec.Value) tea.Cmd {
	e := s.editor
	first := at.withFields(lists[0])
	if len(lists) == 1 {
		return e.accept(e.draftOf(first.table, max(at.stage, e.stage)))
	}
	if len(lists) > 2 {
		return s.ui.complain(diag.Errorf("tick at most two lists that stand side by side").Hintf("a later join can bring in a third"))
	}
	side := at.withFields(lists[1]).head()
	f, err := s.form(first.followedBy("join", spec.Mapping("with", side.Field())), true)
	if err != nil {
		return s.ui.complain(err)
	}
	f.Inputs.Focus(keysField)
	s.ui.open(f)
	return f.Force()
}
