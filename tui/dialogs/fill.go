package dialogs

import (
	"context"
	"maps"
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/examples"
	"decant/engine/rel"
	"decant/tui/form"
)

// FillTable is the rows that a Fill shows.
type FillTable struct {
	Columns rel.Schema
	// Shown holds the columns that a formula may read, those to show first at the front.
	Shown []int
	Rows  []examples.Row
	// Whole says that the table has no other rows.
	Whole bool
}

// Fill is a new column beside a table's rows. The user types some of its cells, and a formula gives the others.
type Fill struct {
	table  FillTable
	learn  func(ctx context.Context, given []examples.Example, cursor int) tea.Cmd
	accept func(formula string) tea.Cmd

	typed   map[int]string // by row
	input   *form.Input
	at, top int
	skipped int // how many columns are scrolled out of view

	stop     context.CancelFunc
	learning bool
	learnt   *examples.Learnt
	err      error
	// guesses are for the rows that start at from.
	guesses []examples.Guess
	from    int
	// doubtful holds the rows among those that are in doubt, and not typed.
	doubtful []int
}

// NewFill returns an empty column with the cursor on a row. learn is called after each change, and answers through Show or Fail.
func NewFill(
	table FillTable, row int, learn func(ctx context.Context, given []examples.Example, cursor int) tea.Cmd, accept func(formula string) tea.Cmd,
) *Fill {
	return &Fill{table: table, learn: learn, accept: accept, typed: map[int]string{}, input: form.NewInput(""), at: row, stop: func() {}}
}

// Scopes implements Dialog.
func (*Fill) Scopes() []Scope { return []Scope{InFill} }

// Placement implements Dialog.
func (*Fill) Placement() Placement { return FullScreen }

// Type implements TextInput.
func (f *Fill) Type(msg tea.Msg) tea.Cmd {
	if !f.input.Update(msg) {
		return nil
	}
	f.typed[f.at] = f.input.Text()
	if f.input.Text() == "" {
		delete(f.typed, f.at)
	}
	return f.relearn()
}

// Confirm takes what the formula gives for the cursor's row as an example, which can then be edited.
func (f *Fill) Confirm() tea.Cmd {
	guess, _ := f.guess(f.at)
	if f.typed[f.at] != "" || guess.Text == "" {
		return nil
	}
	f.typed[f.at] = guess.Text
	f.input.Set(guess.Text)
	return f.relearn()
}

// relearn leaves the last guesses in view until there are new ones.
func (f *Fill) relearn() tea.Cmd {
	f.stop()
	f.learning = len(f.typed) > 0
	if !f.learning {
		f.Fail(nil)
		return nil
	}
	var given []examples.Example
	for _, row := range slices.Sorted(maps.Keys(f.typed)) {
		given = append(given, examples.Example{Row: f.table.Rows[row], Want: f.typed[row]})
	}
	ctx, stop := context.WithCancel(context.Background())
	f.stop = stop
	return f.learn(ctx, given, f.at)
}

// Show gives the formula, and its guesses for the rows from one on.
func (f *Fill) Show(learnt *examples.Learnt, from int, guesses []examples.Guess) {
	f.learning, f.learnt, f.err = false, learnt, nil
	f.from, f.guesses, f.doubtful = from, guesses, nil
	for i, guess := range guesses {
		if guess.Doubt != examples.Sure && f.typed[from+i] == "" {
			f.doubtful = append(f.doubtful, from+i)
		}
	}
}

// Fail says why there is no formula.
func (f *Fill) Fail(err error) {
	f.Show(nil, 0, nil)
	f.err = err
}

func (f *Fill) guess(row int) (_ examples.Guess, known bool) {
	if row < f.from || row >= f.from+len(f.guesses) {
		return examples.Guess{}, false
	}
	return f.guesses[row-f.from], true
}

// checking reports whether some rows are yet to get the formula's guess.
func (f *Fill) checking() bool { return f.learnt != nil && len(f.guesses) < len(f.table.Rows) }

// Delays implements Loader. These keys act on the formula for all that was typed before them.
func (f *Fill) Delays(key string) bool {
	return f.learning && slices.Contains([]string{"enter", "ctrl+t", "tab"}, key) || key == "tab" && f.checking()
}

// Scroll implements Scroller.
func (f *Fill) Scroll(lines int) {
	f.at = clamp(f.at+lines, len(f.table.Rows))
	f.input = form.NewInput(f.typed[f.at])
}

// ScrollColumns moves the table's columns past the new one.
func (f *Fill) ScrollColumns(by int) tea.Cmd {
	f.skipped = clamp(f.skipped+by, len(f.table.Shown))
	return nil
}

// HasDoubts reports whether some row is in doubt.
func (f *Fill) HasDoubts() bool { return len(f.doubtful) > 0 }

// NextDoubt goes to the next row that is in doubt, round the end.
func (f *Fill) NextDoubt() tea.Cmd {
	if f.HasDoubts() {
		f.Scroll(f.doubtsAhead(1)[0] - f.at)
	}
	return nil
}

// doubtsAhead returns the rows in doubt in the order in which NextDoubt comes to them.
func (f *Fill) doubtsAhead(most int) (rows []int) {
	next, _ := slices.BinarySearch(f.doubtful, f.at+1)
	for i := range min(most, len(f.doubtful)) {
		rows = append(rows, f.doubtful[(next+i)%len(f.doubtful)])
	}
	return rows
}

// Submit hands the formula over, if there is one.
func (f *Fill) Submit() tea.Cmd {
	if f.learnt == nil {
		return nil
	}
	return f.accept(f.learnt.Text)
}

// Cancel implements Canceller.
func (f *Fill) Cancel() tea.Cmd {
	f.stop()
	return nil
}
