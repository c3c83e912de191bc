package cast

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
)

var (
	errNotNumber = errors.New("is not a number")
	errNotWhole  = diag.Errorf("is not a whole number, and cast does not round").Hintf("round() it in a derive step first")
	errTooLong   = fmt.Errorf("needs more than the %d digits of an exact number", rel.WideDigits)
	errNoFloat   = diag.Errorf("has more digits than a float holds").Hintf("cast it to decimal or text")
)

// decimal is the number 0.digits × 10^point. digits has no zero at either end.
type decimal struct {
	negative bool
	digits   []byte
	point    int
}

// parseDecimal reads trimmed text. The digits are in the memory of room.
func parseDecimal(room, text []byte, mark byte) (decimal, bool) {
	var number cells.Number
	if !number.Parse(text, mark) {
		return decimal{}, false
	}
	return decimalOf(room, &number), true
}

// decimalOf returns a number whose digits are in the memory of room.
func decimalOf(room []byte, number *cells.Number) decimal {
	spelt := bytes.TrimPrefix(number.AppendPlain(room), []byte("-"))
	exponent := 0
	if number.Exponent {
		at := bytes.IndexAny(spelt, "eE")
		exponent, _ = strconv.Atoi(string(spelt[at+1:])) // Parse has checked it
		spelt = spelt[:at]
	}
	whole := len(spelt)
	if number.Scale > 0 {
		whole -= number.Scale + 1
		spelt = append(spelt[:whole], spelt[whole+1:]...)
	}
	significant := bytes.TrimLeft(spelt, "0")
	if len(significant) == 0 {
		return decimal{}
	}
	leadingZeros := len(spelt) - len(significant)
	return decimal{negative: number.Negative, digits: bytes.TrimRight(significant, "0"), point: whole + exponent - leadingZeros}
}

func (d decimal) isZero() bool { return len(d.digits) == 0 }

func (d decimal) isOne() bool { return !d.negative && d.point == 1 && string(d.digits) == "1" }

// scale returns the fewest digits after the point that hold the number.
func (d decimal) scale() int { return max(len(d.digits)-d.point, 0) }

// digit returns the digit at an index of digits, as if that had zeros on both sides.
func (d decimal) digit(at int) byte {
	if at < 0 || at >= len(d.digits) {
		return '0'
	}
	return d.digits[at]
}

// appendTo appends the number with scale digits after the point, which is at least d.scale().
func (d decimal) appendTo(out []byte, scale int) []byte {
	out = cells.AppendShortest(out, d.negative, d.digits, len(d.digits)-d.point)
	if d.scale() == 0 && scale > 0 {
		out = append(out, '.')
	}
	return cells.AppendZeros(out, scale-d.scale())
}

func (c *Caster) toNumber(room, text []byte) (Value, error) {
	var digits [2 * rel.WideDigits]byte
	number, ok := parseDecimal(digits[:0], text, c.Mark)
	if !ok && c.from.Amounts {
		var amount cells.Number
		if unit, isAmount := amount.ParseAmount(text, c.Mark); isAmount {
			if err := cells.CheckUnit(unit, c.from); err != nil {
				return Value{}, err
			}
			number, ok = decimalOf(digits[:0], &amount), true
		}
	}
	if !ok {
		if _, hasComma := parseDecimal(digits[:0], text, ','); hasComma && c.presumesPoint {
			return Value{}, errNoMark
		}
		truth, isBoolean := cells.ParseBool(text)
		if !isBoolean || c.from.Kind != rel.Boolean {
			return Value{}, errNotNumber
		}
		if truth {
			number = decimal{digits: []byte("1"), point: 1}
		}
	}
	return c.formatNumber(room, number)
}

func (c *Caster) formatNumber(room []byte, number decimal) (Value, error) {
	scale := number.scale()
	switch {
	case c.To == rel.Float:
		return toFloat(room, number)
	case c.To == rel.Integer && scale > 0:
		return Value{}, errNotWhole
	case c.To == rel.Decimal && c.Scale != rel.ShortestScale:
		if scale > c.Scale {
			return Value{}, diag.Errorf("has more than %s, and cast does not round", diag.Count(c.Scale, "decimal")).
				Hintf("round() it in a derive step first")
		}
		scale = c.Scale
	}
	if max(number.point, 1)+scale > rel.WideDigits {
		return Value{}, errTooLong
	}
	return Value{Text: number.appendTo(room, scale), Form: plain}, nil
}

// toFloat takes a number if the nearest float, written with as many digits, is that number again.
func toFloat(room []byte, number decimal) (Value, error) {
	if number.isZero() {
		return Value{Text: append(room, '0'), Form: plain}, nil
	}
	scientific := strconv.AppendInt(append(append(append(room, '.'), number.digits...), 'e'), int64(number.point), 10)
	value, _ := strconv.ParseFloat(string(scientific), 64) // a number out of range fails the comparison below
	var digits [2 * rel.WideDigits]byte
	back, _ := parseDecimal(digits[:0], strconv.AppendFloat(room, value, 'e', len(number.digits)-1, 64), '.')
	if back.point != number.point || !bytes.Equal(back.digits, number.digits) {
		return Value{}, errNoFloat
	}
	if number.negative {
		value = -value
	}
	return Value{Text: cells.AppendFloat(room, value), Form: plain}, nil
}
