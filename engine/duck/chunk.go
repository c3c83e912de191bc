package duck

import (
	"sync/atomic"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"decant/engine"
)

// Chunk is some rows of a result, in DuckDB's memory.
type Chunk struct {
	Rows   int
	handle mapping.DataChunk
	// Several Chunks may share one of DuckDB's. first is the row of it at which this one
	// starts, and users counts those that are open. The last to be closed frees it.
	first int
	users *atomic.Int32
}

func chunkOf(pointer unsafe.Pointer) *Chunk {
	handle := mapping.DataChunk{Ptr: pointer}
	return &Chunk{Rows: int(mapping.DataChunkGetSize(handle)), handle: handle}
}

// Close frees the chunk.
func (c *Chunk) Close() {
	if c.users.Add(-1) == 0 {
		mapping.DestroyDataChunk(&c.handle)
	}
}

// fitting returns how many leading rows it takes to reach a few megabytes in the given columns, and their size.
func (c *Chunk) fitting(columns []int) (rows, size int) {
	const limit = 2 << 20
	texts := make([]Texts, len(columns))
	for i, column := range columns {
		texts[i] = c.Texts(column)
		for row := range texts[i].entries { // the entry of a null may hold any size, so this is an upper bound
			size += int(texts[i].entries[row].size)
		}
	}
	if size < limit {
		return c.Rows, size
	}
	size = 0
	for ; rows < c.Rows && size < limit; rows++ {
		for i := range texts {
			if t := &texts[i]; t.valid.valid(t.first + rows) {
				size += int(t.entries[rows].size)
			}
		}
	}
	return rows, size
}

func (c *Chunk) vector(column int) mapping.Vector {
	return mapping.DataChunkGetVector(c.handle, mapping.IdxT(column))
}

// Int64s returns a BIGINT column that has no null.
func (c *Chunk) Int64s(column int) []int64 {
	return unsafe.Slice((*int64)(mapping.VectorGetData(c.vector(column))), c.first+c.Rows)[c.first:]
}

// Texts is a VARCHAR or BLOB column of a chunk.
type Texts struct {
	entries []stringEntry
	valid   validity
	first   int // the bit of valid that is the first entry's
}

// Texts returns a VARCHAR or BLOB column.
func (c *Chunk) Texts(column int) Texts {
	entries := unsafe.Slice((*stringEntry)(mapping.VectorGetData(c.vector(column))), c.first+c.Rows)
	return Texts{entries: entries[c.first:], valid: c.validity(column), first: c.first}
}

func (c *Chunk) validity(column int) validity {
	if mask := mapping.VectorGetValidity(c.vector(column)); mask != nil {
		return unsafe.Slice((*uint64)(mask), (c.first+c.Rows+63)/64)
	}
	return nil
}

// At returns one row's bytes, which last as long as the chunk, and whether it is not null.
func (t Texts) At(row int) ([]byte, bool) {
	if !t.valid.valid(t.first + row) {
		return nil, false
	}
	return t.entries[row].bytes(), true
}

// AppendTo copies the column to the end of data, and sets one of cells for each row.
func (t Texts) AppendTo(data []byte, cells []engine.Cell, form engine.Form) []byte {
	for row := range t.entries {
		cells[row] = 0
		if !t.valid.valid(t.first + row) {
			continue
		}
		entry, at := &t.entries[row], len(data)
		cells[row] = engine.NewCell(at, int(entry.size), form)
		if entry.size <= inlineBytes && at+inlineBytes <= cap(data) { // a move of fixed size costs far less than a call to copy
			*(*[inlineBytes]byte)(data[at : at+inlineBytes]) = *(*[inlineBytes]byte)(unsafe.Pointer(&entry.prefix))
			data = data[:at+int(entry.size)]
		} else {
			data = append(data, entry.bytes()...)
		}
	}
	return data
}
