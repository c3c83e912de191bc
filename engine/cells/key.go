package cells

import (
	"bytes"
	"strconv"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"decant/engine/diag"
	"decant/engine/rel"
)

// Keyer gives the keys of one column's cells: two cells count as one if their keys are the same bytes.
// A key is the plain spelling of a value, so most cells are their own. It is not safe for concurrent use.
type Keyer struct {
	rule        rel.KeyRule
	reader, utc Reader
	key, digits []byte
}

// NewKeyer returns the Keyer of a type's cells. A time with no offset is one on the clocks of zone.
func NewKeyer(t rel.Type, rule rel.KeyRule, zone *time.Location) Keyer {
	if !t.Kind.IsTime() && t.Spelling == rel.Unclear || rule == rel.Grouping && GroupsAsRead(t) {
		t = rel.Of(rel.Text)
	}
	return Keyer{rule: rule, reader: NewReader(t, zone), utc: NewReader(t, time.UTC)}
}

// GroupsAsRead reports whether every cell of a type is its own key under rel.Grouping.
func GroupsAsRead(t rel.Type) bool {
	if !t.Kind.IsNumber() {
		return !t.Kind.IsTime() && (t.Kind != rel.Duration || t.Spelling == rel.Unclear)
	}
	return t.Spelling == rel.Unclear || t.Kind == rel.Integer && t.Spelling == rel.Plain && !t.Amounts
}

// MatchAs returns the types by which a join reads two columns as keys. Unless both hold numbers or both times, that is text.
// So it is for two currencies, whose amounts are never one key.
func MatchAs(left, right rel.Column) (leftAs, rightAs rel.Type, err error) {
	a, b := left.Type, right.Type
	numbers := a.Kind.IsNumber() && b.Kind.IsNumber() && (a.Unit == b.Unit || a.Unit == "" || b.Unit == "")
	times := a.Kind.IsTime() && b.Kind.IsTime() || a.Kind == rel.Duration && b.Kind == rel.Duration
	switch {
	case !numbers && !times:
		return rel.Of(rel.Text), rel.Of(rel.Text), nil
	case a.Spelling == rel.Unclear && b.Spelling != rel.Unclear:
		return a, b, Unclear(left)
	case b.Spelling == rel.Unclear && a.Spelling != rel.Unclear:
		return a, b, diag.Errorf("on the other side, %w", Unclear(right))
	}
	return a, b, nil
}

// TwinsHint names the ways out when a column of keys holds both 1.1 and 1.10.
func TwinsHint(column string) string {
	return "add types: {" + column + ": text} to its source if they differ, or cast the column to decimal if they are the same"
}

// Key returns a cell's key, which is valid until the next call. A code such as 007 is text, as is an invalid value.
func (k *Keyer) Key(cell []byte) []byte {
	switch kind := k.reader.typ.Kind; {
	case kind.IsNumber():
		if k.isPlainNumber(cell) {
			return cell
		}
		if k.number(Trim(cell)) {
			return k.key
		}
	case kind.IsTime():
		if isPlainTime(cell) {
			return cell
		}
		if k.time(Trim(cell)) {
			return k.key
		}
	case kind == rel.Duration:
		if span, ok := k.reader.Duration(Trim(cell)); ok {
			k.key = AppendDuration(k.key[:0], span, rel.NoSeconds)
			return k.key
		}
	}
	if k.rule == rel.Loosely {
		k.key = AppendLoose(k.key[:0], cell)
		return k.key
	}
	if k.rule == rel.Grouping || isASCII(cell) {
		return cell
	}
	return norm.NFC.Bytes(cell)
}

func (k *Keyer) number(text []byte) bool {
	var number Number
	if !k.reader.Number(text, &number) || number.Padded {
		return false
	}
	k.key = number.AppendPlain(k.key[:0])
	if k.rule != rel.Grouping {
		k.shorten()
	}
	return true
}

// shorten rewrites the plain number in k.key in its shortest form without an exponent. No digit is lost, as it would be in a float.
func (k *Keyer) shorten() {
	mantissa, negative := bytes.CutPrefix(k.key, []byte("-"))
	exponent := 0
	if at := bytes.IndexAny(mantissa, "eE"); at >= 0 {
		exponent, _ = strconv.Atoi(string(mantissa[at+1:])) // The reader has checked it.
		mantissa = mantissa[:at]
	}
	whole, fraction, _ := bytes.Cut(mantissa, []byte("."))
	k.digits = append(append(k.digits[:0], whole...), fraction...)
	digits := bytes.TrimLeft(k.digits, "0")
	k.key = AppendShortest(k.key[:0], negative && len(digits) > 0, digits, len(fraction)-exponent)
}

// time writes the clock time in the reader's zone, and midnight as its date. Where the clocks show
// that time twice, an instant is written in UTC with a Z, so that it is neither the other one nor a time with no offset.
func (k *Keyer) time(text []byte) bool {
	var read DateTime
	if !k.reader.Time(text, &read) || read.Finer {
		return false
	}
	wall := k.reader.Wall(&read)
	if read.Zoned() {
		if instant := k.utc.Wall(&read); ShowsTwice(instant.In(k.reader.zone)) {
			k.key = instant.AppendFormat(k.key[:0], time.RFC3339Nano)
			return true
		}
	}
	k.key = bytes.TrimSuffix(AppendTimestamp(k.key[:0], wall), midnight)
	return true
}

var midnight = []byte(" 00:00:00")

// ShowsTwice reports whether the clocks of t's zone show its time at another instant too, because they are set back.
func ShowsTwice(t time.Time) bool {
	_, offset := t.Zone()
	for _, near := range [...]time.Duration{-day, day} {
		_, other := t.Add(near).Zone()
		if _, then := t.Add(time.Duration(offset-other) * time.Second).Zone(); other != offset && then == other {
			return true
		}
	}
	return false
}

// isPlainTime reports whether a cell has the shape of a key, which it then is whether or not its date exists.
func isPlainTime(cell []byte) bool {
	const shape = "0000-00-00 00:00:00"
	if len(cell) != len(time.DateOnly) && len(cell) != len(shape) {
		return false
	}
	for i, c := range cell {
		if c != shape[i] && (shape[i] != '0' || c-'0' > 9) {
			return false
		}
	}
	return !bytes.HasSuffix(cell, midnight)
}

// isPlainNumber reports whether a cell is digits, perhaps around a point, that are their own key as a number and as text.
func (k *Keyer) isPlainNumber(cell []byte) bool {
	for i, c := range cell {
		if c-'0' > 9 && (c != '.' || i == 0 || k.reader.mark != '.' || k.rule != rel.Grouping && cell[len(cell)-1] == '0') {
			return false
		}
	}
	return true
}

func isASCII(cell []byte) bool {
	for _, c := range cell {
		if c >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
