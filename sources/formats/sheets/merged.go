package sheets

import (
	"slices"

	"decant/engine"
	"decant/engine/cells"
)

// Merged reports whether a merged cell starts in a sheet's column at the line top, and reaches down to another line.
// It is asked only about an empty cell below text, so a format that has to search for the answer seldom needs to.
type Merged func(column, top, line int) (bool, error)

// top is the last cell with a value that a column had in earlier batches.
type top struct {
	line int
	text []byte
}

// passOver takes note of a row above the range, since a merged cell that starts there may reach into it.
func (r *Reading) passOver(line int, row []engine.Cell, text []byte) {
	for i := range r.tops {
		if at := r.table.Left + i; at < len(row) && row[at].Size() > 0 {
			r.tops[i] = top{line, append(r.tops[i].text[:0], row[at].In(text)...)}
		}
	}
}

// repeat fills the empty cells of a batch that are merged with text above them, and returns the first and how many.
// A row that has nothing of its own stays blank, so a note or a record that is several rows high is read once.
func (r *Reading) repeat(out *engine.Builder, merged Merged) (first engine.Position, count int, err error) {
	batch := *out.Batch()
	rows := batch.Rows
	if last := r.table.Range.Last; last > 0 {
		rows, _ = slices.BinarySearch(batch.Positions, r.table.Origin.At(last+1))
	}
	for i, column := range batch.Columns {
		above := &r.tops[i]
		line, text := above.line, above.text
		var source engine.Cell // that text in this batch
		latest, open := -1, line > 0 && r.repeats(i, text)
		for row, cell := range column.Cells[:rows] {
			if cell.Size() > 0 {
				latest = row
				continue
			}
			if latest >= 0 {
				source = column.Cells[latest]
				line, text, latest = int(batch.Positions[latest].Line()), source.In(column.Data), -1
				open = r.repeats(i, text)
			}
			if !open || isBlank(&batch, row) {
				continue
			}
			at := batch.Positions[row]
			open, err = merged(r.table.Left+i, line, int(at.Line()))
			if err != nil {
				return 0, 0, err
			}
			if !open {
				continue
			}
			if source == 0 {
				source = out.Add(text, engine.Bare)
			}
			column.Cells[row] = source
			if count == 0 || at < first {
				first = at
			}
			count++
		}
		if latest >= 0 {
			line, text = int(batch.Positions[latest].Line()), column.Bytes(latest)
		}
		above.line, above.text = line, append(above.text[:0], text...)
	}
	return first, count, nil
}

// repeats reports whether a merged cell's value holds for each of its rows. What adds up does not, since it would count twice.
// Nor does the column's name, or the header would not be known when it comes again.
func (r *Reading) repeats(column int, text []byte) bool {
	text = cells.Trim(text)
	var number cells.Number
	for _, mark := range []byte{'.', ','} {
		if _, isAmount := number.ParseAmount(text, mark); isAmount || number.Parse(text, mark) {
			return false
		}
	}
	var duration cells.Duration
	return !duration.Parse(text) && string(text) != r.table.Names[column]
}

func isBlank(batch *engine.Batch, row int) bool {
	return !slices.ContainsFunc(batch.Columns, func(column engine.Vector) bool { return column.Cells[row].Size() > 0 })
}
