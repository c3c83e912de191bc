package kettle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"decant/engine/formula"
	"decant/engine/spec"
	"decant/internal/lazy"
)

// field is the declaration of a column that is read from text.
type field struct {
	name string
	format
	trim, nullIf, ifNull string
	repeat               bool
}

// fieldOf reads a declaration. nullif is left to the caller, since some steps keep their value there.
func (s *step) fieldOf(e *element) field {
	f := field{
		name:   s.resolve(e.get("name")),
		format: s.formatOf(e),
		trim:   e.get("trim_type", "trimtype"),
		ifNull: e.get("ifnull"),
		repeat: e.on("repeat"),
	}
	f.kind = cmp.Or(f.kind, text)
	if f.kind.isNumber() && strings.ContainsAny(f.mask, "%‰") {
		s.refuse("the number mask %q cannot be carried over", f.mask)
	}
	return f
}

// pinned reports whether a source can give the field its type, with no step after it.
func (f field) pinned() bool { return f.pin() != "" && f.nullIf == "" && f.ifNull == "" }

// typesOf returns a source's types field, given the source's name for each field. A field that is not pinned is read as text.
func typesOf(fields []field, sourceNames []string) *spec.Value {
	pairs := []any{"*", "text"}
	for i, f := range fields {
		if f.pinned() {
			pairs = append(pairs, sourceNames[i], f.pin())
		}
	}
	return spec.Mapping(pairs...)
}

// readSource records the columns of a source whose types come from typesOf, and converts those that were read as text.
func (s *step) readSource(fields []field) {
	for _, f := range fields {
		if f.pinned() {
			s.set(column{name: f.name, format: f.format, raw: true})
		} else {
			s.set(column{name: f.name, format: format{kind: text}})
		}
	}
	s.readText(fields)
}

// readText does to columns what Kettle does as it reads a field: trim, null if, default, convert and repeat.
func (s *step) readText(fields []field) {
	var trimmed, repeated []string
	for _, f := range fields {
		if f.trim == "both" && f.kind == text {
			trimmed = append(trimmed, f.name)
		}
	}
	if trimmed != nil {
		s.add("clean", "columns", trimmed, "empty_to_null", true)
		s.cast(trimmed, text)
	}
	for _, f := range fields {
		c := s.column(f.name)
		value := c.ref()
		if function := map[string]string{"left": "ltrim", "right": "rtrim"}[f.trim]; function != "" && f.kind == text {
			value = fmt.Sprintf("nullif(%s(%s, ' ' || chr(9)), '')", function, value)
		}
		if f.ifNull != "" {
			value = fmt.Sprintf("coalesce(nullif(%s, ''), %s)", value, formula.Text(f.ifNull))
		}
		if f.nullIf != "" {
			word := strings.ToLower(strings.TrimRight(f.nullIf, " "))
			value = fmt.Sprintf("if(lower(rtrim(%s)) = %s, null, %[1]s)", value, formula.Text(word))
		}
		if value != c.ref() {
			c = s.derive(c.name, format{kind: text}, value)
		}
		s.convert(c, f.format)
		if f.repeat {
			repeated = append(repeated, c.name)
		}
	}
	if repeated != nil {
		s.add("fill", "columns", repeated, "direction", "down", "empty", true)
	}
}

// readParts is readText for columns that have just taken their types from their cells.
func (s *step) readParts(fields []field) {
	var list []string
	for _, f := range fields {
		s.set(column{name: f.name, format: format{kind: text}})
		if f.kind == text {
			list = append(list, f.name)
		}
	}
	if list != nil {
		s.cast(list, text)
	}
	s.readText(fields)
}

// cast adds a cast step, or extends the last recipe step if that is a cast to the same type.
func (s *step) cast(columns []string, to kind) {
	if last := len(s.table.Steps) - 1; s.labelled && last >= 0 && s.table.Steps[last].Name() == "cast" {
		if fields := s.table.Steps[last].Fields(); fields.Get("to").Text() == to.String() {
			list := spec.Of(slices.Concat(fields.Get("columns").Items(), spec.Of(columns).Items()))
			s.table.Steps[last] = s.table.Steps[last].WithFields(fields.With("columns", list))
			return
		}
	}
	s.add("cast", "columns", columns, "to", to.String())
}

