package rel

import (
	"slices"
	"strings"
)

// OnError says what becomes of a cell that cannot be converted.
type OnError string

// The choices.
const (
	Fail   OnError = "fail"   // the run stops
	Blank  OnError = "blank"  // the cell is null
	Reject OnError = "reject" // its row is left out
)

// The formats of a Conversion that make numbers of times. The epochs count from 1970, and Excel counts days from 1900.
const (
	EpochSeconds      = "epoch_seconds"
	EpochMilliseconds = "epoch_milliseconds"
	ExcelSerial       = "excel_serial"
)

// Conversion says how cells are rewritten as values of another kind, in their plain spelling. None is rounded.
type Conversion struct {
	To Kind
	// Format, in the manner of strftime or one of those above, reads dates if To is a time, and otherwise writes them.
	Format string
	// Language is the code of the language that months and weekdays are named in, or empty for English.
	Language string
	// Scale is the number of digits after a decimal's point. With ShortestScale, each has as few as it needs.
	Scale int
	// Mark is the decimal mark of the cells, or 0 for that of their column's type.
	Mark byte
}

// ShortestScale is the Scale of a Conversion that sets none.
const ShortestScale = -1

// Cast converts some columns, and passes the others on.
type Cast struct {
	Unary
	Conversion
	Converted []int
	OnError   OnError
	Columns   Schema
}

// NewCast returns the cast of some columns. Exact numbers get types that hold whatever the input's types allow.
func NewCast(input Node, columns []int, conversion Conversion, onError OnError) *Cast {
	c := &Cast{Unary: Over(input), Conversion: conversion, Converted: columns, OnError: onError, Columns: slices.Clone(input.Schema())}
	for _, at := range columns {
		from, to := c.Columns[at].Type, Of(conversion.To)
		switch {
		case to.Kind == Decimal && conversion.Scale != ShortestScale:
			to.Scale, to.Wide, to.Spelling = conversion.Scale, true, FixedScale
		case to.Kind == Decimal:
			to.Scale, to.Wide = from.Scale, from.Wide || !c.KeepsDigits(at)
		case to.Kind == Duration && from.Kind == Duration:
			to = from.Computed()
		case to.Kind == Integer:
			to.Wide = from.Wide || !c.KeepsDigits(at)
		}
		c.Columns[at].Type = to
	}
	return c
}

// KeepsDigits reports whether a column's type bounds the digits of the numbers that are made of it.
func (c *Cast) KeepsDigits(column int) bool {
	from := c.Input.Schema()[column].Type
	return from.Kind.IsExact() && from.Trusted() && c.Mark == 0 && c.Format == ""
}

// Schema implements Node.
func (c *Cast) Schema() Schema { return c.Columns }

// Needs implements Node.
func (c *Cast) Needs(out []Use) [][]Use {
	needs := slices.Clone(out)
	if c.OnError == Reject {
		needs = withCells(needs) // a rejected row is written whole
	}
	use := UseType // the type tells how the cells are spelt
	hasPattern := strings.Contains(c.Format, "%")
	if c.To == Text && c.Format == "" || c.To.IsTime() && hasPattern {
		use = UseCell
	}
	for _, at := range c.Converted {
		needs[at] = use
	}
	return [][]Use{needs}
}

func (c *Cast) String() string { return "cast to " + c.To.String() }
