package duck

/*
void decantRaise(void *, void *, void *);
*/
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// Raiser stops a query with a message that is worded only then, so that no table has to hold one for each row.
type Raiser struct {
	id      uintptr
	explain func(fault []byte) string
}

// NewRaiser returns a Raiser whose messages come from explain.
func NewRaiser(explain func(fault []byte) string) *Raiser {
	r := &Raiser{explain: explain}
	r.id = register(r)
	return r
}

// AtAny returns a condition that holds where the text fault is null, and stops the query where it is not.
func (r *Raiser) AtAny(fault string) string {
	return fmt.Sprintf("CASE WHEN %[2]s IS NULL THEN true ELSE decant_raise(%[1]d, %[2]s) END", r.id, fault)
}

// Close ends the Raiser, once its query has ended.
func (r *Raiser) Close() { registry.Delete(r.id) }

func raiseFunction() function {
	parameters := []mapping.Type{mapping.TypeBigInt, mapping.TypeVarchar}
	return function{name: "decant_raise", parameters: parameters, result: mapping.TypeBoolean, callback: C.decantRaise, volatile: true}
}

//export decantRaise
func decantRaise(info, input, _ unsafe.Pointer) {
	chunk := chunkOf(input)
	if chunk.Rows == 0 {
		return
	}
	message := "no such raiser"
	if r, ok := lookup[Raiser](uintptr(chunk.Int64s(0)[0])); ok {
		fault, _ := chunk.Texts(1).At(0)
		message = r.explain(fault)
	}
	mapping.ScalarFunctionSetError(mapping.FunctionInfo{Ptr: info}, message)
}
