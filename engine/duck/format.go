package duck

/*
void decantFormat(void *, void *, void *);
*/
import "C"

import (
	"sync"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"decant/engine/cells"
)

// formatFunction returns the SQL function that formats an exact number of 128 bits in its shortest form.
// DuckDB's own cast, followed by a trim, would take longer than the rest of a formula.
func formatFunction() function {
	return function{name: "decant_spell", parameters: []mapping.Type{mapping.TypeAny}, result: mapping.TypeVarchar, callback: C.decantFormat}
}

var formatVectors = sync.Pool{New: func() any { return new(blockVector) }}

//export decantFormat
func decantFormat(info, input, output unsafe.Pointer) {
	chunk := chunkOf(input)
	logical := mapping.VectorGetColumnType(chunk.vector(0))
	defer mapping.DestroyLogicalType(&logical)
	scale := int(mapping.DecimalScale(logical))
	stored := mapping.GetTypeId(logical)
	if stored == mapping.TypeDecimal {
		stored = mapping.DecimalInternalType(logical)
	}
	if stored != mapping.TypeHugeInt {
		mapping.ScalarFunctionSetError(mapping.FunctionInfo{Ptr: info}, "decant_spell takes a number of 128 bits")
		return
	}
	numbers := unsafe.Slice((*hugeInt)(mapping.VectorGetData(chunk.vector(0))), chunk.Rows)
	spellRows(chunk, output, func(out []byte, row int) []byte {
		return cells.Value{Low: numbers[row][0], High: int64(numbers[row][1])}.AppendExact(out, scale)
	})
}

// spellRows fills a function's output with the text that spell appends for each row, or null where the first argument is.
func spellRows(chunk *Chunk, output unsafe.Pointer, spell func(out []byte, row int) []byte) {
	valid := chunk.validity(0)
	v := formatVectors.Get().(*blockVector)
	defer formatVectors.Put(v)
	v.valid, v.heap = v.valid[:0], v.heap[:0]
	entries := slots[stringEntry](v, chunk.Rows)
	for row := range entries {
		start := len(v.heap)
		if valid.valid(row) {
			v.heap = spell(v.heap, row)
		} else {
			v.setNull(row, chunk.Rows)
		}
		setString(&entries[row], v.heap, start, len(v.heap)-start, start)
		if len(v.heap)-start <= inlineBytes {
			v.heap = v.heap[:start]
		}
	}
	v.copyTo(mapping.Vector{Ptr: output}, Cell, 0, chunk.Rows)
}
