package kettle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"decant/engine/spec"
)

// typedText returns the formula for a constant in a field's type. It is given as Kettle's text, and empty text is null.
func (s *step) typedText(value string, f format) string {
	if value != "" && f.kind.mayBeText() {
		return quoted(s.recipeText(value))
	}
	return s.typedLiteral(s.resolve(value), f)
}

// typedLiteral is typedText for a constant in which Kettle replaces no variables.
func (s *step) typedLiteral(value string, f format) string {
	switch {
	case value == "":
		return "null"
	case f.kind.mayBeText():
		return quoted(spec.Plain(value))
	case !f.kind.isNumber():
		return s.comparand(value, f, f.kind)
	}
	digits := strings.TrimSpace(value)
	if !f.hasPlainMarks() {
		if f.group != f.decimal {
			digits = strings.ReplaceAll(digits, f.group, "")
		}
		digits = strings.ReplaceAll(digits, cmp.Or(f.decimal, "."), ".")
	} else if strings.Contains(f.mask, ",") {
		digits = strings.ReplaceAll(digits, ",", "")
	}
	if !anyNumber().MatchString(digits) || f.kind == integer && strings.ContainsAny(digits, ".eE") {
		s.refuse("%q is no %s", value, f.kind)
	}
	return digits
}

// overwrite is choose for a column that keeps its name, its type, and how it compares.
func (s *step) overwrite(c column, formula string) {
	changed := s.choose(c.name, c.format, formula)
	changed.ignoresCase = c.ignoresCase
	changed.raw = changed.raw && (c.raw || c.kind != integer)
	s.set(changed)
}

// replacementConstant returns the constant that an element gives a column. emptyTag switches it to empty text.
func (s *step) replacementConstant(c column, e *element, value, mask, emptyTag string) string {
	f := format{mask: s.resolve(mask)}.over(c.format).typedByMask()
	if !e.on(emptyTag) {
		return s.typedText(value, f)
	}
	if c.kind.mayBeText() {
		return "''"
	}
	return "null"
}

// ifNull fills the nulls of some fields, of the fields of some types, or of all fields.
func ifNull(s *step) {
	fill := func(c column, value string) {
		if value != "null" && !c.nan && !c.scaffold { // NaN is not null.
			s.overwrite(c, fmt.Sprintf("coalesce(%s, %s)", emptyAsNull(c), value))
		}
	}
	s.markRead("setEmptyStringAll", "fields/field/set_empty_string", "valuetypes/valuetype/set_type_empty_string")
	byField, byType := s.on("selectFields"), s.on("selectValuesType")
	switch {
	case byField:
		for _, e := range s.all("fields/field") {
			c := s.column(e.get("name"))
			fill(c, s.replacementConstant(c, e, e.get("value"), e.get("mask"), "set_empty_string"))
		}
	case s.open:
		s.refuse("it goes through all the fields, and a query's are not known")
	case byType:
		ofType := map[string]*element{}
		for _, e := range s.all("valuetypes/valuetype") {
			ofType[e.get("name")] = e
		}
		for _, c := range slices.Clone(s.columns) {
			if c.kind == unknown && !c.scaffold {
				s.refuse("the type of %q is not known", c.name)
			} else if e := ofType[c.typeName()]; e != nil {
				fill(c, s.replacementConstant(c, e, e.get("value"), e.get("mask"), "set_type_empty_string"))
			}
		}
	default:
		for _, c := range slices.Clone(s.columns) {
			if c.kind == date { // Only dates take the mask, and they are never set to empty text.
				fill(c, s.replacementConstant(c, nil, s.get("replaceAllByValue"), s.get("replaceAllMask"), ""))
			} else {
				fill(c, s.replacementConstant(c, s.element, s.get("replaceAllByValue"), "", "setEmptyStringAll"))
			}
		}
	}
}

func nullIf(s *step) {
	for _, e := range s.all("fields/field") {
		c := s.column(e.get("name"))
		value := s.typedLiteral(e.get("value"), c.format)
		switch {
		case value == "null":
			s.overwrite(c, emptyAsNull(c))
		case c.kind == text && c.ignoresCase:
			s.overwrite(c, fmt.Sprintf("if(lower(%s) = lower(%s), null, %[1]s)", c.ref(), value))
		default:
			s.overwrite(c, fmt.Sprintf("nullif(%s, %s)", c.ref(), value))
		}
	}
}

// setFieldValue copies one field after another, so a later copy sees an earlier one.
func setFieldValue(s *step) {
	for _, e := range s.all("fields/field") {
		c, from := s.column(e.get("name")), s.column(e.get("replaceby"))
		if c.kind != from.kind && c.kind != unknown && from.kind != unknown {
			s.refuse("%q and %q differ in type", c.name, from.name)
		}
		c.kind = cmp.Or(c.kind, from.kind)
		c.raw = from.raw
		value := from.ref()
		if c.kind == date { // It is written by the mask of the field that it goes to.
			value = "cast(" + value + " as timestamp)"
		}
		s.overwrite(c, value)
	}
}

func setConstantValue(s *step) {
	hasVariables := s.on("usevar")
	for _, e := range s.all("fields/field") {
		c := s.column(e.get("name"))
		if hasVariables || e.on("set_empty_string") {
			s.overwrite(c, s.replacementConstant(c, e, e.get("value"), e.get("mask"), "set_empty_string"))
		} else {
			s.overwrite(c, s.typedLiteral(e.get("value"), format{mask: e.get("mask")}.over(c.format).typedByMask()))
		}
	}
}
