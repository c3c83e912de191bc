package cells

import (
	"cmp"

	"decant/engine/diag"
	"decant/engine/rel"
)

// InvalidHint names the ways out when a cell is no value of its column's type.
const InvalidHint = "list it under the source's nulls, state the column's type under types, or add a cast step"

// InvalidValue returns the error for a cell that is no value of its column's type.
func InvalidValue(place diag.Place, column rel.Column, cell []byte) *diag.Error {
	err := DescribeInvalid(place, column, cell)
	err.Hint = cmp.Or(err.Hint, InvalidHint)
	return err
}

// DescribeInvalid is InvalidValue without InvalidHint. It has a hint only if there is a better one for this cell.
func DescribeInvalid(place diag.Place, column rel.Column, cell []byte) *diag.Error {
	var number Number
	reader, text := NewReader(column.Type, nil), Trim(cell)
	what := "a number"
	switch {
	case !column.Type.Kind.IsNumber():
		what = "a " + column.Type.Kind.String()
	case reader.ParseNumber(text, &number):
		what = "a number that fits the column's type, " + column.Type.String()
	case column.Type.Spelling == rel.PointOrComma && number.Parse(text, ','):
		const reason = "%s can be read in two ways, since column %s has both decimal points and commas"
		return place.Errorf(reason, diag.Quote(cell), diag.Quote(column.Name)).
			Hintf("cast the numbers before the step that brings them together")
	}
	return place.Errorf("%s in column %s is not %s", diag.Quote(cell), diag.Quote(column.Name), what)
}

// Unclear returns the error for computing on a column whose spelling cannot be told.
func Unclear(column rel.Column) error {
	if column.Type.Kind.IsTime() {
		return diag.Typef("the order of day, month and year in column %q cannot be told", column.Name).
			Hintf("add types: {%s: %s day-first} or month-first to the source, or a cast step with a format",
				column.Name, column.Type.Kind)
	}
	return diag.Typef("the decimal mark in column %q cannot be told", column.Name).
		Hintf(`add decimal: "," or decimal: "." to the source`)
}
