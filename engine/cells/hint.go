package cells

import (
	"maps"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
)

// Hint is what is known of a column before its cells are seen.
type Hint struct {
	// Known means that the column has its type already, so its cells are not looked at.
	Known bool
	// Pin is the kind, and for dates the spelling, that the recipe states. It is Unknown if there is none.
	Pin   rel.Type
	Marks rel.Marks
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

// InvalidHint names the ways out when a cell is no value of its column's type.
const InvalidHint = "list it under the source's nulls, state the column's type under types, or add a cast step"

// InvalidValue returns the error for a cell that is no value of its column's type.
func InvalidValue(place diag.Place, column rel.Column, cell []byte) *diag.Error {
	what := "a " + column.Type.Kind.String()
	if column.Type.Kind.IsNumber() {
		what = "a number"
		var number Number
		reader := NewReader(column.Type, nil)
		if reader.ParseNumber(Trim(cell), &number) {
			what = "a number that fits the column's type, " + column.Type.String()
		} else if column.Type.Spelling == rel.PointOrComma && number.Parse(Trim(cell), ',') {
			return place.Errorf("%s can be read in two ways, since column %s has both decimal points and commas", diag.Quote(cell), diag.Quote(column.Name)).
				Hintf("cast the numbers before the step that brings them together")
		}
	}
	return place.Errorf("%s in column %s is not %s", diag.Quote(cell), diag.Quote(column.Name), what).Hintf(InvalidHint)
}

// Unclear returns the error for computing on a column whose spelling cannot be told.
func Unclear(column rel.Column) error {
	if column.Type.Kind.IsTime() {
		return diag.Typef("the order of day, month and year in column %q cannot be told", column.Name).
			Hintf("add types: {%s: %s day-first} or month-first to the source, or a cast step with a format", column.Name, column.Type.Kind)
	}
	return diag.Typef("the decimal mark in column %q cannot be told", column.Name).
		Hintf(`add decimal: "," or decimal: "." to the source`)
}
