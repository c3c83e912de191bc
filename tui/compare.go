package tui

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/sessions/result"
	"decant/tui/dialogs"
	"decant/tui/grid"
)

// outputComparer shows how the rows for an output differ from those that it holds now. It never changes the recipe.
type outputComparer struct {
	ui        *ui
	editor    *editor
	inspector *inspector
	// caution is outputWriter.caution.
	caution func(r *recipe.Recipe, output recipe.Output, name string) string
	shown   comparedOutput
}

// comparedOutput is an output of a recipe, which may be one that is yet to be written and kept.
type comparedOutput struct {
	recipe *recipe.Recipe
	output recipe.Output
	name   string
	keys   []string
	// under holds the dialogs that come back when the comparison is closed.
	under dialogs.Stack
}

// chooseAmong compares one of some outputs of a recipe.
func (c *outputComparer) chooseAmong(r *recipe.Recipe, outputs []recipe.Output) tea.Cmd {
	if len(outputs) == 0 {
		return c.ui.complain(diag.Errorf("there is no output to compare with").Hintf("w names one, and the compare step takes any source"))
	}
	targets, err := c.editor.session.Outputs(r.WithOutputs(outputs...))
	if err != nil {
		return c.ui.complain(err)
	}
	under := slices.Clone(c.ui.dialogs)
	var entries []dialogs.Entry
	for i, output := range outputs {
		target := targets[i]
		name := withSheet(target.Name, output)
		entries = append(entries, dialogs.Entry{Name: name, About: "with the rows of " + output.From, Choose: func() tea.Cmd {
			c.ui.dialogs = slices.Clone(under)
			if target.Writes == "" {
				return c.ui.complain(errScreenInUse)
			}
			_, missing := os.Stat(target.Writes)
			if written(output).File != "" && !target.Overwrites && errors.Is(missing, os.ErrNotExist) {
				return c.ui.tell(target.Name + " holds nothing yet")
			}
			var questions []string
			if caution := c.caution(r, output, target.Name); caution != "" {
				questions = []string{caution + " Read it?"}
			}
			return c.ui.confirm(questions, func() tea.Cmd {
				return c.compare(comparedOutput{recipe: r, output: output, name: name, under: under})
			})
		}})
	}
	if len(entries) == 1 {
		return entries[0].Choose()
	}
	return c.ui.open(dialogs.NewPicker("Compare", entries))
}

func (c *outputComparer) compare(with comparedOutput) tea.Cmd {
	var found *sessions.Comparison
	session := c.editor.session
	return c.ui.await("comparing with "+with.name+"…", func(ctx context.Context) (err error) {
		found, err = session.CompareWithOutput(ctx, with.recipe, with.output, with.keys)
		return err
	}, func(err error) tea.Cmd {
		if _, needsKeys := errors.AsType[sessions.KeysError](err); needsKeys {
			c.ui.complain(err)
			return c.askKeys(with)
		}
		if err != nil {
			return c.ui.complain(err)
		}
		with.keys = found.Keys
		return c.show(with, found)
	})
}

func (c *outputComparer) otherKeys() tea.Cmd { return c.askKeys(c.shown) }

func (c *outputComparer) askKeys(with comparedOutput) tea.Cmd {
	return c.ui.open(dialogs.NewPrompt("The columns that tell the rows apart", "as in shop, day", func(typed string) tea.Cmd {
		with.keys = nil
		for name := range strings.FieldsFuncSeq(typed, func(r rune) bool { return r == ',' || r == '，' }) {
			with.keys = append(with.keys, strings.TrimSpace(name))
		}
		return c.compare(with)
	}).Proposing(strings.Join(with.keys, ", ")))
}

func (c *outputComparer) show(with comparedOutput, found *sessions.Comparison) tea.Cmd {
	set := func(name string, rows *result.Result) *rowSet {
		return &rowSet{name: name, count: rows.Len(), rows: rows, lead: len(found.Keys)}
	}
	changed, added, removed := set("changed", found.Changed), set("added", found.Added), set("removed", found.Removed)
	changed.stressed = found.IsChanged
	var remarks []string
	for _, note := range found.Notes {
		remarks = append(remarks, note.Reason())
	}
	if caveat := modeCaveat(written(with.output)); caveat != "" {
		added.name, removed.name = "only in result", "only in table"
		remarks = append(remarks, caveat)
	}
	sets := []*rowSet{changed, added, removed}
	if top := c.inspector.top(); top != nil && top.scope == inComparison { // This one has other keys.
		top.closed = nil
		c.inspector.close(c.editor.preview.result(c.editor.shown().stage))
	}
	c.shown = with
	c.ui.closeDialogs()
	return c.inspector.open(&inspection{
		title: "Changes by " + strings.Join(found.Keys, ", "), remark: with.name + ": " + strings.Join(remarks, "; "), scope: inComparison,
		sets: sets, at: max(slices.IndexFunc(sets, func(s *rowSet) bool { return s.count > 0 }), 0),
		closed: func() tea.Cmd {
			c.ui.dialogs = with.under
			return c.editor.release()
		},
	})
}

// modeCaveat says what a write leaves as it is, if it does not make the output the same as the result.
func modeCaveat(output writtenOutput) string {
	switch {
	case output.Database == "", output.Mode == "sync", output.Mode == "replace" && output.Where == "":
		return ""
	case output.Mode == "replace":
		return "but the write removes only the rows that where picks"
	case output.Mode == "upsert":
		return "but upsert keeps the rows that are only in the table"
	case output.Mode == "update":
		return "but update adds and removes no row"
	case output.Mode == "delete":
		return "but delete only removes each row whose keys the result has"
	}
	return "but the write changes and removes no row of the table"
}

// changeMarks returns what marks the changed cells among the rows of a compare step, or nil for any other step.
func changeMarks(step recipe.Step, g *grid.Grid) func(row int64, column int) bool {
	if step.Name() != steps.Compare || step.Disabled() {
		return nil
	}
	last := len(g.Result.Columns) - 1
	if spec.AsWritten[struct{ Show string }](step.Fields()).Show != steps.ShowRows {
		return func(row int64, column int) bool {
			change, _ := g.Cell(row, 0)
			return column >= last-1 && string(change) == string(rel.Changed)
		}
	}
	readRow, was := int64(-1), map[string]*string(nil)
	return func(row int64, column int) bool {
		if row != readRow {
			object, _ := g.Cell(row, last)
			readRow, was = row, sessions.OldCells(object)
		}
		_, differs := was[g.Result.Columns[column].Name]
		return differs
	}
}
