package csv

import (
	"encoding/binary"
	"unsafe"

	"decant/engine"
)

// moveBytes is how many bytes of a cell are copied at once, however short it is.
const moveBytes = engine.Slack

// maxPlainBytes is the size from which on a call to copy is faster than moves of a fixed size.
const maxPlainBytes = 256

// source is a column as copyPlain reads it.
type source struct {
	cells []engine.Cell
	data  unsafe.Pointer
	// limit is the last offset at which a cell may end, so that no move reads past the data's memory.
	limit int
	// least is how many bytes are copied of every cell. If sizes lie around moveBytes, a second move is cheaper than a branch.
	least int
	// after is the delimiter or the line's end, of which the first afterBytes count.
	after      [2]byte
	afterBytes int
}

// cursor is the next cell to be written, and its place in the output.
type cursor struct{ row, column, at int }

// copyPlain writes the cells that are null, or short and in no need of quotes, and stops at any other.
// It calls no function, which keeps its loop in registers. With trustSimple, simple cells are not searched.
func copyPlain(out []byte, columns []source, rows int, from cursor, delimiter byte, trustSimple bool) cursor {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	row, i, at := from.row, from.column, from.at
	base, last := unsafe.Pointer(unsafe.SliceData(out)), len(out)-maxPlainBytes-moveBytes
	var trusted engine.Cell
	if trustSimple {
		trusted = engine.Cell(engine.Simple)
	}
	for ; row < rows; row, i = row+1, 0 {
		for ; i < len(columns); i++ {
			column := &columns[i]
			cell := column.cells[row]
			size := cell.Size()
			reach := max(size, column.least)
			if size > maxPlainBytes || cell.Offset()+reach > column.limit || at > last {
				return cursor{row, i, at}
			}
			text, to := unsafe.Add(column.data, cell.Offset()), unsafe.Add(base, at)
			move(to, text)
			for done := moveBytes; done < reach; done += moveBytes {
				move(unsafe.Add(to, done), unsafe.Add(text, done))
			}
			// This is one test, so that nulls and simple cells take the same branch.
			if min(cell&trusted^engine.Cell(engine.Simple), cell&engine.Cell(engine.Simple-1)) != 0 {
				if size == 0 {
					return cursor{row, i, at}
				}
				for done := 0; done < size; done += 8 {
					word := wordAt(unsafe.Add(text, done))
					// The lowest byte that is a quote, the delimiter or no higher than a carriage return gets its high bit set.
					stops := (((word ^ ones*'"') - ones) | ((word ^ ones*uint64(delimiter)) - ones) | (word - ones*('\r'+1))) &^ word & highs
					if stops<<(8*uint(max(done+8-size, 0))&63) != 0 {
						return cursor{row, i, at}
					}
				}
			}
			*(*[2]byte)(unsafe.Add(to, size)) = column.after
			at += size + column.afterBytes
		}
	}
	return cursor{row, 0, at}
}

func move(to, from unsafe.Pointer) { *(*[moveBytes]byte)(to) = *(*[moveBytes]byte)(from) }

func wordAt(text unsafe.Pointer) uint64 { return binary.LittleEndian.Uint64((*[8]byte)(text)[:]) }
