package cells

import (
	"time"

	"decant/engine/rel"
)

// Reader reads the cells of one column as numbers, times or booleans. Steps, profiles and outputs all
// read through it, so they agree on what a cell means. Its methods take a cell that has been trimmed.
//
// There are two levels. ParseNumber and ParseTime accept whatever is spelt in the column's way, for an output
// that has room of its own. Number and Time also require that the column's type holds the value, as computing does.
type Reader struct {
	typ  rel.Type
	zone *time.Location
	mark byte
}

// NewReader returns the reader of a type's cells. A time that has an offset is shown on the clocks of zone.
func NewReader(t rel.Type, zone *time.Location) Reader {
	return Reader{typ: t, zone: zone, mark: DecimalMark(t.Spelling)}
}

// ParseNumber reads a number of any size that is spelt in the column's way.
func (r *Reader) ParseNumber(text []byte, into *Number) bool {
	if into.Parse(text, r.mark) {
		return true
	}
	if !r.typ.Amounts {
		return false
	}
	unit, ok := into.ParseAmount(text, r.mark)
	return ok && CheckUnit(unit, r.typ) == nil
}

// Quantity is ParseNumber for an output that would drop leading zeros. It refuses a code such as 007.
func (r *Reader) Quantity(text []byte, into *Number) bool {
	return r.ParseNumber(text, into) && !into.Padded
}

// Number reads a number that the column's type holds. An exact type holds it without rounding, and a float rounds no id.
func (r *Reader) Number(text []byte, into *Number) bool {
	if !r.ParseNumber(text, into) {
		return false
	}
	if r.typ.Kind == rel.Float {
		return !r.typ.Long || !into.IsLong() || into.isExactFloat()
	}
	return into.Fits(r.typ)
}

// ParseTime reads a date, with or without a time of day, that exists in the column's order of day and month.
func (r *Reader) ParseTime(text []byte, into *DateTime) bool {
	return into.Parse(text) && into.Valid(r.typ.Spelling)
}

// Time reads a date or timestamp that the column's type holds: a date has no time of day.
func (r *Reader) Time(text []byte, into *DateTime) bool {
	return r.ParseTime(text, into) && (r.typ.Kind == rel.Timestamp || !into.HasTime)
}

// Wall returns what the clocks of the reader's zone show at a time that it has read, as a time in UTC.
func (r *Reader) Wall(read *DateTime) time.Time { return read.Wall(r.typ.Spelling, r.zone) }

// Instant returns a time that the reader has read, in UTC.
func (r *Reader) Instant(read *DateTime) time.Time { return read.Instant(r.typ.Spelling, r.zone) }

// Duration reads a duration or a time of day.
func (r *Reader) Duration(text []byte) (span time.Duration, ok bool) {
	var read Duration
	ok = read.Parse(text)
	return read.In(r.typ.Spelling), ok
}

// Bool reads true or false, in any letter case.
func (*Reader) Bool(text []byte) (value, ok bool) { return ParseBool(text) }

// Valid reports whether a cell is a value of the column's type. Computing stops at one that is not.
func (r *Reader) Valid(text []byte) bool {
	switch kind := r.typ.Kind; {
	case kind.IsNumber():
		return r.Number(text, new(Number))
	case kind.IsTime():
		return r.Time(text, new(DateTime))
	case kind == rel.Duration:
		return new(Duration).Parse(text)
	case kind == rel.Boolean:
		_, ok := r.Bool(text)
		return ok
	}
	return true
}
