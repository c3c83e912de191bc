package database

import (
	"bytes"
	"math/big"
	"slices"
	"strconv"

	"decant/engine/cells"
	"decant/engine/rel"
)

// parseNumber reads marks between digits only in a column of numbers, whose spelling is known.
func parseNumber(number *cells.Number, text []byte, t rel.Type) bool {
	return number.Parse(text, cells.DecimalMark(t.Spelling)) && (!number.Grouped || t.Kind.IsNumber())
}

func (t *target) appendNumber(out, text []byte, as holds) ([]byte, error) {
	var number cells.Number
	if !parseNumber(&number, text, t.from.Type) {
		if value, ok := cells.ParseBool(text); ok && value {
			return append(out, '1'), nil
		} else if ok {
			return append(out, '0'), nil
		} else if slices.Contains([]string{"NaN", "Infinity", "-Infinity"}, string(text)) && as != holdsBits {
			return append(out, text...), nil // PostgreSQL holds them, and MySQL refuses them
		}
		return nil, errNoNumber
	}
	if number.Padded && !t.keepsZeros {
		return nil, errZerosLost
	}
	start := len(out)
	out = number.AppendPlain(out)
	if number.Scale > t.scale || number.Exponent {
		value, _ := new(big.Rat).SetString(string(out[start:])) // it has been parsed
		if digits, _ := value.FloatPrec(); digits > max(t.scale, 0) || !endsInZeros(value, -t.scale) {
			return nil, errRounded
		} else if as == holdsExact || as == holdsBits {
			out = append(out[:start], value.FloatString(digits)...)
		}
	}
	if as == holdsFloat32 && !floatHolds(out[start:], 32) || as == holdsFloat64 && !floatHolds(out[start:], 64) {
		return nil, errRounded
	}
	return out, nil
}

// endsInZeros serves a negative scale, which rounds to tens or hundreds.
func endsInZeros(value *big.Rat, count int) bool {
	return count <= 0 || value.Sign() == 0 || bytes.HasSuffix([]byte(value.FloatString(0)), bytes.Repeat([]byte("0"), count))
}

// floatHolds reports whether the nearest float gives all the number's digits back.
func floatHolds(plain []byte, bits int) bool {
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

func isInt64(number *cells.Number) bool {
	if number.Scale > 0 || number.Exponent || number.Digits <= rel.NarrowDigits {
		return number.Scale == 0 && !number.Exponent
	}
	_, err := strconv.ParseInt(string(number.AppendPlain(nil)), 10, 64)
	return err == nil
}
