package tui

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/sessions/workspace"
	"decant/tui/dialogs"
)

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
	side := recipe.TableOf(typedSide(e.recipe(), f.Inputs.Value()))
	if _, err := side.Source.Kind(); err != nil {
		use := func(source recipe.Source) tea.Cmd {
			f.Inputs.SetValue(source.Fields)
			return resume()
		}
		return s.sources.chooser.browse("The other side", slices.Concat(s.sources.tableEntries(use)), use)
	}
	f.Keys.Stop()
	embed := func(side recipe.Table) *recipe.Recipe {
		f.Inputs.SetValue(side.Field())
		return draftOf(f.Inputs.Values()).recipe
	}
	e.outer = append(e.outer, outerDocument{document: e.document, embed: embed, resume: resume})
	const title = "the other side"
	side.Name = e.recipe().FreeName(title)
	history := workspace.NewHistory(e.recipe().WithTable(side))
	return s.sources.enter(&document{history: history, path: title, tab: tab{name: side.Name, stage: len(side.Steps)}})
}

// typedSide returns a step's other side as it is meant. A form takes what is typed for a path, but it may be a table's name.
func typedSide(r *recipe.Recipe, field *spec.Value) *spec.Value {
	side := recipe.TableOf(field)
	name := asWritten(side.Source).File
	if _, isTable := r.Lookup(name); !isTable {
		return field
	}
	if _, err := os.Stat(filepath.Join(r.Folder, name)); err == nil {
		return field
	}
	return side.WithSource(recipe.SourceFrom(name)).Field()
}

// withTypedSides is typedSide for each other side among a step's fields.
func withTypedSides(r *recipe.Recipe, declared *spec.Field, fields *spec.Value) *spec.Value {
	return fields.MapFields(declared, func(value *spec.Value, field *spec.Field) *spec.Value {
		if field.Shape != spec.SourceShape {
			return value
		}
		return typedSide(r, value)
	})
}

func (s *stepEditor) leaveSide() tea.Cmd {
	e := s.editor
	outer := e.outer[len(e.outer)-1]
	outer.embed(e.table())
	e.outer = e.outer[:len(e.outer)-1]
	e.switchTo(outer.document)
	return outer.resume()
}

// keysField is the field in which a step pairs its input's columns with those of its other side.
const keysField = "keys"

// joinKeys returns what proposes keys for a step that declares another side and keys, and nil for any other.
func (s *stepEditor) joinKeys(kind *steps.Kind, at stageRef, isNew bool) *dialogs.JoinKeys {
	declared := kind.Fields()
	side := slices.IndexFunc(declared.Fields, func(field spec.Field) bool { return field.Shape == spec.SourceShape })
	if side < 0 || declared.Field(keysField) == nil {
		return nil
	}
	input := stageRef{at.table, at.stage - 1}.head()
	session, r := s.editor.session, s.editor.recipe()
	propose, none := steps.ProposeKeys, "No column shares values with the other side"
	if kind.Name == steps.Compare {
		propose, none = steps.ProposeUniqueKeys, "No few columns that both sides have tell the rows apart"
	}
	keys := &dialogs.JoinKeys{
		Context: s.ui.ctx, Find: keyFinder(session, r, input, propose), FindPairs: pairFinder(session, r, input), None: none,
		SideField: declared.Fields[side].Name, KeysField: keysField, Fill: isNew,
	}
	proposed := at.step().Fields().Get(keysField)
	saysHow := func(key *spec.Value) bool { return key.Get("match") != nil }
	if isNew && (s.grid.MarkedColumns() != nil || slices.ContainsFunc(proposed.Items(), saysHow)) {
		keys.Chosen = proposed
	}
	return keys
}

// The most cells of each side that keys are tried on. The other side has more, since a key that it lacks counts as no match.
const (
	inputKeyCells = 20_000
	sideKeyCells  = 2_000_000
)

// keyFinder finds the keys that join another side to the rows of input. It leaves any fault to the preview to report.
func keyFinder(session *sessions.Session, r *recipe.Recipe, input recipe.Table, propose func(left, right steps.View) []steps.KeyMatch) dialogs.KeyFinder {
	return func(ctx context.Context, field *spec.Value) ([]steps.KeyMatch, string, rel.Schema) {
		side := recipe.TableOf(typedSide(r, field))
		if needsTable(side.Source) {
			return nil, "", nil
		}
		right, whole, err := firstRowsOf(ctx, session, r, side, sideKeyCells)
		if err != nil {
			return nil, "", nil
		}
		left, _, err := firstRowsOf(ctx, session, r, input, inputKeyCells)
		if err != nil {
			return nil, "", nil
		}
		basis := "Matches among " + diag.Count(len(left.Rows), "row")
		if !whole {
			basis += " and the other side's first " + diag.Number(len(right.Rows))
		}
		return propose(left, right), basis, right.Columns
	}
}

// trialRows is how many of the input's rows a trial pairs, with all of the other side.
const trialRows = 1000

// pairFinder finds the doubtful pairs of a similar join of input. It leaves any fault to the preview to report.
func pairFinder(session *sessions.Session, r *recipe.Recipe, input recipe.Table) dialogs.PairFinder {
	return func(ctx context.Context, trial steps.Trial) ([]steps.DoubtfulPair, string) {
		all, err := session.Final(ctx, r, input)
		if err != nil {
			return nil, ""
		}
		join := trial.Fields.With("with", typedSide(r, trial.Fields.Get("with")))
		more := []recipe.Step{recipe.NewStep("limit", spec.Mapping("rows", trialRows)), recipe.NewStep("join", join)}
		rows, _, err := firstRowsOf(ctx, session, r, input.WithSteps(slices.Concat(input.Steps, more)), sideKeyCells)
		if err != nil {
			return nil, ""
		}
		if all.Len() > trialRows {
			return trial.Pairs(rows), "in the first " + diag.Count(trialRows, "row")
		}
		return trial.Pairs(rows), "in " + diag.Count(all.Len(), "row")
	}
}

func firstRowsOf(
	ctx context.Context, session *sessions.Session, r *recipe.Recipe, table recipe.Table, cells int,
) (view steps.View, whole bool, err error) {
	rows, err := session.Final(ctx, r, table)
	if err != nil {
		return view, false, err
	}
	view.Columns = rows.Columns
	view.Rows, err = rows.FirstTexts(ctx, cells)
	return view, int64(len(view.Rows)) == rows.Len() && rows.Exact, err
}
