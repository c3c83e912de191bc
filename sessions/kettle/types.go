package kettle

import (
	"cmp"
	"strings"
)

// kind is one of Kettle's types.
type kind uint8

const (
	unknown kind = iota // It is not stated, as for a query's column.
	text
	integer
	number
	bigNumber
	boolean
	date
)

var kinds = map[string]kind{
	"": unknown, "-": unknown, "none": unknown, "string": text, "json": text, "integer": integer, "number": number,
	"bignumber": bigNumber, "boolean": boolean, "date": date, "timestamp": date,
}

func (k kind) mayBeText() bool { return k == text || k == unknown }

func (k kind) isNumber() bool { return k == integer || k == number || k == bigNumber }

// String returns the name of the nearest type in a recipe.
func (k kind) String() string {
	return [...]string{"unknown", "text", "integer", "decimal", "decimal", "boolean", "timestamp"}[k]
}

// format is a type, with how its values are written as text.
type format struct {
	kind                 kind
	mask, decimal, group string
	// onlyMillis is set for a Date. In its mask any run of S counts milliseconds, where a Timestamp's is a fraction.
	onlyMillis bool
}

const timestampMask = "yyyy/MM/dd HH:mm:ss.SSSSSSSSS"

// formatOf reads a field's type and mask, whose tags each type of step spells in its own way.
func (s *step) formatOf(field *element) format {
	f := s.formatNamed(field.get("type", "value_type", "target_type"), field.get("format", "conversion_mask", "target_format", "mask"))
	f.decimal = field.get("decimal", "decimal_symbol", "target_decimal_symbol")
	f.group = field.get("group", "grouping_symbol", "target_grouping_symbol")
	return f
}

// formatNamed returns the format of a type, by Kettle's name for it, with a mask.
func (s *step) formatNamed(name, mask string) format {
	k, known := kinds[strings.ToLower(name)]
	if !known {
		s.refuse("a field of type %s cannot be carried over", name)
	}
	f := format{kind: k, mask: s.resolve(mask), onlyMillis: strings.EqualFold(name, "date")}
	if f.mask == "" && strings.EqualFold(name, "timestamp") {
		f.mask = timestampMask
	}
	return f
}

// over returns f with each part that it lacks taken from another format.
func (f format) over(other format) format {
	return format{
		kind:    cmp.Or(f.kind, other.kind),
		mask:    cmp.Or(f.mask, other.mask),
		decimal: cmp.Or(f.decimal, other.decimal),
		group:   cmp.Or(f.group, other.group),

		onlyMillis: f.onlyMillis || f.kind == unknown && other.onlyMillis,
	}
}

// typedByMask returns the format with the type that its mask suggests, if none is stated.
func (f format) typedByMask() format {
	if f.kind == unknown && f.mask != "" {
		f.kind = date
		if strings.ContainsAny(f.mask, "#0") {
			f.kind = number
		}
	}
	return f
}

// pin returns the entry of a source's types that reads the format's cells, or nothing if they need a step.
func (f format) pin() string {
	parts := readableDate().FindStringSubmatch(f.dateMask())
	switch {
	case f.kind.isNumber() && f.hasPlainMarks():
		return f.kind.String()
	case f.kind != date || parts == nil, f.onlyMillis && strings.HasSuffix(f.mask, "S"):
		return ""
	}
	pin := "date"
	if parts[4] != "" {
		pin = "timestamp"
	}
	if parts[2] != "" {
		return pin + " day-first"
	}
	if parts[3] != "" {
		return pin + " month-first"
	}
	return pin
}

// typeName returns Kettle's name for the type.
func (f format) typeName() string {
	if f.kind == date && !f.onlyMillis && f.mask != "" {
		return "Timestamp"
	}
	return [...]string{"None", "String", "Integer", "Number", "BigNumber", "Boolean", "Date"}[f.kind]
}
