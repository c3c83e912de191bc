package records

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"

	"decant/engine"
	"decant/engine/cells"
)

// Part is one column of a key: its Values, or if there are none its Text.
type Part struct {
	Text                   engine.Vector
	Values                 []cells.Value
	Descending, NullsFirst bool
}

// IsNull reports whether a row has no value or no text. A part that has no column has no null.
func (p *Part) IsNull(row int) bool {
	if p.Values != nil {
		return p.Values[row].IsNull()
	}
	return p.Text.Cells != nil && p.Text.Cells[row].IsNull()
}

// Keys holds a key for each row of a batch. Keys compare as bytes in the order of their rows, are the same
// if all their parts are, and none is the start of another.
//
// Text has 2 added to each byte, for which UTF-8 leaves room, and ends in a 1. A value is a byte that tells its sign and
// size, and then its bytes from the highest. A descending part is inverted. Null is one byte, below or above all of those.
type Keys struct {
	data   []byte
	ends   []int
	hashes []uint32
}

const (
	nullFirst, nullLast = 0, 0xff
	textShift, textEnd  = 2, 1
	zeroTag             = 0x80
	word                = 8
	everyByte           = 0x0101010101010101
)

// Encode sets the keys of some rows.
func (k *Keys) Encode(parts []Part, rows int) {
	size := engine.Slack
	for i := range parts {
		if parts[i].Values != nil {
			size += rows * (1 + 2*word)
			continue
		}
		for _, cell := range parts[i].Text.Cells[:rows] {
			size += cell.Size() + 1
		}
	}
	out, ends, at := engine.Resize(k.data, size), engine.Resize(k.ends, rows+1), 0
	ends[0] = 0
	for row := range rows {
		for i := range parts {
			part := &parts[i]
			var invert uint64
			if part.Descending {
				invert = ^invert
			}
			switch {
			case part.Values != nil && !part.Values[row].IsNull():
				at = putValue(out, at, part.Values[row], invert)
			case part.Values == nil && !part.Text.Cells[row].IsNull():
				text := part.Text.Cells[row].In(part.Text.Data)
				i := 0
				// Whole words are cheaper than bytes. What they write past the text's end is overwritten.
				for ; i < len(text) && i+word <= cap(text); i += word {
					binary.LittleEndian.PutUint64(out[at+i:], (binary.LittleEndian.Uint64(text[i:i+word])+textShift*everyByte)^invert)
				}
				for ; i < len(text); i++ {
					out[at+i] = (text[i] + textShift) ^ byte(invert)
				}
				at += len(text) + 1
				out[at-1] = textEnd ^ byte(invert)
			case part.NullsFirst:
				out[at] = nullFirst
				at++
			default:
				out[at] = nullLast
				at++
			}
		}
		ends[row+1] = at
	}
	k.data, k.ends = out, ends
}

func putValue(out []byte, at int, v cells.Value, invert uint64) int {
	sign := uint64(v.High >> 63)
	lowBytes, highBytes := (bits.Len64(v.Low^sign)+7)/8, 0
	if uint64(v.High) != sign {
		lowBytes, highBytes = word, (bits.Len64(uint64(v.High)^sign)+7)/8
		binary.BigEndian.PutUint64(out[at+1:], uint64(v.High)<<(64-8*highBytes)^invert)
	}
	out[at] = byte(zeroTag+lowBytes+highBytes) ^ byte(sign^invert)
	at += 1 + highBytes
	binary.BigEndian.PutUint64(out[at:], v.Low<<(64-8*lowBytes)^invert)
	return at + lowBytes
}

// CutValue returns the value that a key starts with, which is ascending and not null, and the rest of the key.
func CutValue(key []byte) (v cells.Value, rest []byte) {
	if key[0] < zeroTag {
		v = cells.Int(-1)
	}
	end := 1 + int(key[0]^byte(v.High)) - zeroTag
	for _, b := range key[1:end] {
		v = cells.Value{Low: v.Low<<8 | uint64(b), High: v.High<<8 | int64(v.Low>>56)}
	}
	return v, key[end:]
}

// CutText appends the text that a key starts with, which is ascending and not null, and returns the rest of the key.
func CutText(out, key []byte) (text, rest []byte) {
	end := bytes.IndexByte(key, textEnd)
	for _, b := range key[:end] {
		out = append(out, b-textShift)
	}
	return out, key[end+1:]
}

// Len returns the number of keys.
func (k *Keys) Len() int { return len(k.ends) - 1 }

// Truncate keeps the keys of the first rows.
func (k *Keys) Truncate(rows int) { k.ends = k.ends[:rows+1] }

// At returns one row's key.
func (k *Keys) At(row int) []byte { return k.data[k.ends[row]:k.ends[row+1]] }

// areEmpty reports whether the keys have no part.
func (k *Keys) areEmpty() bool { return k.ends[k.Len()] == 0 }

// Prefix returns a key's first bytes as a number that orders as they do.
func Prefix(key []byte) uint64 {
	if cap(key) >= word {
		return binary.BigEndian.Uint64(key[:word]) &^ (^uint64(0) >> (8 * uint(len(key))))
	}
	var padded [word]byte
	copy(padded[:], key)
	return binary.BigEndian.Uint64(padded[:])
}

// seed differs from run to run, so that no input can be made to collide. No result depends on it.
var seed = maphash.MakeSeed()

// Hash readies the keys for a Table.
func (k *Keys) Hash() {
	k.hashes = engine.Resize(k.hashes, k.Len())
	if k.areEmpty() {
		clear(k.hashes)
		return
	}
	for row := range k.hashes {
		k.hashes[row] = uint32(maphash.Bytes(seed, k.At(row)))
	}
}

// Partitions is the number of parts into which keys fall by their hash.
const Partitions = 1 << 14

// Partition returns the part that a hashed key falls into.
func (k *Keys) Partition(row int) int { return int(k.hashes[row] % Partitions) }
