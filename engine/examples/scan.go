package examples

import (
	"context"

	"decant/engine"
	"decant/engine/diag"
)

// RowOf returns a row of a batch, and about how many bytes it takes.
func RowOf(b *engine.Batch, n int) (row Row, size int) {
	const cellBytes = 24
	row = make(Row, len(b.Columns))
	for i := range b.Columns {
		row[i] = cell{Text: string(b.Columns[i].Bytes(n)), Null: b.Columns[i].Cells[n].IsNull()}
		size += cellBytes + len(row[i].Text)
	}
	return row, size
}

// Scan holds a table's first rows, up to a limit.
type Scan struct {
	Rows []Row
	size int
}

// Add takes a row of a batch, and reports whether there was room for it.
func (s *Scan) Add(b *engine.Batch, n int) bool {
	const mostRows, mostBytes = 100_000, 16 << 20
	if len(s.Rows) == mostRows || s.size > mostBytes {
		return false
	}
	row, size := RowOf(b, n)
	s.Rows, s.size = append(s.Rows, row), s.size+size
	return true
}

// Guesses returns the guess for each row, or for as many as it came to before ctx ended.
func (l *Learnt) Guesses(ctx context.Context, rows []Row) []Guess {
	guesses := make([]Guess, 0, len(rows))
	for _, row := range rows {
		if ctx.Err() != nil {
			break
		}
		guesses = append(guesses, l.Guess(row))
	}
	return guesses
}

// Question says what is in doubt.
func (g Guess) Question() string {
	switch {
	case g.Doubt == Disputed && g.Other == "":
		return diag.Quote(g.Text) + " or nothing?"
	case g.Doubt == Disputed:
		return diag.Quote(g.Text) + " or " + diag.Quote(g.Other) + "?"
	case g.Text != "":
		return "a part is missing from " + diag.Quote(g.Text)
	}
	return "the formula gives nothing"
}
