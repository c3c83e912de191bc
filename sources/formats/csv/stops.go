package csv

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// stopList says where the bytes are at which a cell may end: the delimiters, quotes and line breaks of a text.
type stopList struct {
	// offsets starts with one stop that lies just before the text, so that every cell follows a stop.
	offsets []uint32
	// signs holds the indexes of the offsets that are no delimiter. A row with no quote has one, at its end.
	signs []uint32
}

// chunkBytes is how many bytes are searched at once.
const chunkBytes = 64

// kernel adds the stops of a text from an offset on. Both lists have room for a chunk more than there are bytes.
type kernel func(s *stopList, text []byte, from int, delimiter byte)

// find lists the stops of a text.
func (s *stopList) find(text []byte, delimiter byte, add kernel) {
	const windowBytes = 64 * chunkBytes
	s.offsets, s.signs = append(s.offsets[:0], math.MaxUint32), s.signs[:0]
	for from := 0; from < len(text); from += windowBytes {
		s.offsets, s.signs = slices.Grow(s.offsets, windowBytes+chunkBytes), slices.Grow(s.signs, windowBytes+chunkBytes)
		add(s, text[:min(from+windowBytes, len(text))], from, delimiter)
	}
}

// addByWords is the kernel for any processor.
func addByWords(s *stopList, text []byte, from int, delimiter byte) {
	offsets := s.offsets
	for ; from < len(text); from += chunkBytes {
		chunk := text[from:]
		if len(chunk) < chunkBytes {
			var padded [chunkBytes]byte // no delimiter is NUL
			copy(padded[:], chunk)
			chunk = padded[:]
		}
		stops, signs := masks((*[chunkBytes]byte)(chunk), delimiter)
		for ; signs != 0; signs &= signs - 1 {
			s.signs = append(s.signs, uint32(len(offsets)+bits.OnesCount64(stops&(signs-1)&^signs)))
		}
		for ; stops != 0; stops &= stops - 1 {
			offsets = append(offsets, uint32(from+bits.TrailingZeros64(stops)))
		}
	}
	s.offsets = offsets
}

// masks returns a bit for each byte that is a stop, and for each that is a quote or a line break.
func masks(chunk *[chunkBytes]byte, delimiter byte) (stops, signs uint64) {
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	const gather = 0x0002040810204081 // moves the eight high bits into the top byte
	delimiters := ones * uint64(delimiter)
	for i := 0; i < chunkBytes; i += 8 {
		word := binary.LittleEndian.Uint64(chunk[i:])
		ascii := word & lows
		// Adding 0x7f carries into a byte's high bit unless the byte is zero.
		others := ((ascii ^ ones*'"') + lows) & ((ascii ^ ones*'\n') + lows) & ((ascii ^ ones*'\r') + lows)
		signs |= (^(others | word | lows) * gather) >> 56 << i
		stops |= (^(((ascii ^ delimiters) + lows) | word | lows) * gather) >> 56 << i
	}
	return stops | signs, signs
}

// fastestKernel is the best that this processor runs.
var fastestKernel kernel = addByWords
