package duck

/*
void decantFormat(void *, void *, void *);
*/
import "C"

import (
	"math/big"
	"strconv"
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
		return appendHugeInt(out, numbers[row][0], int64(numbers[row][1]), scale)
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

// appendHugeInt appends a number that is counted in units of 10^-scale.
func appendHugeInt(out []byte, low uint64, high int64, scale int) []byte {
	var room [48]byte
	digits := strconv.AppendInt(room[:0], int64(low), 10)
	if high != int64(low)>>63 {
		wide := new(big.Int).Lsh(big.NewInt(high), 64)
		digits = wide.Add(wide, new(big.Int).SetUint64(low)).Append(nil, 10)
	}
	switch digits[0] {
	case '0':
		return append(out, '0')
	case '-':
		return cells.AppendShortest(out, true, digits[1:], scale)
	}
	return cells.AppendShortest(out, false, digits, scale)
}
