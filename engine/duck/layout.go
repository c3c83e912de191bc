package duck

/*
#include "api.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// This package reads and writes DuckDB's vectors in place. This file holds what it
// assumes of their memory, and checks that against the library that is linked.

// checkedSeries is the series of DuckDB releases for which the assumptions are known to hold.
// Some of them no call can check, such as that DuckDB lets many strings point into one allocation.
// To move to another series, change this and run the package's tests.
const checkedSeries = "v2.0."

// chunkRows is the most rows in one of DuckDB's chunks.
const chunkRows = 2048

// inlineBytes is the size up to which DuckDB holds a string in its entry.
const inlineBytes = 12

// stringEntry has the layout of duckdb_string_t. Up to inlineBytes stand in prefix
// and rest together, padded with zeros; otherwise rest points at the whole string.
type stringEntry struct {
	size   uint32
	prefix [4]byte
	rest   uintptr
}

func (e *stringEntry) bytes() []byte {
	if e.size <= inlineBytes {
		return unsafe.Slice(&e.prefix[0], e.size)
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&e.rest)), e.size)
}

// validity is DuckDB's bit for each row that is not null. It may be nil if no row is null.
type validity []uint64

func (v validity) valid(row int) bool { return v == nil || v[row>>6]&(1<<(row&63)) != 0 }

// hugeInt has the layout of duckdb_hugeint: the low word, and then the high word with the sign.
type hugeInt [2]uint64

// interval has the layout of duckdb_interval.
type interval struct {
	_, _   int32 // months and days
	micros int64
}

// Each line compiles only if our type has the size of the one in duckdb.h.
var (
	_ [unsafe.Sizeof(mapping.StringT{})]byte  = [unsafe.Sizeof(stringEntry{})]byte{}
	_ [unsafe.Sizeof(mapping.HugeInt{})]byte  = [unsafe.Sizeof(hugeInt{})]byte{}
	_ [unsafe.Sizeof(mapping.Interval{})]byte = [unsafe.Sizeof(interval{})]byte{}
	_ [unsafe.Sizeof(mapping.Result{})]byte   = [unsafe.Sizeof(C.duckdb_result{})]byte{}
)

// checkLibrary compares the linked DuckDB with the assumptions above. It makes a few calls and runs no query.
// The names of the disabled optimizers need no check here, since DuckDB refuses one that it does not know.
func checkLibrary(version string) error {
	if !strings.HasPrefix(version, checkedSeries) {
		return fmt.Errorf("this build links DuckDB %s, and decant relies on the memory layout of %sx", version, checkedSeries)
	}
	if rows := mapping.VectorSize(); rows != chunkRows {
		return fmt.Errorf("its chunks hold %d rows, and decant expects %d", rows, chunkRows)
	}
	return errors.Join(checkStrings(), checkHugeInt(), checkValidity())
}

func checkStrings() error {
	const text = "0123456789abcdef"
	var inline, long stringEntry
	setString(&inline, []byte(text), 0, inlineBytes, 0)
	setString(&long, []byte(text), 0, inlineBytes+1, 0)
	theirs := func(entry *stringEntry) *mapping.StringT { return (*mapping.StringT)(unsafe.Pointer(entry)) }
	sameLimit := mapping.StringIsInlined(*theirs(&inline)) && !mapping.StringIsInlined(*theirs(&long))
	if !sameLimit || mapping.StringTLength(*theirs(&inline)) != inlineBytes || mapping.StringTData(theirs(&inline)) != text[:inlineBytes] {
		return errors.New("its duckdb_string_t does not have the layout that decant expects")
	}
	return nil
}

func checkHugeInt() error {
	theirs := mapping.NewHugeInt(1, 2)
	if *(*hugeInt)(unsafe.Pointer(&theirs)) != (hugeInt{1, 2}) {
		return errors.New("its duckdb_hugeint does not have the layout that decant expects")
	}
	return nil
}

func checkValidity() error {
	const row = 64 + 3
	mask := make(validity, 2)
	mapping.ValiditySetRowValid(unsafe.Pointer(&mask[0]), row)
	if !mask.valid(row) {
		return errors.New("its validity masks do not have the layout that decant expects")
	}
	return nil
}
