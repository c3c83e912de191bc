package duck

/*
void decantSpell(void *, void *, void *);
*/
import "C"

import (
	"math/big"
	"strconv"
	"sync"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// decant_spell(number) writes an exact number of 128 bits in its shortest form.
// DuckDB's own cast and trim take longer than all the rest of a formula's run.
func init() {
	functions = append(functions, function{"decant_spell", []mapping.Type{mapping.TypeAny}, mapping.TypeVarchar, C.decantSpell, false})
}

var spellings = sync.Pool{New: func() any { return new(blockVector) }}

//export decantSpell
func decantSpell(info, input, output unsafe.Pointer) {
	chunk := chunkOf(input)
	logical := mapping.VectorGetColumnType(chunk.vector(0))
	defer mapping.DestroyLogicalType(&logical)
	scale := int(mapping.DecimalScale(logical))
	if id := mapping.GetTypeId(logical); id != mapping.TypeHugeInt && (id != mapping.TypeDecimal || mapping.DecimalInternalType(logical) != mapping.TypeHugeInt) {
		mapping.ScalarFunctionSetError(mapping.FunctionInfo{Ptr: info}, "decant_spell takes a number of 128 bits")
		return
	}
	numbers, valid := unsafe.Slice((*[2]uint64)(mapping.VectorGetData(chunk.vector(0))), chunk.Rows), chunk.validity(0)
	v := spellings.Get().(*blockVector)
	defer spellings.Put(v)
	v.valid, v.heap = v.valid[:0], v.heap[:0]
	entries := slots[stringEntry](v, chunk.Rows)
	for row, number := range numbers {
		start := len(v.heap)
		if valid.valid(row) {
			v.heap = appendShortest(v.heap, number[0], int64(number[1]), scale)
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

// appendShortest appends a number that is counted in units of 10^-scale.
func appendShortest(out []byte, low uint64, high int64, scale int) []byte {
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
		out, digits = append(out, '-'), digits[1:]
	}
	for ; scale > 0 && digits[len(digits)-1] == '0'; scale-- {
		digits = digits[:len(digits)-1]
	}
	if scale == 0 {
		return append(out, digits...)
	}
	whole := max(len(digits)-scale, 0)
	out = append(out, digits[:whole]...)
	if whole == 0 {
		out = append(out, '0')
	}
	out = append(out, '.')
	for range scale - len(digits) {
		out = append(out, '0')
	}
	return append(out, digits[whole:]...)
}
