package kettle

import (
	"cmp"
	"fmt"
	"strings"
)

// mapValues swaps whole values. Null takes the entry with no source, and never the default.
func mapValues(s *step) {
	source := s.column(s.get("field_to_use"))
	inPlace := s.get("target_field") == ""
	result := s.mappedFormat(source, inPlace)
	target := s.typedLiteral
	subject, keys := source.ref(), format{kind: source.kind}
	if s.isHop {
		target = s.typedText
	} else {
		subject, keys = s.javaString(source), format{kind: text}
	}
	otherwise := target(s.get("non_match_default"), result)
	keeps := inPlace && otherwise == "null"
	if s.get("keep_original_value_on_non_match") != "" {
		keeps = s.on("keep_original_value_on_non_match")
	}
	switch {
	case !keeps:
	case result.kind == source.kind:
		otherwise = source.ref()
	case result.kind == text:
		otherwise = s.asText(source)
	default:
		s.refuse("keeping a value of %q as %s cannot be carried over", source.name, result.kind)
	}

	var order []string
	targets := map[string]string{}
	for _, e := range s.all("fields/field") {
		key, value := s.typedLiteral(e.get("source_value"), keys), target(e.get("target_value"), result)
		if e.off("empty_string_equals_null") && value == "null" && result.kind == text {
			value = "''"
		}
		if targets[key] == "" && key != "null" {
			order = append(order, key)
		}
		targets[key] = value // The last of two entries wins.
	}
	mapped := otherwise
	if order != nil {
		var arms []string
		for _, key := range order {
			arms = append(arms, fmt.Sprintf("when %s then %s", key, targets[key]))
		}
		if otherwise != "null" {
			arms = append(arms, "else "+otherwise)
		}
		mapped = "case " + subject + laidOut(arms, "") + " end"
	}
	if ofNull := cmp.Or(targets["null"], "null"); ofNull != "null" || !keeps && otherwise != "null" {
		mapped = fmt.Sprintf("if(%s is null, %s, %s)", emptyAsNull(source), ofNull, mapped)
	}
	if inPlace {
		s.choose(source.name, result, mapped)
	} else {
		s.choose(s.freeName(s.get("target_field")), result, mapped)
	}
}

// mappedFormat returns the type of a value mapper's result. It is text unless Hop's names one, or Kettle's maps a field in place.
func (s *step) mappedFormat(source column, inPlace bool) format {
	named, known := kinds[strings.ToLower(s.get("target_type"))]
	switch {
	case !known:
		s.refuse("a field of type %s cannot be carried over", s.get("target_type"))
	case inPlace && named != unknown && source.kind != unknown && named != source.kind:
		s.refuse("it writes values of the type %s into %q, which has another", s.get("target_type"), source.name)
	case inPlace && !s.isHop && source.kind != unknown, inPlace && named == source.kind && named != unknown:
		if source.kind == date {
			s.refuse("mapping the dates of %q in place cannot be carried over", source.name)
		}
		return source.format
	}
	return format{kind: cmp.Or(named, text)}
}

// javaString returns the formula for the text by which Kettle's value mapper looks a value up. No mask applies to it.
func (s *step) javaString(c column) string {
	switch c.kind {
	case integer:
		return "cast(" + asKey(c) + " as text)"
	case number:
		s.note("%q is looked up as Java writes a Number, so 1.0 is found and 1 is not; no value is written with an exponent", c.name)
		return fmt.Sprintf(`regexp_replace(cast(%s + 0 as text), '^-?\d+$', '\0.0')`, c.ref())
	case date:
		c.format, c.raw = format{kind: date}, false
	case unknown:
		c.mask = ""
	}
	return s.asText(c)
}
