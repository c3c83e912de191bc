package cells

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"

	"decant/engine/diag"
	"decant/engine/rel"
)

// InvalidHint names the ways out when a cell is no value of its column's type.
const InvalidHint = "list it under the source's nulls, state the column's type under types, or add a cast step"

// mendHint is InvalidHint for a cell that has digits, whose value nulls would throw away.
const mendHint = "mend it with a replace or cast step, or state the column's type under types"

// InvalidValue returns the error for a cell that is no value of its column's type.
func InvalidValue(place diag.Place, column rel.Column, cell []byte) *diag.Error {
	var number Number
	reader, text := NewReader(column.Type, nil), Trim(cell)
	what := "a number"
	switch {
	case !column.Type.Kind.IsNumber():
		what = "a " + column.Type.Kind.String()
	case reader.ParseNumber(text, &number) && column.Type.Kind == rel.Float:
		const reason = "%s in column %s would be rounded, since a cell such as 12E3 makes the column one of floats"
		return place.Errorf(reason, diag.Quote(cell), diag.Quote(column.Name)).
			Hintf("if these are ids, add types: {%s: text} to the source", column.Name)
	case reader.ParseNumber(text, &number):
		what = "a number that fits the column's type, " + column.Type.String()
	case column.Type.Spelling == rel.PointOrComma && number.Parse(text, ','):
		const reason = "%s can be read in two ways, since column %s has both decimal points and commas"
		return place.Errorf(reason, diag.Quote(cell), diag.Quote(column.Name)).
			Hintf("cast the numbers before the step that brings them together")
	default:
		if oddity, hint := oddNumber(text, column); oddity != "" {
			return place.Errorf("%s in column %s %s", diag.Quote(cell), diag.Quote(column.Name), oddity).Hintf("%s", hint)
		}
	}
	err := place.Errorf("%s in column %s is not %s", diag.Quote(cell), diag.Quote(column.Name), what).Hintf("%s", InvalidHint)
	if column.Type.Kind.IsNumber() && bytes.ContainsFunc(text, unicode.IsDigit) {
		err.Hint = mendHint
	}
	return err
}

// oddNumber says what keeps a cell that looks like a number from being one of its column, if that can be told.
func oddNumber(text []byte, column rel.Column) (oddity, hint string) {
	var number Number
	mark := DecimalMark(column.Type.Spelling)
	unit, isAmount := number.ParseAmount(text, mark)
	_, withPoint := number.ParseAmount(text, '.')
	_, withComma := number.ParseAmount(text, ',')
	hidden := bytes.IndexFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) })
	otherUnit := CheckUnit(unit, column.Type)
	switch {
	case otherUnit != nil && column.Type.Unit != "":
		return otherUnit.Error(), "filter the rows to one of them, and take its sign off with a replace step"
	case string(unit) == percent && otherUnit != nil && column.Type.Amounts:
		return otherUnit.Error(), "give all the sign, or none, with a replace step"
	case !isAmount && (withPoint || withComma):
		return fmt.Sprintf("is not a number with the column's decimal mark, %q", string(mark)), "mend it with a replace step"
	case UnknownUnit(text) != "":
		return fmt.Sprintf("is not a number, as it has the unit %s", diag.Quote(UnknownUnit(text))),
			fmt.Sprintf("take the unit off with a replace step, or add types: {%s: text} to the source to treat it as text", column.Name)
	case hidden >= 0:
		r, _ := utf8.DecodeRune(text[hidden:])
		return fmt.Sprintf("is not a number, as it holds the hidden character %U", r), "take it out with a replace step"
	}
	return "", ""
}

// Unclear returns the error for computing on a column whose spelling cannot be told.
func Unclear(column rel.Column) error {
	if column.Type.Kind == rel.Duration {
		reason := "column %q has times with and without seconds, so one like 58:20 may be hours or minutes"
		if column.Type.Spelling == rel.NoSeconds {
			reason = "in column %q, a time like 4:35 may be hours or minutes"
		}
		return diag.Typef(reason, column.Name).
			Hintf("add types: {%s: time hours-first} or minutes-first to the source, under the name that the column has there", column.Name)
	}
	if column.Type.Kind.IsTime() {
		return diag.Typef("the order of day, month and year in column %q cannot be told", column.Name).
			Hintf("add types: {%s: %s day-first} or month-first to the source, or, as a year of two digits needs, a cast step with a format",
				column.Name, column.Type.Kind)
	}
	return diag.Typef("the decimal mark in column %q cannot be told", column.Name).
		Hintf(`add decimal: "," or decimal: "." to the source, or for this column alone types: {%s: decimal comma} or decimal point`, column.Name)
}
