package duck

/*
void decantSpellInstant(void *, void *, void *);
*/
import "C"

import (
	"sync"
	"time"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"decant/engine/cells"
)

// instantFunction returns the SQL function that writes a time in UTC as cells.AppendInstant does. Its zone is a constant.
func instantFunction() function {
	return function{
		name: "decant_spell_instant", parameters: []mapping.Type{mapping.TypeTimestamp, mapping.TypeVarchar},
		result: mapping.TypeVarchar, callback: C.decantSpellInstant,
	}
}

// zones holds the zones by name, since loading one reads a file.
var zones sync.Map

func zoneNamed(name string) (*time.Location, error) {
	known, _ := zones.Load(name)
	if zone, ok := known.(*time.Location); ok {
		return zone, nil
	}
	zone, err := time.LoadLocation(name)
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}

//export decantSpellInstant
func decantSpellInstant(info, input, output unsafe.Pointer) {
	chunk := chunkOf(input)
	name, _ := chunk.Texts(1).At(0)
	zone, err := zoneNamed(string(name))
	if err != nil {
		mapping.ScalarFunctionSetError(mapping.FunctionInfo{Ptr: info}, err.Error())
		return
	}
	micros := chunk.Int64s(0)
	spellRows(chunk, output, func(out []byte, row int) []byte { return cells.AppendInstant(out, time.UnixMicro(micros[row]), zone) })
}
