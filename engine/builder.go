package engine

import "sync"

// Builder makes a batch row by row. All its columns share one Data.
type Builder struct {
	Data      []byte
	columns   [][]Cell
	positions []Position
	batch     Batch
}

var builders = sync.Pool{New: func() any { return new(Builder) }}

// NewBuilder returns an empty builder with the given number of columns.
func NewBuilder(width int) *Builder {
	b := builders.Get().(*Builder)
	b.columns = Resize(b.columns, width)
	b.Reset()
	return b
}

// Reset empties the builder.
func (b *Builder) Reset() {
	b.Data, b.positions = b.Data[:0], b.positions[:0]
	for i := range b.columns {
		b.columns[i] = b.columns[i][:0]
	}
}

// Release gives the builder's memory up for reuse.
func (b *Builder) Release() { builders.Put(b) }

// Add stores text and returns its cell, for use in any number of this batch's rows.
func (b *Builder) Add(text []byte, form Form) Cell {
	cell := NewCell(len(b.Data), len(text), form)
	b.Data = append(b.Data, text...)
	return cell
}

// AddString is Add for a string.
func (b *Builder) AddString(text string, form Form) Cell {
	cell := NewCell(len(b.Data), len(text), form)
	b.Data = append(b.Data, text...)
	return cell
}

// Adopt stores a cell of other data and returns its cell here.
func (b *Builder) Adopt(cell Cell, data []byte) Cell {
	return b.Add(cell.In(data), Form(cell)&(1<<formBits-1))
}

// AddRow appends a row of cells that this builder returned.
func (b *Builder) AddRow(row []Cell, at Position) {
	for i, cell := range row {
		b.columns[i] = append(b.columns[i], cell)
	}
	b.positions = append(b.positions, at)
}

// Rows returns the number of rows so far.
func (b *Builder) Rows() int { return len(b.positions) }

// Full reports whether the batch is large enough to be passed on.
func (b *Builder) Full() bool {
	const maxBytes, maxCells = 512 << 10, 128 << 10
	return len(b.Data) >= maxBytes || len(b.positions)*(len(b.columns)+1) >= maxCells
}

// Batch returns the rows so far. It is valid until the builder changes.
func (b *Builder) Batch() *Batch {
	b.batch = Batch{Rows: len(b.positions), Positions: b.positions, Columns: Resize(b.batch.Columns, len(b.columns))}
	for i, cells := range b.columns {
		b.batch.Columns[i] = Vector{Data: b.Data, Cells: cells}
	}
	return &b.batch
}

// Morsel hands the builder over to a morsel that emits its rows and then releases it.
func (b *Builder) Morsel() Morsel {
	return func(emit Emit) error {
		defer b.Release()
		if b.Rows() == 0 {
			return nil
		}
		return emit(b.Batch())
	}
}
