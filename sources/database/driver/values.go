package driver

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"
	"time"

	"decant/engine/rel"
)

// BinaryType returns the type of a binary column, whose cells are written \x00ff.
func BinaryType() rel.Type { return rel.Type{Kind: rel.Text, Spelling: rel.Hex} }

// AppendHex appends bytes as the cell of a binary column.
func AppendHex(out, data []byte) []byte { return hex.AppendEncode(append(out, `\x`...), data) }

// DecimalType returns the type of a column with so many digits, of which scale follow the point.
func DecimalType(digits, scale int) rel.Type {
	t := rel.Exact(min(scale, rel.WideDigits-1))
	t.Wide = digits >= rel.NarrowDigits
	t.HasInvalid = digits > rel.WideDigits || scale >= rel.WideDigits
	return t
}

// FloatDigits is how many digits a 64-bit float always holds.
const FloatDigits = 15

// AppendFloat formats a float in its shortest form, with an exponent where MySQL has one.
func AppendFloat(out []byte, value float64, bits int) []byte {
	if size := math.Abs(value); size == 0 || size >= 1e-15 && size < 1e15 {
		return strconv.AppendFloat(out, value, 'f', -1, bits)
	}
	return append(out, bytes.Replace(strconv.AppendFloat(nil, value, 'e', -1, bits), []byte("e+"), []byte("e"), 1)...)
}

// FitsFloat reports whether the nearest float gives back all the digits of a number that has no group marks.
func FitsFloat(plain []byte, bits int) bool {
	value, err := strconv.ParseFloat(string(plain), bits)
	digits := significantDigits(plain)
	if err != nil || len(digits) == 0 {
		return err == nil
	}
	return bytes.Equal(digits, significantDigits(strconv.AppendFloat(nil, value, 'e', len(digits)-1, bits))) ||
		bytes.Equal(digits, significantDigits(strconv.AppendFloat(nil, value, 'e', -1, bits)))
}

func significantDigits(plain []byte) []byte {
	if exponent := bytes.IndexAny(plain, "eE"); exponent >= 0 {
		plain = plain[:exponent]
	}
	return bytes.Trim(bytes.Replace(plain, []byte("."), nil, 1), "-0")
}

// CurrentOffset returns a zone that always has the offset that another has now.
func CurrentOffset(zone *time.Location) *time.Location {
	_, seconds := time.Now().In(zone).Zone()
	return time.FixedZone("", seconds)
}
