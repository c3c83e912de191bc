package duck

import (
	"encoding/binary"
	"math"
	"runtime"
	"time"
	"unsafe"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
)

// Reading is how a feed's column is made from a batch.
type Reading uint8

// The readings.
const (
	Ordinal Reading = iota // the row's number, as a BIGINT
	Cell                   // a column's cells, as VARCHAR
	Value                  // a column's values, parsed by its type
	Quoted                 // true for a JSON string, false for other JSON, and null for any other cell
)

// FeedColumn is one SQL column of a feed.
type FeedColumn struct {
	Name    string
	Reading Reading
	// Index and Column are the batch's column, for Cell and Value.
	Index  int
	Column rel.Column
	// Instants makes the Value of a timestamp its time in UTC, and not that on the clocks of the pass's zone.
	Instants bool
}

// Block is a batch in the layout of DuckDB's vectors, ready to be copied into them.
// Filling blocks is most of the cost of feeding DuckDB, and runs on all cores.
type Block struct {
	// First is the ordinal of the first row.
	First int64
	Rows  int
	// Lender, if set, pins the batch's text so that DuckDB can read it in place. The batch then has to outlast the query.
	Lender  *runtime.Pinner
	vectors []blockVector
}

type blockVector struct {
	words   []uint64 // the values; 64-bit words keep them aligned
	width   int      // of one value, in bytes
	valid   validity // empty if no row is null
	heap    []byte   // long strings, in row order; their entries hold offsets into it
	borrows bool     // the entries of long strings point into the batch instead
	values  []cells.Value
}

// slots makes room in v for a T in each row, and returns that room.
func slots[T any](v *blockVector, rows int) []T {
	v.width = int(unsafe.Sizeof(*new(T)))
	v.words = engine.Resize(v.words, (rows*v.width+7)/8)
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(v.words))), rows)
}

func (v *blockVector) setNull(row, rows int) {
	for len(v.valid) < (rows+63)/64 {
		v.valid = append(v.valid, math.MaxUint64)
	}
	v.valid[row>>6] &^= 1 << (row & 63)
}

// Fill converts a batch. It fails at the first row that has a cell which is no value of its column's type.
func (b *Block) Fill(columns []FeedColumn, batch *engine.Batch, pass engine.Pass) error {
	b.Rows, b.vectors = batch.Rows, engine.Resize(b.vectors, len(columns))
	var invalid *FeedColumn
	invalidRow := batch.Rows
	for i := range columns {
		column, v := &columns[i], &b.vectors[i]
		v.valid, v.heap = v.valid[:0], v.heap[:0]
		switch column.Reading {
		case Ordinal:
		case Cell:
			v.fillText(batch.Columns[column.Index], b.Lender)
		case Quoted:
			v.fillQuoted(batch.Columns[column.Index])
		case Value:
			if row := v.fillValues(batch.Columns[column.Index], column.Column.Type, pass.Zone, column.Instants); row < invalidRow {
				invalid, invalidRow = column, row
			}
		}
	}
	if invalid != nil {
		place := pass.Log.Place(batch.Position(invalidRow))
		return cells.InvalidValue(place, invalid.Column, batch.Columns[invalid.Index].Bytes(invalidRow))
	}
	return nil
}

// setString makes the entry for the string at data[from:from+size]. A long one is to be at offset, in the heap or in memory.
func setString(entry *stringEntry, data []byte, from, size, offset int) {
	switch {
	case size > inlineBytes:
		*entry = stringEntry{size: uint32(size), prefix: [4]byte(data[from:]), rest: uintptr(offset)}
	case from+inlineBytes <= cap(data):
		// Whole words, masked to the string's size, are far cheaper than a copy.
		text, mask, words := data[from:from+inlineBytes], &inlineMasks[size], (*[2]uint64)(unsafe.Pointer(entry))
		words[0] = uint64(size) | uint64(binary.LittleEndian.Uint32(text))<<32&mask[0]
		words[1] = binary.LittleEndian.Uint64(text[4:]) & mask[1]
	default:
		*entry = stringEntry{size: uint32(size)}
		copy(entry.bytes(), data[from:from+size])
	}
}

// inlineMasks holds, for each size, the bits of an entry that an inline string's bytes take.
var inlineMasks = func() (masks [inlineBytes + 1][2]uint64) {
	for size := range masks {
		masks[size] = [2]uint64{(1<<(8*size) - 1) << 32, 1<<(8*max(size-4, 0)) - 1}
	}
	return masks
}()

func (v *blockVector) fillText(column engine.Vector, lender *runtime.Pinner) {
	entries := slots[stringEntry](v, len(column.Cells))
	text := unsafe.Pointer(unsafe.SliceData(column.Data))
	v.borrows = lender != nil
	if v.borrows {
		lender.Pin(text)
	}
	for row, cell := range column.Cells {
		if cell.IsNull() {
			v.setNull(row, len(entries))
		}
		at := int(uintptr(text)) + cell.Offset()
		if !v.borrows && cell.Size() > inlineBytes {
			at, v.heap = len(v.heap), append(v.heap, cell.In(column.Data)...)
		}
		setString(&entries[row], column.Data, cell.Offset(), cell.Size(), at)
	}
}

func (v *blockVector) fillQuoted(column engine.Vector) {
	quoted := slots[bool](v, len(column.Cells))
	for row, cell := range column.Cells {
		quoted[row] = cell.Form() == engine.Quoted
		if !quoted[row] && cell.Form() != engine.Literal {
			v.setNull(row, len(quoted))
		}
	}
}

// fillValues returns the row of the first invalid value, or the number of rows.
func (v *blockVector) fillValues(column engine.Vector, t rel.Type, zone *time.Location, instants bool) int {
	v.values = engine.Resize(v.values, len(column.Cells))
	if invalid := cells.ReadValues(v.values, column, t, zone, instants); invalid < len(v.values) {
		return invalid
	}
	switch {
	case t.Kind.IsExact() && t.Wide:
		convert(v, func(value cells.Value) hugeInt { return hugeInt{value.Low, uint64(value.High)} })
	case t.Kind == rel.Float:
		convert(v, func(value cells.Value) float64 { return value.Float64(t) })
	case t.Kind == rel.Date:
		convert(v, func(value cells.Value) int32 { return int32(value.Int64()) })
	case t.Kind == rel.Duration:
		convert(v, func(value cells.Value) interval { return interval{micros: value.Int64()} })
	case t.Kind.IsExact() || t.Kind == rel.Timestamp:
		convert(v, cells.Value.Int64)
	default:
		convert(v, func(value cells.Value) bool { return value.Low != 0 })
	}
	return len(v.values)
}

// convert lays the values out as DuckDB holds them.
func convert[T any](v *blockVector, as func(cells.Value) T) {
	laid := slots[T](v, len(v.values))
	for row, value := range v.values {
		laid[row] = as(value)
		if value.IsNull() {
			v.setNull(row, len(laid))
		}
	}
}
