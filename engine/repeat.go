package engine

import "slices"

// Keep gives the rows of a stream whose numbers keep accepts. They count from 0.
func Keep(s Stream, keep func(number int) bool) Stream {
	return Repeat(s, func(number int) int {
		if keep(number) {
			return 1
		}
		return 0
	})
}

// Repeat gives each row of a stream as often as times says for its number, which counts from 0. A row with 0 is left out.
func Repeat(s Stream, times func(number int) int) Stream {
	var rows []int32
	next := 0
	return InOrder(s, func(b *Batch, emit Emit) error {
		rows = rows[:0]
		for row := range b.Rows {
			for range times(next + row) {
				rows = append(rows, int32(row))
			}
		}
		next += b.Rows
		if len(rows) == 0 {
			return nil
		}
		picked := &Batch{Rows: len(rows), Columns: slices.Clone(b.Columns)}
		if b.Positions != nil {
			picked.Positions = Gather(nil, b.Positions, rows)
		}
		for i, column := range b.Columns {
			if column.Cells != nil {
				picked.Columns[i].Cells = Gather(nil, column.Cells, rows)
			}
		}
		return emit(picked)
	})
}
