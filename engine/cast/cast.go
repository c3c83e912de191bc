// Package cast rewrites cells as values of another type, and refuses one that would have to be rounded.
package cast

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
)

// Caster converts the cells of one column. It is safe for use from many goroutines.
type Caster struct {
	rel.Conversion
	from rel.Type
	zone *time.Location
	// presumesPoint says that neither the recipe nor the column's type tells the decimal mark.
	presumesPoint bool
	layouts       []string     // the formats that a date may be read in
	shape         *cells.Shape // of the format, if it has one
}

// Value is a converted cell.
type Value struct {
	Text []byte
	Form engine.Form
	// Cut says that a time was finer than its type: a date lost its time of day, or a timestamp its nanoseconds.
	Cut bool
}

// The hints for ErrAmbiguous, which every backend gives.
const (
	OrderHint = "give a format that tells the order of day, month and year, such as %d/%m/%Y"
	MarkHint  = `say which the decimal mark is, with decimal: "," or decimal: "."`
)

// The errors of Cast complete a sentence about the cell.
var (
	// ErrAmbiguous is for a cell that casts doubt on how its whole column is read, so it must not be blanked or rejected.
	ErrAmbiguous = errors.New("cannot be read with certainty")

	errNoOrder     = diag.Errorf("%w", ErrAmbiguous).Hintf("%s", OrderHint)
	errNoMark      = diag.Errorf("%w", ErrAmbiguous).Hintf("%s", MarkHint)
	errNotBoolean  = errors.New("is not true or false")
	errNotDuration = errors.New("is not a time such as 9:05 AM or 36:30:00")
	errNotJSON     = errors.New("is not JSON")
)

// New returns the caster of a column, or a usage error if the conversion does not suit it.
func New(column rel.Column, conversion rel.Conversion, zone *time.Location) (*Caster, error) {
	c := &Caster{Conversion: conversion, from: column.Type, zone: zone}
	if err := c.checkFormat(); err != nil {
		return nil, err
	}
	readsDates := c.To.IsTime() == (c.Format == "")
	readsNumbers := !readsDates && (c.To.IsNumber() || c.countsFromEpoch())
	needsSpelling := readsDates && c.from.Kind.IsTime() || readsNumbers && c.from.Kind.IsNumber() && c.Mark == 0
	needsSpelling = needsSpelling || c.To == rel.Duration && c.from.Kind == rel.Duration
	if needsSpelling && c.from.Spelling == rel.Unclear {
		return nil, cells.Unclear(column)
	}
	if c.Mark == 0 {
		c.Mark = cells.DecimalMark(c.from.Spelling)
		c.presumesPoint = !c.from.Kind.IsNumber() || c.from.Spelling == rel.PointOrComma
	}
	return c, nil
}

// Cast converts a cell that is not null. The value's text is in the memory of room, or of cell.
func (c *Caster) Cast(room, cell []byte, form engine.Form) (Value, error) {
	text := cells.Trim(cell)
	switch {
	case c.To == rel.Text && c.Format == "":
		return Value{Text: cell, Form: engine.Quoted}, nil
	case c.To == rel.JSON && c.from.Kind == rel.JSON && form == engine.Quoted:
		return Value{Text: cell, Form: form}, nil
	case len(text) == 0: // as in computing, empty text has no value
		return Value{}, nil
	case c.To == rel.Duration:
		return c.toDuration(room, text)
	case c.To.IsTime():
		return c.toTime(room, text)
	case c.Format != "":
		return c.fromTime(room, text)
	case c.To == rel.Boolean:
		return c.toBoolean(room, text)
	case c.To == rel.JSON:
		return toJSON(room, text)
	}
	return c.toNumber(room, text)
}

func (c *Caster) toDuration(room, text []byte) (Value, error) {
	reader := cells.NewReader(c.from, nil)
	span, ok := reader.Duration(text)
	if !ok {
		return Value{}, errNotDuration
	}
	return Value{Text: cells.AppendDuration(room, span, c.from.Spelling), Form: plain}, nil
}

var booleanWords = map[bool][]string{
	true:  {"true", "t", "yes", "y", "on", "是", "真"},
	false: {"false", "f", "no", "n", "off", "否", "假"},
}

// BooleanWords returns the words that are cast to a truth value, in any letter case.
func BooleanWords(value bool) []string { return slices.Clone(booleanWords[value]) }

func (c *Caster) toBoolean(room, text []byte) (Value, error) {
	if number, ok := parseDecimal(room, text, c.Mark); ok && (number.isZero() || number.isOne()) {
		return Value{Text: strconv.AppendBool(room, !number.isZero()), Form: plain}, nil
	}
	for value, words := range booleanWords {
		if slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, string(text)) }) {
			return Value{Text: strconv.AppendBool(room, value), Form: plain}, nil
		}
	}
	return Value{}, errNotBoolean
}

// plain is the form of a number, a boolean or a date in its plain spelling.
const plain = engine.Bare | engine.Simple

func toJSON(room, text []byte) (Value, error) {
	compact := bytes.NewBuffer(room)
	if json.Compact(compact, text) != nil {
		return Value{}, errNotJSON
	}
	switch text[0] {
	case 'n':
		return Value{}, nil
	case '"':
		var content string
		err := json.Unmarshal(text, &content)
		return Value{Text: append(room, content...), Form: engine.Quoted}, err
	}
	return Value{Text: compact.Bytes(), Form: engine.Literal}, nil
}

// InvalidValue completes an error of Cast with the cell and its column. The caller adds the place.
func InvalidValue(column string, cell []byte, err error) *diag.Error {
	return diag.Errorf("%s in column %s %w", diag.Quote(cell), diag.Quote(column), err)
}
