package database

import (
	"bytes"
	"math/big"
	"slices"
	"strconv"

	"decant/engine/cells"
	"decant/engine/rel"
	"decant/sources/database/driver"
)

// parseNumber accepts group marks only in a column of numbers, whose spelling is known.
func (t *target) parseNumber(text []byte, into *cells.Number) bool {
	return t.reader.ParseNumber(text, into) && (!into.Grouped || t.from.Kind.IsNumber())
}

// appendWord appends the number that a word stands for: a boolean, NaN or an infinity.
func (t *target) appendWord(out, text []byte, as driver.Class) ([]byte, error) {
	value, isBoolean := t.reader.Bool(text)
	switch {
	case isBoolean && value:
		return append(out, '1'), nil
	case isBoolean:
		return append(out, '0'), nil
	case as != driver.ClassBits && slices.Contains([]string{"NaN", "Infinity", "-Infinity"}, string(text)):
		return append(out, text...), nil // PostgreSQL holds them, and MySQL refuses them
	}
	return nil, errNoNumber
}

func (t *target) appendNumber(out, text []byte, as driver.Class) ([]byte, error) {
	var number cells.Number
	if !t.parseNumber(text, &number) {
		return t.appendWord(out, text, as)
	}
	if number.Padded && !t.KeepsZeros {
		return nil, errZerosLost
	}
	start := len(out)
	out = number.AppendPlain(out)
	if number.Scale > t.Scale || number.Exponent {
		value, _ := new(big.Rat).SetString(string(out[start:])) // it has been parsed
		digits, _ := value.FloatPrec()
		if digits > max(t.Scale, 0) || !endsInZeros(value, -t.Scale) {
			return nil, driver.ErrRounded
		}
		if as == driver.ClassExact || as == driver.ClassBits {
			out = append(out[:start], value.FloatString(digits)...)
		}
	}
	if as == driver.ClassFloat32 && !driver.FitsFloat(out[start:], 32) || as == driver.ClassFloat64 && !driver.FitsFloat(out[start:], 64) {
		return nil, driver.ErrRounded
	}
	return out, nil
}

// endsInZeros reports whether a column of negative scale, which rounds to tens or hundreds, holds a value.
func endsInZeros(value *big.Rat, count int) bool {
	return count <= 0 || value.Sign() == 0 || bytes.HasSuffix([]byte(value.FloatString(0)), bytes.Repeat([]byte("0"), count))
}

func isInt64(number *cells.Number) bool {
	if number.Scale > 0 || number.Exponent || number.Digits <= rel.NarrowDigits {
		return number.Scale == 0 && !number.Exponent
	}
	_, err := strconv.ParseInt(string(number.AppendPlain(nil)), 10, 64)
	return err == nil
}
