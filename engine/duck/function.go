package duck

import (
	"fmt"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// function is a scalar function of SQL that Go runs, a chunk at a time. It is called for null arguments too.
type function struct {
	name       string
	parameters []mapping.Type
	result     mapping.Type
	callback   unsafe.Pointer
	volatile   bool // it has to run for every row
}

func registerFunctions(conn *Conn) error {
	for _, f := range []function{formatFunction(), instantFunction(), raiseFunction()} {
		if f.register(conn) == mapping.StateError {
			return fmt.Errorf("the function %s was refused", f.name)
		}
	}
	return nil
}

func (f function) register(conn *Conn) mapping.State {
	handle := mapping.CreateScalarFunction()
	defer mapping.DestroyScalarFunction(&handle)
	withType := func(set func(mapping.ScalarFunction, mapping.LogicalType), id mapping.Type) {
		logical := mapping.CreateLogicalType(id)
		set(handle, logical)
		mapping.DestroyLogicalType(&logical)
	}
	for _, parameter := range f.parameters {
		withType(mapping.ScalarFunctionAddParameter, parameter)
	}
	withType(mapping.ScalarFunctionSetReturnType, f.result)
	mapping.ScalarFunctionSetName(handle, f.name)
	mapping.ScalarFunctionSetSpecialHandling(handle)
	mapping.ScalarFunctionSetFunction(handle, f.callback)
	if f.volatile {
		mapping.ScalarFunctionSetVolatile(handle)
	}
	return mapping.RegisterScalarFunction(conn.handle, handle)
}
