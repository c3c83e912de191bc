package local

import (
	"bytes"
	"slices"
	"testing"

	"decant/engine"
	"decant/engine/local/records"
	"decant/engine/rel"
)

// sharing returns a column whose rows all show one cell of some bytes.
func sharing(rows, size int) engine.Vector {
	return engine.Vector{Data: bytes.Repeat([]byte("x"), size), Cells: slices.Repeat([]engine.Cell{engine.NewCell(0, size, engine.Bare)}, rows)}
}

func TestSorterTakesSharedCellsInParts(t *testing.T) {
	const rows, size = 256, 128 << 10
	s := run{ctx: t.Context(), engine: New(1<<20, nil)}.newSorter([]rel.Use{rel.UseCell}, nil)
	defer s.Close()
	if err := s.add(&engine.Batch{Rows: rows, Columns: []engine.Vector{sharing(rows, size)}}); err != nil {
		t.Fatal(err)
	}
	if held := len(s.own.block); held > rows*size/4 {
		t.Errorf("it packed %d bytes at once", held)
	}
}

func TestReplayRestartsAmongLongCells(t *testing.T) {
	const rows, size = 128, 128 << 10
	s := run{ctx: t.Context(), engine: New(1<<30, nil)}.newSpill([]rel.Use{rel.UseCell})
	defer s.Close()
	var keys records.Keys
	keys.Encode([]records.Part{{Text: ordinals(engine.Vector{}, rows, ordinalBytes, func(row int) int64 { return int64(row) })}}, rows)
	keys.Hash()
	if err := s.add(s.mark(&engine.Batch{Rows: rows, Columns: []engine.Vector{sharing(rows, size)}}, &keys)); err != nil {
		t.Fatal(err)
	}
	var held, most int
	err := replay(s, nil, func(b *engine.Batch, _ *struct{}) error {
		held += b.Rows
		most = max(most, held)
		return nil
	}, func() error {
		held = 0
		return nil
	})
	if err != nil || most > rows/4 {
		t.Errorf("%d rows came with no restart; error %v", most, err)
	}
}
