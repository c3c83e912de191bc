// Package store keeps rows for reading again: in memory while they are few, and
// in a temporary file beyond that.
package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"os"
	"slices"
	"sort"
	"sync"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/internal/scratch"
)

const (
	memoryBytes = 2 << 20 // the most that a table holds in memory
	startBytes  = 4       // the size of the offset at which a column starts in its block
)

// Table is a sequence of stored rows. It may be read while one goroutine appends to it.
// Its file goes when the table is no longer reachable.
type Table struct {
	width  int
	packed []byte // the memory that Add packs in

	mu     sync.Mutex
	blocks []block
	rows   int64
	bytes  int64
	file   *os.File
	end    int64 // of the file
}

// block is a packed batch: where each column starts, or 0 if it has no cells, the distance of each row's position from
// the one before, and then column after column, so that a reader unpacks only those that it uses.
type block struct {
	first    int64 // the number of its first row
	rows     int
	inMemory []byte
	offset   int64
	size     int
}

// NewTable returns an empty table with the given number of columns.
func NewTable(width int) *Table { return &Table{width: width} }

// Append stores all rows of a stream and closes it.
func (t *Table) Append(ctx context.Context, s engine.Stream) error {
	return engine.Drain(ctx, s, pack, t.add)
}

// Tee returns a stream's rows, and stores each batch once it has been passed on, even if that failed.
// It is only a record of them: if there is no room, the later ones are missing.
func (t *Table) Tee(s engine.Stream) engine.Stream {
	var spare engine.FreeList[[]byte]
	var queue engine.Sequencer
	full := false
	return s.Wrap(func(morsel engine.Morsel) engine.Morsel {
		turn := queue.Join()
		return func(emit engine.Emit) error {
			defer turn.Leave()
			packed := spare.Get()
			defer spare.Put(packed)
			return morsel(func(b *engine.Batch) error {
				return b.Bounded(func(part *engine.Batch, textBytes int) error {
					if err := pack(part, textBytes, packed); err != nil {
						return err
					}
					err := emit(part)
					turn.Wait()
					full = full || t.add(part, packed) != nil
					return err
				})
			})
		}
	})
}

// Add stores one batch.
func (t *Table) Add(b *engine.Batch) error {
	return b.Bounded(func(part *engine.Batch, textBytes int) error {
		return cmp.Or(pack(part, textBytes, &t.packed), t.add(part, &t.packed))
	})
}

func pack(b *engine.Batch, textBytes int, packed *[]byte) error {
	at := startBytes * len(b.Columns)
	out := engine.Resize(*packed, at+engine.PackedBytes(b.Rows, len(b.Columns), textBytes))
	previous := engine.Position(0)
	for row := range b.Rows {
		position := b.Position(row)
		at += binary.PutVarint(out[at:], int64(position-previous))
		previous = position
	}
	for i, column := range b.Columns {
		if column.Cells == nil {
			binary.LittleEndian.PutUint32(out[startBytes*i:], 0)
			continue
		}
		binary.LittleEndian.PutUint32(out[startBytes*i:], uint32(at))
		for _, cell := range column.Cells[:b.Rows] {
			at += binary.PutUvarint(out[at:], uint64(uint32(cell))) // its size and form
			at = engine.CopyCell(out, at, column.Data, cell)
		}
	}
	*packed = out[:at]
	return nil
}

func (t *Table) add(b *engine.Batch, packed *[]byte) error {
	added := block{first: t.rows, rows: b.Rows, offset: t.end, size: len(*packed)}
	if t.bytes+int64(added.size) <= memoryBytes {
		added.inMemory = slices.Clone(*packed)
	} else if err := t.write(*packed); err != nil {
		return diag.Errorf("keeping rows in a temporary file: %w", err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.blocks = append(t.blocks, added)
	t.rows += int64(b.Rows)
	t.bytes += int64(added.size)
	return nil
}

func (t *Table) write(packed []byte) error {
	if t.file == nil {
		file, err := scratch.File()
		if err != nil {
			return err
		}
		t.file = file
	}
	_, err := t.file.WriteAt(packed, t.end)
	t.end += int64(len(packed))
	return err
}

// Len returns the number of rows so far.
func (t *Table) Len() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.rows
}

// Bytes returns the room that the rows take, in memory and on disk together.
func (t *Table) Bytes() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.bytes
}

// Rows returns the rows stored so far.
func (t *Table) Rows() engine.Stream { return t.Range(0, t.Len()) }

// Range returns the rows in [from, to), counted from 0.
func (t *Table) Range(from, to int64) engine.Stream { return t.Part(from, to, nil) }

// Part is Range without the columns that have no use. With nil uses it has all.
func (t *Table) Part(from, to int64, uses []rel.Use) engine.Stream {
	t.mu.Lock()
	blocks := t.blocks
	t.mu.Unlock()
	blocks = blocks[sort.Search(len(blocks), func(i int) bool { return blocks[i].first+int64(blocks[i].rows) > from }):]
	var spare engine.FreeList[unpacked]
	return engine.Stream{Next: func() (engine.Morsel, error) {
		if len(blocks) == 0 || blocks[0].first >= to || from >= to {
			return nil, io.EOF
		}
		b := blocks[0]
		blocks = blocks[1:]
		return func(emit engine.Emit) error {
			u := spare.Get()
			defer spare.Put(u)
			if err := u.read(t, b, uses); err != nil {
				return err
			}
			return emit(u.batch.Slice(int(max(from-b.first, 0)), int(min(to-b.first, int64(b.rows)))))
		}, nil
	}}
}

type unpacked struct {
	buffer []byte
	batch  engine.Batch
}

func (u *unpacked) read(t *Table, b block, uses []rel.Use) error {
	data := b.inMemory
	if data == nil {
		u.buffer = engine.Resize(u.buffer, b.size)
		if _, err := t.file.ReadAt(u.buffer, b.offset); err != nil {
			return diag.Errorf("reading kept rows: %w", err)
		}
		data = u.buffer
	}
	batch := &u.batch
	batch.Rows = b.rows
	batch.Columns = engine.Resize(batch.Columns, t.width)
	batch.Positions = engine.Resize(batch.Positions, b.rows)
	at, position := startBytes*t.width, engine.Position(0)
	for row := range b.rows {
		distance, width := binary.Varint(data[at:])
		at += width
		position += engine.Position(distance)
		batch.Positions[row] = position
	}
	for i := range batch.Columns {
		start := int(binary.LittleEndian.Uint32(data[startBytes*i:]))
		if start > 0 && (uses == nil || uses[i] != 0) {
			batch.Columns[i] = engine.Vector{Data: data, Cells: engine.Resize(batch.Columns[i].Cells, b.rows)}
			unpack(batch.Columns[i], start)
		} else {
			batch.Columns[i] = engine.Vector{}
		}
	}
	return nil
}

// unpack sets a column's cells to views of those that are packed at column.Data[at:].
func unpack(column engine.Vector, at int) {
	for row := range column.Cells {
		head, width := binary.Uvarint(column.Data[at:])
		cell := engine.Cell(head).Shift(at + width)
		column.Cells[row] = cell
		at += width + cell.Size()
	}
}

// Materialized is all the rows of a plan's node, with the log of making them.
type Materialized struct {
	*Table
	Log *engine.Log
}
