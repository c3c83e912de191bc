package engine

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
	var picked Batch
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
		picked = Batch{Rows: len(rows), Columns: Resize(picked.Columns, len(b.Columns)), Positions: Gather(picked.Positions, b.Positions, rows)}
		for i, column := range b.Columns {
			picked.Columns[i] = Vector{Data: column.Data, Cells: Gather(picked.Columns[i].Cells, column.Cells, rows)}
		}
		return emit(&picked)
	})
}
