package kettle

import (
	"cmp"
	"slices"
	"strings"

	"decant/engine/formula"
)

// switchCase gives a target the rows of the cases that name it, and the default target those of no case.
func switchCase(s *step) {
	s.routed = true
	value, caseFormat, working := s.switchValue()
	contains := s.on("use_contains")
	if contains && value.kind != text {
		s.refuse("use_contains needs case values of type String")
	}
	var wanted, tests []string
	for _, e := range s.all("cases/case") {
		target := e.get("target_step", "target_transform")
		if !slices.Contains(s.to, s.named[target]) {
			s.refuse("no hop leads to %q, which a case names", target)
		}
		test := value.missing()
		switch constant := e.get("value"); {
		case constant == "":
		case contains:
			test = "contains(" + value.ref() + ", " + formula.Text(constant) + ")"
		default:
			test = value.ref() + " = " + s.comparand(constant, caseFormat, value.kind)
		}
		tests = appendOnce(tests, test)
		if earlier := tests[:slices.Index(tests, test)]; contains && len(earlier) > 0 { // The first text that is found decides.
			test += " and " + noneOf(earlier)
		}
		if s.target != nil && s.target.name == target {
			wanted = appendOnce(wanted, test)
		}
	}
	if s.target == nil || s.target.name == s.get("default_target_step", "default_target_transform") {
		wanted = append(wanted, noneOf(tests))
	}
	s.filter(cmp.Or(strings.Join(wanted, " or "), "false"))
	s.drop(working...)
}

// switchValue returns the field that is switched on, in the type of the case values.
func (s *step) switchValue() (value column, caseFormat format, working []string) {
	caseFormat = s.formatNamed(s.get("case_value_type"), s.get("case_value_format"))
	caseFormat.kind = cmp.Or(caseFormat.kind, text)
	if s.get("case_value_decimal") == "," && caseFormat.kind.isNumber() {
		s.refuse("case values with a decimal comma cannot be carried over")
	}
	value = s.column(s.get("fieldname"))
	if value.kind == caseFormat.kind {
		return value, caseFormat, nil
	}
	value.name = s.derive(s.freeName("_case"), value.format, value.ref()).name
	return s.convert(value, format{kind: caseFormat.kind}), caseFormat, []string{value.name}
}

// noneOf returns the formula that holds where each of some conditions is false or null.
func noneOf(conditions []string) string {
	if len(conditions) == 0 {
		return "true"
	}
	return "not coalesce(" + strings.Join(conditions, " or ") + ", false)"
}
