// Package cells reads cells as values, and finds a column's type from its cells.
// It is the one place that knows how people spell numbers and dates.
package cells

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"

	"decant/engine/rel"
)

// Number is a cell taken apart as a number.
type Number struct {
	Negative bool
	Digits   int  // before the point, without leading zeros
	Scale    int  // after the point
	Exponent bool // as in 1e3
	Grouped  bool // it has thousands separators
	Padded   bool // it is spelt like a code: 007, or a telephone number

	low  uint64 // all digits as one whole number, if they are at most rel.NarrowDigits
	text []byte
	mark byte // the decimal mark
}

// Trim returns a cell without the blanks around it.
func Trim(cell []byte) []byte {
	// Most cells start and end in a visible ASCII character.
	if n := len(cell); n > 0 && cell[0]-'!' < 0x5f && cell[n-1]-'!' < 0x5f {
		return cell
	}
	return bytes.TrimSpace(cell)
}

// OwnMark stands for a decimal mark that each cell has to tell.
const OwnMark = '?'

// DecimalMark returns the decimal mark of a spelling.
func DecimalMark(spelling rel.Spelling) byte {
	switch spelling {
	case rel.DecimalComma:
		return ','
	case rel.PointOrComma:
		return OwnMark
	default:
		return '.'
	}
}

// Parse reads trimmed text as a number with the given decimal mark.
func (n *Number) Parse(text []byte, mark byte) bool {
	if mark == OwnMark {
		return n.parseOwn(text)
	}
	*n = Number{text: text, mark: mark}
	at := 0
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		n.Negative = text[0] == '-'
		at = 1
	}
	first := at
	at = n.digits(text, at)
	whole := at - first
	leadingZero := whole > 0 && text[first] == '0'
	if at < len(text) && text[at] != mark && whole > 0 && whole <= 3 && !leadingZero {
		at, whole = n.groups(text, at, whole)
	}
	n.Digits = whole
	n.Padded = leadingZero && whole > 1
	for i := first; n.Digits > 0 && text[i] == '0'; i++ {
		n.Digits--
	}
	if at < len(text) && text[at] == mark {
		end := n.digits(text, at+1)
		n.Scale = end - at - 1
		at = end
		if n.Scale == 0 {
			return false
		}
	}
	if whole+n.Scale == 0 {
		return false
	}
	if at == len(text) {
		const telephoneDigits = 8
		n.Padded = n.Padded || text[0] == '+' && whole >= telephoneDigits && n.Scale == 0 && !n.Grouped
		return true
	}
	if text[at]|0x20 != 'e' {
		return false
	}
	_, err := strconv.ParseInt(string(text[at+1:]), 10, 16)
	n.Exponent = true
	if err != nil {
		return false
	}
	value := n.Float()
	return !math.IsInf(value, 0) && (value != 0 || !bytes.ContainsAny(text[:at], "123456789")) // 1e-400 is not zero
}

// parseOwn reads text with whichever decimal mark fits. It refuses 1.234, which is a different number with each.
func (n *Number) parseOwn(text []byte) bool {
	if !n.Parse(text, ',') {
		return n.Parse(text, '.')
	}
	var point Number
	return !point.Parse(text, '.') || point.Scale == n.Scale
}

func (n *Number) digits(text []byte, at int) int {
	low := n.low
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		low = low*10 + uint64(text[at]-'0')
	}
	n.low = low
	return at
}

var groupMarks = [][]byte{{','}, {'.'}, {' '}, {'\''}, []byte("\u00a0"), []byte("\u202f"), []byte("’")}

// GroupMarks returns the marks that may stand between groups of digits.
func GroupMarks() []string {
	marks := make([]string, len(groupMarks))
	for i, mark := range groupMarks {
		marks[i] = string(mark)
	}
	return marks
}

// groups reads any further groups of three digits, all behind the same mark.
func (n *Number) groups(text []byte, at, whole int) (int, int) {
	for _, mark := range groupMarks {
		for bytes.HasPrefix(text[at:], mark) {
			start := at + len(mark)
			if n.digits(text, start) != start+3 {
				return at, whole // the caller refuses what is left
			}
			at = start + 3
			whole += 3
			n.Grouped = true
		}
		if n.Grouped {
			break
		}
	}
	return at, whole
}

// Fits reports whether an exact type holds the number without rounding.
func (n *Number) Fits(t rel.Type) bool {
	return !n.Exponent && n.Scale <= t.Scale && n.Digits <= t.WholeDigits()
}

// IsLong reports whether the number is whole and has more digits than a float always holds.
func (n *Number) IsLong() bool { return n.Digits > rel.FloatDigits && n.Scale == 0 && !n.Exponent }

// isExactFloat reports whether the nearest float is written with the same digits.
func (n *Number) isExactFloat() bool {
	return string(n.AppendPlain(nil)) == strconv.FormatFloat(n.Float(), 'f', -1, 64)
}

// Narrow returns the number in units of 10^-scale. It must fit a narrow type of that scale.
func (n *Number) Narrow(scale int) int64 {
	units := int64(n.low)
	for range scale - n.Scale {
		units *= 10
	}
	if n.Negative {
		return -units
	}
	return units
}

// Wide returns the number in units of 10^-scale, as 128 bits. It must fit a wide type of that scale.
func (n *Number) Wide(scale int) (low, high uint64) {
	push := func(digit uint64) {
		upper, lower := bits.Mul64(low, 10)
		sum, carry := bits.Add64(lower, digit, 0)
		low, high = sum, high*10+upper+carry
	}
	for _, c := range n.text {
		if c-'0' <= 9 {
			push(uint64(c - '0'))
		}
	}
	for range scale - n.Scale {
		push(0)
	}
	if n.Negative {
		negated, borrow := bits.Sub64(0, low, 0)
		return negated, -high - borrow
	}
	return low, high
}

// Float returns the nearest float.
func (n *Number) Float() float64 {
	var room [40]byte
	value, _ := strconv.ParseFloat(string(n.AppendPlain(room[:0])), 64) // only range errors are left, which give an infinity
	return value
}

// AppendPlain appends the number as JSON spells it, with every digit kept.
func (n *Number) AppendPlain(out []byte) []byte {
	if n.Negative {
		out = append(out, '-')
	}
	leading := true
	for i, c := range n.text {
		switch {
		case c-'0' <= 9:
			leading = leading && c == '0'
			if !leading {
				out = append(out, c)
			}
		case c == n.mark || c|0x20 == 'e':
			if leading {
				out = append(out, '0')
				leading = false
			}
			if c != n.mark {
				return append(out, n.text[i:]...)
			}
			out = append(out, '.')
		}
	}
	if leading {
		out = append(out, '0')
	}
	return out
}

// ParseBool reads trimmed text as true or false, in any letter case.
func ParseBool(text []byte) (value, ok bool) {
	value = bytes.EqualFold(text, []byte("true"))
	return value, value || bytes.EqualFold(text, []byte("false"))
}
