package sparksql

import (
	"fmt"
	"strings"

	"decant/engine/cells"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// This file is package cells in SQL: the same spellings, read to the same values.

// trimmed returns a cell without its blanks. Most have none, and looking for each kind is slow.
func (s *spark) trimmed(cell string) string {
	return s.fill(`if(@1 RLIKE r'\A[!-~](?s:.*)(?<=[!-~])\z', @1, regexp_replace(@1, r'(?U)\A\s+|\s+\z', ''))`, cell)
}

func (s *spark) matches(value, pattern string) string {
	return "(" + value + " RLIKE " + s.Text(`\A(?:`+pattern+`)\z`) + ")"
}

// parse reads a cell by its column's type. A cell that is no value of it stops the run.
func (s *spark) parse(cell string, column rel.Column) string {
	what := "a " + column.Type.Kind.String()
	if column.Type.Kind.IsNumber() {
		what = "a number that fits the column's type, " + column.Type.String()
	}
	complaint := fault{reason: fmt.Sprintf(" in column %q is not %s", column.Name, what), hint: cells.InvalidHint}
	return s.withFastPath(cell, column.Type, unchanged, func(text string) string {
		return "CASE WHEN " + text + " <> '' THEN coalesce(" + s.read(text, column.Type) + ", " + s.raise("", text, complaint) + ") END"
	})
}

func unchanged(value string) string { return value }

// withFastPath reads a cell in one of two ways. Nearly all cells are written as Spark's own cast reads them, and
// usual gets the value of such a cell. otherwise gets the trimmed text of any other.
func (s *spark) withFastPath(cell string, t rel.Type, usual, otherwise func(string) string) string {
	pattern := ""
	switch {
	case t.Kind.IsNumber() && t.Spelling != rel.DecimalComma && t.Spelling != rel.PointOrComma:
		whole, fraction := digitsOf(t)
		pattern = fmt.Sprintf(`-?(?:0|[1-9]\d{0,%d})`, max(whole-1, 0))
		if fraction > 0 {
			pattern += fmt.Sprintf(`(?:\.\d{1,%d})?`, fraction)
		}
	case t.Kind.IsTime():
		pattern = `[1-9]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])`
		if t.Kind == rel.Timestamp {
			pattern += `(?:[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?)?`
		}
	default:
		return s.let(s.trimmed(cell), otherwise)
	}
	return s.let(cell, func(cell string) string {
		return "if(" + s.matches(cell, pattern) + ", " + usual(sqlgen.Cast(cell, s.TypeName(t), false)) + ", " +
			s.let(s.trimmed(cell), otherwise) + ")"
	})
}

// digitsOf returns how many digits a type holds before and after the point.
func digitsOf(t rel.Type) (whole, fraction int) {
	if t.Kind == rel.Float {
		return rel.WideDigits, rel.WideDigits
	}
	return t.WholeDigits(), t.Scale
}

const noAmounts = "it does not read numbers that have a currency, a percent sign, brackets or full-width digits"

const noDurations = "it does not compute on times of day or durations"

// read returns the value of trimmed text, or null if it is none of the type.
func (s *spark) read(text string, t rel.Type) string {
	switch {
	case t.Amounts:
		return s.refuse(noAmounts)
	case t.Kind == rel.Duration:
		return s.refuse(noDurations)
	case t.Kind == rel.Float && t.Long:
		return s.refuse("a column has both floats and whole numbers that a float would round")
	case t.Kind.IsTime():
		const finer = `r':\d\d?\.\d{6}0{0,2}[1-9]'` // a timestamp holds no fraction of a microsecond
		return "if(" + text + " RLIKE " + finer + ", NULL, " + s.datetime(text, t) + ")"
	case t.Kind == rel.Boolean:
		return "CASE lower(" + text + ") WHEN 'true' THEN true WHEN 'false' THEN false END"
	case t.Kind == rel.Float:
		const held = `if(abs(@1) < double('inf') AND (@1 <> 0 OR NOT (@2 RLIKE r'\A[^eE]*[1-9]')), @1, NULL)` // 1e-400 is not zero
		return s.fill(held, sqlgen.Cast(s.plainNumber(text, t.Spelling), "DOUBLE", true), text)
	}
	whole, fraction := digitsOf(t)
	fits := fmt.Sprintf(`-?0*\d{0,%d}(?:\.\d{0,%d})?`, whole, fraction)
	return s.let(s.plainNumber(text, t.Spelling), func(plain string) string {
		return "if(" + s.matches(plain, fits) + ", " + sqlgen.Cast(plain, s.TypeName(t), false) + ", NULL)"
	})
}

// plainNumber returns trimmed text as a number with a point and no groups, or null.
func (s *spark) plainNumber(text string, spelling rel.Spelling) string {
	if spelling == rel.PointOrComma { // a cell whose value depends on the mark is invalid
		return s.fill("if(@1 <> @2, NULL, coalesce(@1, @2))", s.plainNumber(text, rel.Plain), s.plainNumber(text, rel.DecimalComma))
	}
	mark := string(cells.DecimalMark(spelling))
	groups := strings.Replace(strings.Join(cells.GroupMarks(), ""), mark, "", 1)
	pattern := `[-+]?(?:(?:\d+|[1-9]\d{0,2}([` + groups + `])\d{3}(?:\1\d{3})*+)(?:[` + mark + `]\d+)?|[` + mark + `]\d+)(?:[eE][-+]?\d+)?`
	return "if(" + s.matches(text, pattern) + ", translate(trim(LEADING '+' FROM " + text + "), " + s.Text(mark+groups) + ", '.'), NULL)"
}

// padded matches a number that is spelt like a code.
const padded = `[-+]?0\d.*|\+\d{8,}`

// FormatValue implements Dialect.
func (s *spark) FormatValue(value string, t rel.Type) string {
	switch {
	case t.Kind == rel.Other, t.Kind == rel.Duration:
		return s.refuse("an interval or a time of day is spelt differently there")
	case t.Kind == rel.Decimal && t.Scale > 0 && t.Spelling != rel.FixedScale:
		return withoutZeros(text(value))
	case t.Kind == rel.Float: // Java writes 1.0E7 and 1.0E-5 for 10000000 and 1e-05
		positional := withoutZeros("CAST(CAST(@1 AS DECIMAL(38,21)) AS STRING)")
		return s.fill("CASE WHEN @1 = 0 OR abs(@1) >= 1e-4 AND abs(@1) < 1e16 THEN "+positional+
			` ELSE replace(regexp_replace(regexp_replace(lower(CAST(@1 AS STRING)), r'(?:\.0)?e(\d)', 'e+$1'),`+
			` r'(?:\.0)?e-(?:(\d\d+)|(?=\d$))', if(abs(@1) >= 1e-9, 'e-0', 'e-$1')), 'infinity', 'inf') END`, value)
	}
	return text(value)
}

func withoutZeros(decimal string) string {
	return "trim(TRAILING '.' FROM trim(TRAILING '0' FROM " + decimal + "))"
}
