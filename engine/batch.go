// Package engine holds what sources, operators and outputs share: the batch, the ordered
// stream of batches, the log of what a run has to tell, and the Source and Backend interfaces.
package engine

import "slices"

// Form says what a cell's bytes are, which matters to JSON.
type Form uint8

// The forms. Simple may be added to any but Null.
const (
	Null    Form = iota
	Bare         // text as read; the column's type says what it means
	Quoted       // a JSON string's content, which is never a number
	Literal      // a JSON number, boolean, object or array, as JSON text

	// Simple promises that the cell is not empty and holds no comma, quote or line break.
	Simple Form = 4

	formBits = 3
)

// MaxCellBytes is the size of the largest cell, and of the longest line of a file.
const MaxCellBytes = 256 << 20

// Cell is a view into its vector's Data. It holds no pointer, so the collector
// never scans cells, and moving one copies no text. The zero Cell is null.
type Cell uint64

// NewCell returns the view of size bytes at offset.
func NewCell(offset, size int, form Form) Cell {
	return Cell(offset)<<32 | Cell(size)<<formBits | Cell(form)
}

// Offset returns where the cell's bytes start.
func (c Cell) Offset() int { return int(c >> 32) }

// Size returns the number of the cell's bytes.
func (c Cell) Size() int { return int(uint32(c) >> formBits) }

// Form returns the cell's form, without Simple.
func (c Cell) Form() Form { return Form(c) & (Simple - 1) }

// IsNull reports whether the cell is null.
func (c Cell) IsNull() bool { return c.Form() == Null }

// IsSimple reports whether the cell is marked Simple.
func (c Cell) IsSimple() bool { return Form(c)&Simple != 0 }

// Shift returns the cell as it is when its data has moved on by some bytes.
func (c Cell) Shift(by int) Cell { return c + Cell(by)<<32 }

// MovedTo returns the cell as it is when its bytes are at another offset.
func (c Cell) MovedTo(offset int) Cell { return Cell(uint32(c)).Shift(offset) }

// In returns the cell's bytes.
func (c Cell) In(data []byte) []byte { return data[c.Offset() : c.Offset()+c.Size()] }

// Vector is one column of a batch. Vectors often share their Data.
type Vector struct {
	Data  []byte
	Cells []Cell
}

// Bytes returns the text of one row's cell.
func (v *Vector) Bytes(row int) []byte { return v.Cells[row].In(v.Data) }

// Batch is some rows, column by column. A column that no consumer asked for may
// have no cells. A batch is valid only during the call that it is passed to, and
// that call does not change it.
type Batch struct {
	Rows      int
	Columns   []Vector
	Positions []Position // where each row was read, or nil if that is not known
}

// Position returns where a row was read.
func (b *Batch) Position(row int) Position {
	if b.Positions == nil {
		return 0
	}
	return b.Positions[row]
}

// Slice returns a view of the rows in [from, to).
func (b *Batch) Slice(from, to int) *Batch {
	part := &Batch{Rows: to - from, Columns: slices.Clone(b.Columns)}
	for i, column := range part.Columns {
		if column.Cells != nil {
			part.Columns[i].Cells = column.Cells[from:to]
		}
	}
	if b.Positions != nil {
		part.Positions = b.Positions[from:to]
	}
	return part
}

// With returns a view of the rows that has more columns.
func (b *Batch) With(more ...Vector) *Batch {
	return &Batch{Rows: b.Rows, Positions: b.Positions, Columns: slices.Concat(b.Columns, more)}
}

// TextBytes returns the size of all cells together.
func (b *Batch) TextBytes() int {
	total := 0
	for _, column := range b.Columns {
		for _, cell := range column.Cells {
			total += cell.Size()
		}
	}
	return total
}

// Bounded passes b on in parts of a few megabytes of text, with the size of each.
// Rows may share one long cell, so a small batch can be huge once it is written out.
func (b *Batch) Bounded(each func(part *Batch, textBytes int) error) error {
	const limit = 4 << 20
	size := b.TextBytes()
	if size <= limit || b.Rows == 1 {
		return each(b, size)
	}
	step := max(1, b.Rows/(size/limit+1))
	for from := 0; from < b.Rows; from += step {
		if err := b.Slice(from, min(from+step, b.Rows)).Bounded(each); err != nil {
			return err
		}
	}
	return nil
}

// Resize returns s with length n and any content, reusing its memory if that is enough.
func Resize[T any](s []T, n int) []T {
	if s == nil || cap(s) < n {
		return make([]T, n, n+n/8)
	}
	return s[:n]
}

// Gather returns the given rows of from, in the memory of into.
func Gather[T any](into, from []T, rows []int32) []T {
	if from == nil {
		return nil
	}
	into = Resize(into, len(rows))
	for i, row := range rows {
		into[i] = from[row]
	}
	return into
}

// Slack is the room that CopyCell needs after the end of what it writes.
const Slack = 16

// CopyCell writes a cell's bytes at out[at:] and returns their end.
// Most cells are short, and one move of fixed size costs far less than a call to copy.
func CopyCell(out []byte, at int, data []byte, cell Cell) int {
	offset, size := int(cell>>32), int(uint32(cell)>>formBits)
	if size <= Slack && offset+Slack <= cap(data) {
		*(*[Slack]byte)(out[at : at+Slack]) = [Slack]byte(data[offset : offset+Slack])
	} else {
		copy(out[at:], data[offset:offset+size])
	}
	return at + size
}
