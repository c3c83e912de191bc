package sessions

import (
	"context"

	"decant/engine"
	"decant/sessions/recipe"
)

// Texts returns the cells of a batch's first rows as text. Null is empty text.
func Texts(b *engine.Batch, rows int) [][]string {
	texts := make([][]string, min(rows, b.Rows))
	for row := range texts {
		texts[row] = make([]string, len(b.Columns))
		for i := range b.Columns {
			texts[row][i] = string(b.Columns[i].Bytes(row))
		}
	}
	return texts
}

// FirstTexts returns the result's first rows as text: as many as have at most the given number of cells.
func (r *Result) FirstTexts(ctx context.Context, cells int) (texts [][]string, err error) {
	const maxBytes = 64 << 20
	size := 0
	err = engine.Each(ctx, r.Rows(0, int64(cells/max(len(r.Columns), 1))), func(b *engine.Batch) error {
		if size < maxBytes {
			texts, size = append(texts, Texts(b, b.Rows)...), size+b.TextBytes()
		}
		return nil
	})
	return texts, err
}

// Final returns the rows that a recipe ends with, made from all rows of its sources.
func (s *Session) Final(ctx context.Context, r *recipe.Recipe) (*Result, error) {
	last := Outcome{Err: context.Canceled}
	s.Preview(ctx, PreviewRequest{Recipe: r}, func(o Outcome) { last = o })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return last.Result, last.Err
}
