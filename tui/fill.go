package tui

import (
	"context"
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/examples"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/tui/dialogs"
)

// fillByExample opens a new column to type examples into. Its formula reads the marked columns, or else any.
func (s *stepEditor) fillByExample(rel.Column) tea.Cmd {
	rows, row, column := s.grid.Cursor()
	if rows.Len() == 0 {
		return s.ui.complain(errors.New("there is no row to give an example for"))
	}
	columns := s.grid.MarkedColumns()
	if columns == nil {
		columns = append([]int{column}, rows.Columns.Except(column)...)
	}
	read := func(ctx context.Context) (*filler, error) {
		learner, scanned, err := rows.Learner(ctx, columns)
		table := dialogs.FillTable{Columns: rows.Columns, Shown: columns, Rows: scanned, Whole: rows.Exact && int64(len(scanned)) == rows.Len()}
		return &filler{steps: s, learner: learner, table: table}, err
	}
	return awaitValue(s.ui, "reading the rows…", read, func(f *filler) tea.Cmd {
		if row >= int64(len(f.table.Rows)) {
			row = 0
		}
		f.dialog = dialogs.NewFill(f.table, int(row), f.learn, f.askName)
		return s.ui.open(f.dialog)
	})
}

// filler does the work behind a dialogs.Fill.
type filler struct {
	steps   *stepEditor
	learner *examples.Learner
	table   dialogs.FillTable
	dialog  *dialogs.Fill
}

// learn finds a formula and applies it to the rows near the cursor, and then to all. The dialog ends ctx at the next change.
func (f *filler) learn(ctx context.Context, given []examples.Example, cursor int) tea.Cmd {
	const near = 100
	rows := f.table.Rows
	from, to := max(cursor-near, 0), min(cursor+near, len(rows))
	return background(func() continuation {
		learnt, err := f.learner.Learn(ctx, given)
		var guesses []examples.Guess
		if err == nil {
			guesses = learnt.Guesses(ctx, rows[from:to])
		}
		return func() tea.Cmd {
			switch {
			case ctx.Err() != nil:
				return nil
			case err != nil:
				f.dialog.Fail(err)
				return nil
			}
			f.dialog.Show(learnt, from, guesses)
			if len(guesses) == len(rows) {
				return nil
			}
			return f.guessAll(ctx, learnt)
		}
	})
}

func (f *filler) guessAll(ctx context.Context, learnt *examples.Learnt) tea.Cmd {
	return background(func() continuation {
		guesses := learnt.Guesses(ctx, f.table.Rows)
		return func() tea.Cmd {
			if ctx.Err() == nil {
				f.dialog.Show(learnt, 0, guesses)
			}
			return nil
		}
	})
}

// askName adds the step once the column has a name.
func (f *filler) askName(formula string) tea.Cmd {
	u, names := f.steps.ui, f.table.Columns.Names()
	prompt := dialogs.NewPrompt("Name the new column", "a name", func(name string) tea.Cmd {
		add := func() tea.Cmd {
			f.dialog.Cancel()
			return f.steps.insert("derive", spec.Mapping("name", spec.Plain(name), "formula", formula))
		}
		if slices.Contains(names, name) {
			return u.confirm([]string{"Replace the column " + diag.Quote(name) + "?"}, add)
		}
		return add()
	})
	return u.open(prompt.Proposing(rel.FreeNames(append(names, "new"))[len(names)]))
}
