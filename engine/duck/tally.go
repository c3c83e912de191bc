package duck

/*
void decantTally(void *, void *, void *);
*/
import "C"

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// maxMarks is how many different marks a tally remembers.
const maxMarks = 1000

// Tally counts rows as they pass through a query, which saves running it twice.
type Tally struct {
	id    uintptr
	mu    sync.Mutex
	count int64
	marks map[string]bool
}

// Open returns a condition that always holds, and that counts the rows where the text mark is not null.
func (t *Tally) Open(mark string) string {
	t.id, t.marks = register(t), map[string]bool{}
	return fmt.Sprintf("decant_tally(%d, %s)", t.id, mark)
}

// Close ends the tally, once its query has ended.
func (t *Tally) Close() { registry.Delete(t.id) }

// Result returns the count and some of the marks, other than empty text.
func (t *Tally) Result() (int64, []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.count, slices.Sorted(maps.Keys(t.marks))
}

func tallyFunction() function {
	parameters := []mapping.Type{mapping.TypeBigInt, mapping.TypeVarchar}
	return function{name: "decant_tally", parameters: parameters, result: mapping.TypeBoolean, callback: C.decantTally, volatile: true}
}

//export decantTally
func decantTally(info, input, output unsafe.Pointer) {
	chunk := chunkOf(input)
	if chunk.Rows == 0 {
		return
	}
	t, ok := lookup[Tally](uintptr(chunk.Int64s(0)[0]))
	if !ok {
		mapping.ScalarFunctionSetError(mapping.FunctionInfo{Ptr: info}, "no such tally")
		return
	}
	holds, marks := unsafe.Slice((*bool)(mapping.VectorGetData(mapping.Vector{Ptr: output})), chunk.Rows), chunk.Texts(1)
	t.mu.Lock()
	defer t.mu.Unlock()
	for row := range holds {
		holds[row] = true
		if mark, marked := marks.At(row); marked {
			t.count++
			if len(mark) > 0 && len(t.marks) < maxMarks {
				t.marks[string(mark)] = true
			}
		}
	}
}
