package records

import (
	"bytes"
	"context"
	"encoding/binary"
	"math"
	"os"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/internal/scratch"
)

// runFile is a temporary file of sorted runs. A run is blocks, each behind its size.
type runFile struct {
	file *os.File
	end  int64
	runs []run
}

type run struct{ from, to int64 }

// Merging takes one block for each of at most fanIn runs.
const (
	runBlockBytes = 64 << 10
	fanIn         = 128
)

func (f *runFile) isEmpty() bool { return f.file == nil }

func (f *runFile) close() {
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted
	}
}

// write adds the run of all that a cursor gives.
func (f *runFile) write(ctx context.Context, records cursor) (err error) {
	if f.file == nil {
		f.file, err = scratch.File()
	}
	from, block := f.end, make([]byte, word, 2*runBlockBytes)
	for err == nil && ctx.Err() == nil {
		block, err = fill(block[:word], records, runBlockBytes, math.MaxInt)
		if err != nil || len(block) == word {
			break
		}
		binary.LittleEndian.PutUint64(block, uint64(len(block)-word))
		_, err = f.file.WriteAt(block, f.end)
		f.end += int64(len(block))
	}
	if err != nil {
		return diag.Errorf("spilling rows to a temporary file: %w", err)
	}
	f.runs = append(f.runs, run{from, f.end})
	return ctx.Err()
}

// merge returns the cursor over all runs. If there are too many to read at once, it first joins some.
func (f *runFile) merge(ctx context.Context) (cursor, error) {
	for len(f.runs) > fanIn {
		runs := f.runs
		f.runs = nil
		for some := range slices.Chunk(runs, fanIn) {
			merged, err := newMerge(f.file, some)
			if err == nil {
				err = f.write(ctx, merged)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return newMerge(f.file, f.runs)
}

// runReader is at one record of a run.
type runReader struct {
	run
	number      int
	block, rest []byte
	record, key []byte
	prefix      uint64
}

// advance moves on to the next record, which is nil at the end.
func (r *runReader) advance(file *os.File) error {
	if len(r.rest) == 0 && r.from == r.to {
		r.record = nil
		return nil
	}
	if len(r.rest) == 0 {
		var size [word]byte
		_, err := file.ReadAt(size[:], r.from)
		if err == nil {
			r.block = engine.Resize(r.block, int(binary.LittleEndian.Uint64(size[:])))
			_, err = file.ReadAt(r.block, r.from+word)
		}
		if err != nil {
			return diag.Errorf("reading spilled rows: %w", err)
		}
		r.rest, r.from = r.block, r.from+word+int64(len(r.block))
	}
	key, payload, end := open(r.rest, 0)
	r.record, r.key, r.rest = r.rest[:end], r.rest[key:payload], r.rest[end:]
	r.prefix = Prefix(r.key)
	return nil
}

func (r *runReader) before(other *runReader) bool {
	if r.prefix != other.prefix {
		return r.prefix < other.prefix
	}
	order := bytes.Compare(r.key, other.key)
	return order < 0 || order == 0 && r.number < other.number
}

// merge is a cursor over several runs.
type merge struct {
	file *os.File
	// readers is a binary heap. Once given is set, the record of the first has been given out.
	readers []*runReader
	given   bool
}

func newMerge(file *os.File, runs []run) (*merge, error) {
	m := &merge{file: file}
	for i, run := range runs {
		reader := &runReader{run: run, number: i}
		if err := reader.advance(file); err != nil {
			return nil, err
		}
		if reader.record != nil {
			m.readers = append(m.readers, reader)
		}
	}
	for i := range slices.Backward(m.readers) {
		SiftDown(m.readers, i, (*runReader).before)
	}
	return m, nil
}

func (m *merge) next(skip int) ([]byte, error) {
	if m.given {
		skip++
	}
	m.given = true
	for ; skip > 0 && len(m.readers) > 0; skip-- {
		if err := m.readers[0].advance(m.file); err != nil {
			return nil, err
		}
		if last := len(m.readers) - 1; m.readers[0].record == nil {
			m.readers[0] = m.readers[last]
			m.readers = m.readers[:last]
		}
		SiftDown(m.readers, 0, (*runReader).before)
	}
	if len(m.readers) == 0 {
		return nil, nil
	}
	return m.readers[0].record, nil
}

// SiftDown mends a binary heap in which only one element may stand too high.
func SiftDown[T any](heap []T, at int, before func(a, b T) bool) {
	for child := 2*at + 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && before(heap[child+1], heap[child]) {
			child++
		}
		if !before(heap[child], heap[at]) {
			return
		}
		heap[at], heap[child] = heap[child], heap[at]
	}
}
