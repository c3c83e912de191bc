package cells

import (
	"encoding/binary"
	"math/bits"

	"decant/engine"
	"decant/engine/rel"
)

const shortBytes = 8

var powersOfTen = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10}

// ReadsShort reports whether Short can read cells of a type.
func ReadsShort(t rel.Type) bool {
	return t.Kind.IsExact() && DecimalMark(t.Spelling) == '.' && t.Scale < len(powersOfTen)
}

// Short reads the commonest kind of number, in units of 10^-scale: at most eight bytes of digits
// and perhaps a point, with no sign or leading zero. It reads them as one 64-bit word, since the loop
// in Number.Parse costs a mispredicted branch at the end of each cell.
// What it does not accept may still be a number.
func Short(data []byte, cell engine.Cell, scale int) (units int64, ok bool) {
	const ones, point = 0x0101010101010101, '.' ^ '0'
	offset, size := cell.Offset(), cell.Size()
	if uint(size-1) >= shortBytes || offset+shortBytes > cap(data) {
		return 0, false
	}
	word := binary.LittleEndian.Uint64(data[offset:offset+shortBytes]) ^ ones*'0'
	// The first byte is 1 to 9, or a zero that stands alone or before the point.
	if byte(word)-1 > 8 && (byte(word) != 0 || size > 1 && byte(word>>8) != point) {
		return 0, false
	}
	word <<= 8 * uint(shortBytes-size) & 63 // the digits end the word, behind zeros
	// One byte that is no digit may be the point, which is then squeezed out.
	if others := ((word + ones*(0x7f-9)) | word) & (ones * 0x80); others != 0 {
		at := uint(bits.TrailingZeros64(others)) & 56
		scale -= shortBytes - 1 - int(at/8)
		if others&(others-1) != 0 || byte(word>>at) != point || at == 56 || scale < 0 {
			return 0, false
		}
		below := uint64(1)<<at - 1
		word = word&^(below<<8|0xff) | word&below<<8
	}
	// Neighbouring digits join into pairs, fours and then the eight.
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return int64(uint32(word*10000+word>>32)) * powersOfTen[scale], true
}
