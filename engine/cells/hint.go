package cells

import (
	"maps"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
)

// Marks is what a source knows of its decimal mark.
type Marks uint8

// The states of knowledge.
const (
	PointLikely Marks = iota // a point; cells that could only have a decimal comma put the column in doubt
	EitherMark               // a point, unless cells could only have a decimal comma
	OpenMark                 // the cells must tell, and 1.234 alone does not: a file with semicolons
	MixedMarks               // files of several dialects, so the cells of one tell nothing of another's
	CommaLikely              // a comma, unless cells could only have a point
	PointMark
	CommaMark
)

// Hint is what is known of a column before its cells are seen.
type Hint struct {
	// Known means that the column has its type already, so its cells are not looked at.
	Known bool
	// Pin is the kind, and for dates the spelling, that the recipe states. It is Unknown if there is none.
	Pin   rel.Type
	Marks Marks
}

var pins = func() map[string]rel.Type {
	pins := map[string]rel.Type{}
	for kind := rel.Text; kind <= rel.JSON; kind++ {
		pins[kind.String()] = rel.Of(kind)
		if kind.IsTime() {
			pins[kind.String()+" day-first"] = rel.Type{Kind: kind, Spelling: rel.DayFirst}
			pins[kind.String()+" month-first"] = rel.Type{Kind: kind, Spelling: rel.MonthFirst}
		}
	}
	return pins
}()

// PinNames returns the types that a recipe can state.
func PinNames() []string { return slices.Sorted(maps.Keys(pins)) }

// ParsePin reads a type as a recipe states it.
func ParsePin(name string) (rel.Type, error) {
	pin, ok := pins[strings.ToLower(name)]
	if !ok {
		return pin, diag.Unknown("type", name, PinNames())
	}
	return pin, nil
}

// PinName returns how a recipe states t.
func PinName(t rel.Type) string {
	for name, pin := range pins {
		if pin == (rel.Type{Kind: t.Kind, Spelling: t.Spelling}) {
			return name
		}
	}
	return t.Kind.String()
}

// Cures names the ways out when a cell is no value of its column's type.
const Cures = "list it under the source's nulls, state the column's type under types, or add a cast step"

// InvalidValue words the complaint about a cell that is no value of its column's type.
func InvalidValue(column rel.Column, cell []byte) string {
	what := "a " + column.Type.Kind.String()
	if column.Type.Kind.IsNumber() {
		what = "a number"
		var number Number
		if number.Parse(Trim(cell), DecimalMark(column.Type.Spelling)) {
			what = "a number that fits the column's type, " + column.Type.String()
		} else if column.Type.Spelling == rel.PointOrComma && number.Parse(Trim(cell), ',') {
			return diag.Quote(cell) + " can be read in two ways, since column " + diag.Quote(column.Name) +
				" has both decimal points and commas; cast the numbers before the step that brings them together"
		}
	}
	return diag.Quote(cell) + " in column " + diag.Quote(column.Name) + " is not " + what + "; " + Cures
}

// Unclear returns the error for computing on a column whose spelling cannot be told.
func Unclear(column rel.Column) error {
	if column.Type.Kind.IsTime() {
		return diag.Typef("the order of day, month and year in column %q cannot be told; add types: {%s: %s day-first} "+
			"or month-first to the source, or a cast step with a format", column.Name, column.Name, column.Type.Kind)
	}
	return diag.Typef(`the decimal mark in column %q cannot be told; add decimal: "," or decimal: "." to the source`, column.Name)
}
