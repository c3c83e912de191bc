package local

import (
	"slices"

	"decant/engine"
	"decant/engine/local/records"
	"decant/engine/rel"
)

// relation is open rows, with what is asked of each column. An operator that holds rows keeps only the columns that have a use.
type relation struct {
	engine.Stream
	uses []rel.Use
}

// input opens a node for an operator whose errors may point at its rows.
func (r run) input(node rel.Node) (relation, error) {
	rows, err := r.withPositions().open(node)
	return relation{rows, r.uses[node]}, err
}

func (in relation) width() int { return len(in.uses) }

// widened returns the relation of a stream that has in's columns, and then some more.
func (in relation) widened(rows engine.Stream, more int) relation {
	return relation{rows, append(slices.Clip(in.uses), slices.Repeat([]rel.Use{rel.UseCell}, more)...)}
}

// without returns the relation less its columns in [from, to).
func (in relation) without(from, to int) relation {
	kept := slices.Delete(make(rel.Schema, in.width()).All(), from, to)
	return relation{arrange(in.Stream, kept), slices.Delete(slices.Clone(in.uses), from, to)}
}

// layoutOf returns the layout that holds the columns which have a use.
func layoutOf(uses []rel.Use, positions bool) records.Layout {
	layout := records.Layout{Width: len(uses), Positions: positions}
	for i, use := range uses {
		if use != 0 {
			layout.Columns = append(layout.Columns, i)
		}
	}
	return layout
}

// An ordinal is a number as a cell of text that orders as the number does, seven bits to a byte.
const (
	ordinalBytes   = 6
	partitionBytes = 2
)

// beyondOrdinals is above the ordinal of any row. Adding it to some ordinals sorts their rows last.
const beyondOrdinals = 1 << (7*ordinalBytes - 1)

// ordinals returns the column of some numbers, in the memory of into.
func ordinals(into engine.Vector, rows, size int, number func(row int) int64) engine.Vector {
	into.Data, into.Cells = engine.Resize(into.Data, rows*size+engine.Slack), engine.Resize(into.Cells, rows)
	for row := range rows {
		into.Cells[row] = engine.NewCell(row*size, size, engine.Bare)
		for at, n := (row+1)*size-1, number(row); at >= row*size; at, n = at-1, n>>7 {
			into.Data[at] = byte(n & 0x7f)
		}
	}
	return into
}

func ordinalAt(column engine.Vector, row int) (number int64) {
	for _, digit := range column.Bytes(row) {
		number = number<<7 | int64(digit)
	}
	return number
}

// numbered adds each row's number as an ordinal.
func (in relation) numbered() relation {
	type scratch struct {
		first   int64
		numbers engine.Vector
	}
	var next int64
	return in.widened(engine.Stages[scratch]{
		Step: func(b *engine.Batch, s *scratch) error {
			s.first, next = next, next+int64(b.Rows)
			return nil
		},
		Finish: func(b *engine.Batch, s *scratch, emit engine.Emit) error {
			s.numbers = ordinals(s.numbers, b.Rows, ordinalBytes, func(row int) int64 { return s.first + int64(row) })
			return emit(b.With(s.numbers))
		},
	}.Over(in.Stream, in.uses), 1)
}
