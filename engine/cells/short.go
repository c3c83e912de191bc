package cells

import (
	"encoding/binary"
	"math/bits"

	"decant/engine"
	"decant/engine/rel"
)

// wordBytes is how many bytes are read as one number, and shortBytes how many Short reads, of which no whole number is long.
const wordBytes, shortBytes = 8, rel.FloatDigits

var powersOfTen = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10}

// ReadsShort reports whether Short can read cells of a type.
func ReadsShort(t rel.Type) bool {
	return t.Kind.IsExact() && DecimalMark(t.Spelling) == '.' && t.Scale+wordBytes <= rel.NarrowDigits
}

const ones, point = 0x0101010101010101, '.' ^ '0'

// Short reads the commonest kind of number, in units of 10^-scale: perhaps a minus, and at most 15 bytes of digits
// and perhaps a point, with no leading zero. It reads them as 64-bit words, since the loop
// in Number.Parse costs a mispredicted branch at the end of each cell.
// What it does not accept may still be a number.
func Short(data []byte, cell engine.Cell, scale int) (units int64, ok bool) {
	offset, size := cell.Offset(), cell.Size()
	if size == 0 || offset+1+2*wordBytes > cap(data) {
		return 0, false
	}
	text := (*[1 + 2*wordBytes]byte)(data[offset : offset+1+2*wordBytes])
	word, minus := binary.LittleEndian.Uint64(text[:])^ones*'0', 0
	// The first digit is 1 to 9, or a zero that stands alone or before the point.
	if byte(word)-1 > 8 {
		if text[0] == '-' {
			word, minus, size = binary.LittleEndian.Uint64(text[1:])^ones*'0', 1, size-1
		}
		if size == 0 || byte(word)-1 > 8 && (byte(word) != 0 || size > 1 && byte(word>>8) != point) {
			return 0, false
		}
	}
	// The digits end the low word, behind zeros, and any more end the high one.
	low, high := word<<(8*uint(-size)&63), uint64(0)
	if size <= wordBytes && nonDigits(low)|uint64(minus) == 0 {
		return eightDigits(low) * powersOfTen[scale], true
	}
	if size > shortBytes {
		return 0, false
	}
	if size > wordBytes {
		low, high = binary.LittleEndian.Uint64(text[minus+size-wordBytes:])^ones*'0', low
	}
	// One byte that is no digit may be the point, which is then squeezed out.
	decimals, digits := 0, size
	if others := nonDigits(low); others != 0 {
		at := uint(bits.TrailingZeros64(others)) & 56
		if others&(others-1) != 0 || byte(low>>at) != point || at == 56 {
			return 0, false
		}
		decimals, digits = wordBytes-1-int(at/8), size-1
		below := uint64(1)<<at - 1
		low, high = low&^(below<<8|0xff)|low&below<<8|high>>56, high<<8
	}
	if nonDigits(low)|nonDigits(high) != 0 || decimals > scale || digits-decimals+scale > rel.NarrowDigits {
		return 0, false
	}
	units = eightDigits(low)
	if high != 0 {
		units += eightDigits(high) * 1e8
	}
	return units * powersOfTen[scale-decimals] * int64(1-2*minus), true
}

// nonDigits sets the high bit of each byte that is above 9.
func nonDigits(word uint64) uint64 { return ((word + ones*(0x7f-9)) | word) & (ones * 0x80) }

// eightDigits joins neighbouring digits into pairs, fours and then the eight.
func eightDigits(word uint64) int64 {
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return int64(uint32(word*10000 + word>>32))
}
