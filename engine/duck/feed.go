package duck

/*
#include "api.h"

void decantFeedBind(void *);
void decantFeedInit(void *);
void decantFeedScan(void *, void *);
static void *as_pointer(uintptr_t id) { return (void *)id; }
*/
import "C"

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"decant/engine/rel"
)

// Feed is a table that a query reads from Go while it runs. One thread reads it, so its rows flow in order.
type Feed struct {
	Columns []FeedColumn
	// Next returns the next block, or nil at the end. Done gets it back when it has been copied.
	Next func() (*Block, error)
	Done func(*Block)

	id      uintptr
	current *Block
	taken   int // how many of its rows DuckDB has
}

// DuckDB's callbacks reach Go values through this registry, which holds each only while its query is open.
// SQL names a value by its number. A user's SQL can make a number up, so it is looked up and never cast to a pointer.
var (
	registry sync.Map
	lastID   atomic.Uintptr
)

func register(value any) uintptr {
	id := lastID.Add(1)
	registry.Store(id, value)
	return id
}

func lookup[T any](id uintptr) (*T, bool) {
	value, _ := registry.Load(id)
	typed, ok := value.(*T)
	return typed, ok
}

// Open returns the SQL that reads the feed, for use after FROM.
func (f *Feed) Open() string {
	f.id = register(f)
	return fmt.Sprintf("decant_feed(%d)", f.id)
}

// Close ends the feed, once its query has ended.
func (f *Feed) Close() { registry.Delete(f.id) }

// Rewind forgets a block that a failed query left half read.
func (f *Feed) Rewind() { f.current = nil }

func registerFeed(conn *Conn) error {
	function := mapping.CreateTableFunction()
	defer mapping.DestroyTableFunction(&function)
	id := mapping.CreateLogicalType(mapping.TypeBigInt)
	defer mapping.DestroyLogicalType(&id)
	mapping.TableFunctionSetName(function, "decant_feed")
	mapping.TableFunctionAddParameter(function, id)
	mapping.TableFunctionSetBind(function, C.decantFeedBind)
	mapping.TableFunctionSetInit(function, C.decantFeedInit)
	mapping.TableFunctionSetFunction(function, C.decantFeedScan)
	if mapping.RegisterTableFunction(conn.handle, function) == mapping.StateError {
		return errors.New("the feed function was refused")
	}
	return nil
}

func (c *FeedColumn) logicalType() mapping.LogicalType {
	id, t := mapping.TypeBigInt, c.Column.Type
	switch {
	case c.Reading == Ordinal:
	case c.Reading == Cell:
		id = mapping.TypeVarchar
	case t.Kind == rel.Decimal && t.Wide:
		return mapping.CreateDecimalType(rel.WideDigits, uint8(t.Scale))
	case t.Kind == rel.Decimal:
		return mapping.CreateDecimalType(rel.NarrowDigits, uint8(t.Scale))
	case t.Wide:
		id = mapping.TypeHugeInt
	case t.Kind == rel.Float:
		id = mapping.TypeDouble
	case t.Kind == rel.Boolean:
		id = mapping.TypeBoolean
	case t.Kind == rel.Date:
		id = mapping.TypeDate
	case t.Kind == rel.Timestamp:
		id = mapping.TypeTimestamp
	case t.Kind == rel.Duration:
		id = mapping.TypeInterval
	}
	return mapping.CreateLogicalType(id)
}

//export decantFeedBind
func decantFeedBind(pointer unsafe.Pointer) {
	info := mapping.BindInfo{Ptr: pointer}
	parameter := mapping.BindGetParameter(info, 0)
	defer mapping.DestroyValue(&parameter)
	feed, ok := lookup[Feed](uintptr(mapping.GetInt64(parameter)))
	if !ok {
		mapping.BindSetError(info, "no such feed")
		return
	}
	for i := range feed.Columns {
		logical := feed.Columns[i].logicalType()
		mapping.BindAddResultColumn(info, feed.Columns[i].Name, logical)
		mapping.DestroyLogicalType(&logical)
	}
	mapping.BindSetBindData(info, C.as_pointer(C.uintptr_t(feed.id)), nil)
}

//export decantFeedInit
func decantFeedInit(pointer unsafe.Pointer) {
	mapping.InitSetMaxThreads(mapping.InitInfo{Ptr: pointer}, 1)
}

//export decantFeedScan
func decantFeedScan(pointer, output unsafe.Pointer) {
	info := mapping.FunctionInfo{Ptr: pointer}
	feed, ok := lookup[Feed](uintptr(mapping.FunctionGetBindData(info)))
	if !ok {
		mapping.FunctionSetError(info, "no such feed")
		return
	}
	if feed.current == nil {
		block, err := feed.Next()
		if err != nil {
			mapping.FunctionSetError(info, err.Error())
		}
		if block == nil {
			return
		}
		feed.current, feed.taken = block, 0
	}
	block, from := feed.current, feed.taken
	to := min(from+chunkRows, block.Rows)
	chunk := Chunk{handle: mapping.DataChunk{Ptr: output}}
	for i := range feed.Columns {
		if reading := feed.Columns[i].Reading; reading != Ordinal {
			block.vectors[i].copyTo(chunk.vector(i), reading, from, to)
			continue
		}
		ordinals := unsafe.Slice((*int64)(mapping.VectorGetData(chunk.vector(i))), to-from)
		for n := range ordinals {
			ordinals[n] = block.First + int64(from+n)
		}
	}
	mapping.DataChunkSetSize(chunk.handle, mapping.IdxT(to-from))
	feed.taken = to
	if to == block.Rows {
		feed.current = nil
		feed.Done(block)
	}
}

func (v *blockVector) copyTo(vector mapping.Vector, reading Reading, from, to int) {
	data, values, rows := mapping.VectorGetData(vector), unsafe.Pointer(unsafe.SliceData(v.words)), to-from
	if reading != Cell {
		copy(unsafe.Slice((*byte)(data), rows*v.width), unsafe.Slice((*byte)(values), to*v.width)[from*v.width:])
	} else if v.borrows {
		copy(unsafe.Slice((*stringEntry)(data), rows), unsafe.Slice((*stringEntry)(values), to)[from:])
	} else {
		copyStrings(vector, unsafe.Slice((*stringEntry)(data), rows), unsafe.Slice((*stringEntry)(values), to)[from:], v.heap)
	}
	if len(v.valid) > 0 {
		mapping.VectorEnsureValidityWritable(vector)
		copy(unsafe.Slice((*uint64)(mapping.VectorGetValidity(vector)), (rows+63)/64), v.valid[from/64:])
	}
}

// copyStrings gives the vector all its long strings as one, in one call, and then
// points each entry into that copy. DuckDB owns the memory, and Go's is free at once.
func copyStrings(vector mapping.Vector, into, entries []stringEntry, heap []byte) {
	first, last := 0, len(entries)-1
	for len(heap) > 0 && first <= last && entries[first].size <= inlineBytes {
		first++
	}
	if len(heap) == 0 || first > last {
		copy(into, entries)
		return
	}
	for entries[last].size <= inlineBytes {
		last--
	}
	start, end := entries[first].rest, entries[last].rest+uintptr(entries[last].size)
	C.duckdb_unsafe_vector_assign_string_element_len(vector.Ptr, 0, (*C.char)(unsafe.Pointer(&heap[start])), C.uint64_t(end-start))
	shift := into[0].rest - start
	for i, entry := range entries {
		if entry.size > inlineBytes {
			entry.rest += shift
		}
		into[i] = entry
	}
}
