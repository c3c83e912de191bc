package kettle

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// mapValues swaps whole values. Null takes the entry with no source, and never the default.
func mapValues(s *step) {
	source := s.column(s.get("field_to_use"))
	inPlace := s.get("target_field") == ""
	result := s.mappedFormat(source, inPlace)
	target := s.typedPlain
	subject, keys := source.ref(), format{kind: source.kind}
	if s.isHop {
		target = s.typed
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
		key, value := s.typedPlain(e.get("source_value"), keys), target(e.get("target_value"), result)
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

// span is a rule of a number range. It holds its lower bound and not its upper one.
type span struct {
	lower, upper float64
	label        string
}

// numberRange labels a number by every rule that holds it, with commas between the labels.
func numberRange(s *step) {
	c := s.column(s.get("inputField"))
	value := c.ref()
	switch c.kind {
	case text:
		value = "cast(" + c.withPlainMarks("nullif(trim("+value+"), '')") + " as double)"
	case date, boolean:
		s.refuse("%q is no number", c.name)
	}
	var spans []span
	overlap := false
	for _, e := range s.all("rules/rule") {
		next := span{s.bound(e.get("lower_bound"), -math.MaxFloat64), s.bound(e.get("upper_bound"), math.MaxFloat64), e.get("value")}
		if next.label != "" {
			overlap = overlap || slices.ContainsFunc(spans, func(other span) bool { return next.lower < other.upper && other.lower < next.upper })
			spans = append(spans, next)
		}
	}
	asText := format{kind: text}
	var arms []string
	for _, rule := range spans {
		arms = append(arms, fmt.Sprintf("when %s then %s", rule.holds(value), s.typedPlain(rule.label, asText)))
	}
	labels := s.typedPlain(s.get("fallBackValue"), asText)
	if overlap {
		labels = fmt.Sprintf("coalesce(nullif(concat_ws(',', case %s end), ''), %s)", strings.Join(arms, " end, case "), labels)
	} else if arms != nil {
		labels = "case" + laidOut(append(arms, "else "+labels), "") + " end"
	}
	s.derive(s.freeName(s.get("outputField")), asText, labels)
}

func (s *step) bound(written string, open float64) float64 {
	written = strings.TrimSpace(s.resolve(written))
	if written == "" {
		return open
	}
	bound, err := strconv.ParseFloat(written, 64)
	if err != nil || math.IsNaN(bound) {
		s.refuse("the bound %q is no number", written)
	}
	return bound
}

// holds returns the condition that a value lies in the span.
func (r span) holds(value string) string {
	var tests []string
	if r.lower > -math.MaxFloat64 {
		tests = append(tests, value+" >= "+strconv.FormatFloat(r.lower, 'f', -1, 64))
	}
	if r.upper < math.MaxFloat64 {
		tests = append(tests, value+" < "+strconv.FormatFloat(r.upper, 'f', -1, 64))
	}
	return cmp.Or(strings.Join(tests, " and "), value+" is not null")
}
