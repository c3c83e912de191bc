package tui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/sessions/workspace"
	"decant/tui/dialogs"
	"decant/tui/grid"
)

// sideRecipe returns a recipe for the other side of one of base's steps, with base's parameters.
func sideRecipe(base *recipe.Recipe, side recipe.Table) *recipe.Recipe {
	return base.WithOutputs().WithMain(side)
}

// openSide opens the table in the input in focus as a document of its own, or lets the user choose a source if it has none.
// draftOf is what the form makes of its values.
func (s *stepEditor) openSide(f *dialogs.Form, draftOf func(*spec.Value) *draft) tea.Cmd {
	e := s.editor
	open := slices.Clone(s.ui.dialogs)
	resume := func() tea.Cmd {
		s.ui.dialogs = open
		f.Inputs.StepRow(1) // With the focus off the side, enter accepts the form.
		return f.Force()
	}
	side := recipe.TableOf(f.Inputs.Value())
	if _, err := side.Source.Kind(); err != nil {
		return s.sources.chooser.browse("The other side", nil, func(source recipe.Source) tea.Cmd {
			f.Inputs.SetValue(source.Fields)
			return resume()
		})
	}
	f.Keys.Stop()
	embed := func(side recipe.Table) *recipe.Recipe {
		f.Inputs.SetValue(side.Field())
		return draftOf(f.Inputs.Values()).recipe
	}
	e.outer = append(e.outer, outerDocument{document: e.document, embed: embed, resume: resume})
	*s.grid = grid.Grid{}
	history := workspace.NewHistory(sideRecipe(e.recipe(), side))
	return s.sources.enter(&document{history: history, path: "the other side", stage: len(side.Steps)})
}

func (s *stepEditor) leaveSide() tea.Cmd {
	e := s.editor
	outer := e.outer[len(e.outer)-1]
	outer.embed(e.table())
	e.outer = e.outer[:len(e.outer)-1]
	e.switchTo(outer.document)
	*s.grid = grid.Grid{}
	return outer.resume()
}

// keysField is the field in which a step pairs its input's columns with those of its other side.
const keysField = "keys"

// joinKeys returns what proposes keys for a step that declares another side and keys, and nil for any other.
func (s *stepEditor) joinKeys(declared *spec.Field, at stageRef, isNew bool) *dialogs.JoinKeys {
	side := slices.IndexFunc(declared.Fields, func(field spec.Field) bool { return field.Shape == spec.SourceShape })
	if side < 0 || declared.Field(keysField) == nil {
		return nil
	}
	input := s.editor.upTo(s.editor.draftAt(at).recipe, at.stage-1)
	return &dialogs.JoinKeys{
		Context: s.ui.ctx, Find: keyFinder(s.editor.session, input),
		SideField: declared.Fields[side].Name, KeysField: keysField, Fill: isNew,
	}
}

// The most cells of each side that keys are tried on. The other side has more, since a key that it lacks counts as no match.
const (
	inputKeyCells = 20_000
	sideKeyCells  = 2_000_000
)

// keyFinder finds the keys that join another side to the rows of input. It leaves any fault to the preview to report.
func keyFinder(session *sessions.Session, input *recipe.Recipe) dialogs.KeyFinder {
	return func(ctx context.Context, field *spec.Value) ([]steps.KeyMatch, string) {
		side := recipe.TableOf(field)
		if needsTable(side.Source) {
			return nil, ""
		}
		right, whole, err := firstRowsOf(ctx, session, sideRecipe(input, side), sideKeyCells)
		if err != nil {
			return nil, ""
		}
		left, _, err := firstRowsOf(ctx, session, input, inputKeyCells)
		if err != nil {
			return nil, ""
		}
		basis := "Matches among " + diag.Count(len(left.Rows), "row")
		if !whole {
			basis += " and the other side's first " + diag.Number(len(right.Rows))
		}
		return steps.ProposeKeys(left, right), basis
	}
}

func firstRowsOf(ctx context.Context, session *sessions.Session, r *recipe.Recipe, cells int) (view steps.View, whole bool, err error) {
	rows, err := session.Final(ctx, r)
	if err != nil {
		return view, false, err
	}
	view.Columns = rows.Columns
	view.Rows, err = rows.FirstTexts(ctx, cells)
	return view, int64(len(view.Rows)) == rows.Len() && rows.Exact, err
}
