package kettle

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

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
		arms = append(arms, fmt.Sprintf("when %s then %s", rule.holds(value), s.typedLiteral(rule.label, asText)))
	}
	labels := s.typedLiteral(s.get("fallBackValue"), asText)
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
