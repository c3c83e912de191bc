package records

import (
	"encoding/binary"
	"runtime"
	"slices"

	"decant/engine"
)

// A record is the sizes of its key and its payload, and then those. The payload is a row's position, if that
// is kept, and some of its cells, packed. A block is whole records, one after another.

const headerBytes = 2 * binary.MaxVarintLen64

// open returns where the key of the record at block[at:] starts, where its payload does, and where that ends.
func open(block []byte, at int) (key, payload, end int) {
	keySize, payloadSize := int(block[at]), int(block[at+1])
	if keySize|payloadSize < 0x80 {
		return at + 2, at + 2 + keySize, at + 2 + keySize + payloadSize
	}
	return openLong(block, at)
}

func openLong(block []byte, at int) (key, payload, end int) {
	keySize, width := binary.Uvarint(block[at:])
	payloadSize, more := binary.Uvarint(block[at+width:])
	key = at + width + more
	return key, key + int(keySize), key + int(keySize+payloadSize)
}

// Layout says what a payload holds of a batch.
type Layout struct {
	// Columns lists the batch's columns. They come back in the same places, in a batch of Width.
	Columns   []int
	Width     int
	Positions bool
}

// Packer makes blocks. It keeps its memory from one to the next.
type Packer struct {
	columns []engine.Vector
	block   []byte
}

// Pack returns the block of some rows of a batch, or with nil of all. It has to be added to a table or sorter before the next call.
func (p *Packer) Pack(layout Layout, b *engine.Batch, keys *Keys, rows []int32) []byte {
	p.columns = p.columns[:0]
	for _, column := range layout.Columns {
		p.columns = append(p.columns, b.Columns[column])
	}
	count := len(rows)
	if rows == nil {
		count = b.Rows
	}
	out, at := p.block[:cap(p.block)], 0
	for i := range count {
		row := i
		if rows != nil {
			row = int(rows[i])
		}
		key, size := keys.At(row), engine.PackedSize(p.columns, row)
		if layout.Positions {
			size += word
		}
		if end := at + headerBytes + len(key) + size + engine.Slack; end > len(out) {
			out = append(out[:at], make([]byte, end)...)
		}
		if len(key)|size < 0x80 {
			out[at], out[at+1] = byte(len(key)), byte(size)
			at += 2
		} else {
			at += binary.PutUvarint(out[at:], uint64(len(key)))
			at += binary.PutUvarint(out[at:], uint64(size))
		}
		at = engine.CopyCell(out, at, key, engine.NewCell(0, len(key), engine.Bare))
		if layout.Positions {
			binary.LittleEndian.PutUint64(out[at:], uint64(b.Position(row)))
			at += word
		}
		at = engine.PackRow(out, at, p.columns, row)
	}
	p.block = out
	if at >= largeBlock { // this is what takes fresh memory, so it is better done here than where blocks are added in turn
		return slices.Clone(out[:at])
	}
	return out[:at]
}

// ref is where a record is: the number of its block, and its offset there.
type ref uint64

// none is the ref of no record. It stands for a row of nulls.
const none = ^ref(0)

// heap holds blocks.
type heap [][]byte

func (h heap) at(r ref) (block []byte, at int) { return h[r>>32], int(uint32(r)) }

func (h heap) key(r ref) []byte {
	block, at := h.at(r)
	key, payload, _ := open(block, at)
	return block[key:payload]
}

// largeBlock is the size from which a heap takes a block as it is. It copies smaller ones into pages.
const largeBlock = 32 << 10

// add returns where a block's first record is, and the bytes that it took.
func (h *heap) add(block []byte) (first ref, taken int) {
	last := len(*h) - 1
	if last >= 0 && len((*h)[last])+len(block) <= cap((*h)[last]) {
		first = ref(last)<<32 | ref(len((*h)[last]))
		(*h)[last] = append((*h)[last], block...)
		return first, 0
	}
	if len(block) < largeBlock { // the first pages are small, as there may be thousands of heaps
		block = append(make([]byte, 0, max(len(block), 256<<min(len(*h), 10))), block...)
	}
	*h = append(*h, block)
	return ref(last+1) << 32, cap(block)
}

// fetch reads some records' first bytes. No step waits for another, so the processor fetches many from memory at once.
func (h heap) fetch(refs []ref) {
	const cacheLine = 64
	var sum byte
	for _, r := range refs {
		if r != none {
			block, at := h.at(r)
			sum += block[at] + block[min(at+cacheLine-1, len(block)-1)]
		}
	}
	runtime.KeepAlive(sum)
}

// Unpacker makes batches of records. It keeps its memory from one to the next.
type Unpacker struct {
	batch   engine.Batch
	columns []engine.Vector
	refs    []ref
	data    []byte
	starts  []int // of each row's payload in the data, or -1 for a row of nulls
}

// batchBytes is about the size of a batch of records, and batchCells the most cells in it.
const batchBytes, batchCells = 512 << 10, 64 << 10

// BatchRows returns the most rows for a batch of some width.
func BatchRows(width int) int { return max(1, min(4096, batchCells/(width+1))) }

// gather returns the batch of the first of some records, as many as fit.
func (u *Unpacker) gather(h heap, layout Layout, refs []ref) *engine.Batch {
	u.data, u.starts = u.data[:0], u.starts[:0]
	for i, r := range refs {
		if len(u.data) > batchBytes {
			break
		}
		if i%together == 0 {
			h.fetch(refs[i:min(i+together, len(refs))])
		}
		if r == none {
			u.starts = append(u.starts, -1)
			continue
		}
		block, at := h.at(r)
		_, payload, end := open(block, at)
		u.starts = append(u.starts, len(u.data))
		u.data = append(u.data, block[payload:end]...)
	}
	return u.unpack(u.data, layout)
}

// whole returns the batch of all records of a block, whose cells stay there.
func (u *Unpacker) whole(block []byte, layout Layout) *engine.Batch {
	u.starts = u.starts[:0]
	for at := 0; at < len(block); {
		_, payload, end := open(block, at)
		u.starts, at = append(u.starts, payload), end
	}
	return u.unpack(block, layout)
}

func (u *Unpacker) unpack(data []byte, layout Layout) *engine.Batch {
	b := &u.batch
	b.Rows, b.Columns = len(u.starts), engine.Resize(b.Columns, layout.Width)
	u.columns = engine.Resize(u.columns, len(layout.Columns))
	for i, column := range layout.Columns {
		u.columns[i] = engine.Vector{Data: data, Cells: engine.Resize(u.columns[i].Cells, b.Rows)}
		b.Columns[column] = u.columns[i]
	}
	if layout.Positions {
		b.Positions = engine.Resize(b.Positions, b.Rows)
		clear(b.Positions)
	}
	for row, at := range u.starts {
		if at < 0 {
			for _, column := range u.columns {
				column.Cells[row] = 0
			}
			continue
		}
		if layout.Positions {
			b.Positions[row] = engine.Position(binary.LittleEndian.Uint64(data[at:]))
			at += word
		}
		engine.UnpackRow(data, at, u.columns, row)
	}
	return b
}