// convert gives a column another type, as Kettle would.
func (s *step) convert(c column, to format) column {
	to = to.over(c.format)
	from := c.kind
	value := c.ref()
	switch {
	case to.kind == from, from.isNumber() && to.kind.isNumber() && to.kind != integer:
		c.raw = c.raw && (to.kind != date || to.mask == c.mask)
		c.format = to
		return s.set(c)
	case to.kind == text:
		c.raw = c.raw && to.mask == c.mask
		c.format = format{kind: from, onlyMillis: c.onlyMillis}.over(to)
		return s.derive(c.name, format{kind: text, mask: to.mask}, s.asText(c))
	case to.kind.isNumber() && from.mayBeText():
		if from == text && !to.hasPlainMarks() {
			s.derive(c.name, to, to.withPlainMarks(value))
		}
		s.cast([]string{c.name}, to.kind)
		return s.set(column{name: c.name, format: to})
	case to.kind == integer && from.isNumber():
		value = asInteger(value, from)
	case to.kind == date && from == text:
		value = s.readDate("strptime", "nullif(trim("+value+"), '')", to)
	case to.kind == date && from == unknown:
		value = fmt.Sprintf("coalesce(%s, cast(%s as timestamp))", s.readDate("try_strptime", "concat("+value+")", to), value)
	case to.kind == boolean && from.mayBeText():
		value = fmt.Sprintf("upper(nullif(trim(%s), '')) in ('Y', 'YES', 'TRUE', '1')", value)
	case to.kind == boolean && from.isNumber():
		value = "trunc(" + value + ") <> 0"
	case to.kind.isNumber() && from == boolean:
		value = "cast(" + value + " as integer)"
	default:
		s.refuse("turning %q from %s into %s cannot be carried over", c.name, from, to.kind)
	}
	return s.derive(c.name, to, value)
}

// asInteger rounds a Number half up and cuts a BigNumber short, as Kettle does.
func asInteger(value string, from kind) string {
	switch from {
	case number:
		return "cast(floor(" + value + " + 0.5) as bigint)"
	case bigNumber:
		return "cast(trunc(" + value + ") as bigint)"
	default:
		return value
	}
}

// asText returns the formula for a column's values as Kettle writes them.
func (s *step) asText(c column) string {
	value := c.ref()
	c.format = c.typedByMask()
	switch {
	case c.kind == text:
	case c.kind == unknown, c.kind == date && c.raw:
		value = "cast(" + value + " as text)"
	case c.kind == date:
		value = fmt.Sprintf("strftime(%s, %s)", value, formula.Text(s.dateFormat(c.format)))
	case c.kind == boolean:
		value = fmt.Sprintf("case when %s then 'Y' when not %[1]s then 'N' end", value)
	default:
		value = s.numberText(value, c.format)
	}
	if c.nan {
		return "coalesce(" + value + ", 'NaN')"
	}
	return value
}

// formatAll writes dates and booleans as Kettle shows them, for rows that go to no output.
func (s *step) formatAll() {
	for _, c := range s.columns {
		if c.kind == boolean || c.kind == date && !c.raw || c.nan {
			s.convert(c, format{kind: text})
		}
	}
}

var (
	plainNumber  = lazy.Regexp(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	plainInteger = lazy.Regexp(`^(0|-?[1-9]\d*|)$`)
)

// constant adds a column with one value, given as a recipe's text. Empty text is null.
func (s *step) constant(name string, f format, value string) column {
	isLiteral := plainNumber().MatchString(value) && (f.kind != integer || plainInteger().MatchString(value))
	if f.kind.isNumber() && f.hasPlainMarks() && isLiteral {
		c := s.derive(name, f, value)
		c.raw = f.kind != integer
		return s.set(c)
	}
	if value == "" {
		return s.derive(name, f, "null")
	}
	return s.convert(s.derive(name, format{kind: text}, quoted(value)), f)
}
