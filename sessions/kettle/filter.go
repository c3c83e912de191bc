package kettle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"decant/engine/formula"
	"decant/internal/lazy"
)

func filterRows(s *step) {
	whenTrue, whenFalse := s.get("send_true_to"), s.get("send_false_to")
	where := s.condition(s.first("compare/condition"), s.target != nil && s.target.name == whenFalse)
	s.routed = whenTrue != "" || whenFalse != ""
	if s.routed && s.target != nil {
		switch name := s.target.name; {
		case whenTrue == whenFalse:
			return
		case name == whenFalse:
			where = "not (" + where + ")"
		case name != whenTrue:
			s.refuse("the hop to %q is neither its true nor its false one", name)
		}
	}
	s.filter(where)
}

// condition returns the formula for a condition, whose parts Kettle works out from left to right.
// Kettle's conditions are never null. A filter takes null as false anyway, so null is turned into false only under a negation.
func (s *step) condition(e *element, negated bool) string {
	var where, joinedBy string
	parts := e.all("conditions/condition")
	negated = negated || e.on("negated") || slices.Contains(e.texts("conditions/condition/operator"), "XOR")
	if parts == nil {
		where = s.comparison(e)
		if negated {
			where = "coalesce(" + where + ", false)"
		}
	}
	for i, part := range parts {
		operator := strings.ToLower(part.get("operator"))
		next := s.condition(part, negated || strings.HasSuffix(operator, "not"))
		if part.all("conditions/condition") != nil {
			next = "(" + next + ")"
		}
		if i > 1 && operator != joinedBy {
			where = "(" + where + ")"
		}
		joinedBy = operator
		switch {
		case i == 0:
			where = next
		case operator == "and", operator == "or", operator == "and not", operator == "or not":
			where += " " + operator + " " + next
		case operator == "xor":
			where = fmt.Sprintf("(%s) <> (%s)", where, next)
		default:
			s.refuse("the operator %q cannot be carried over", operator)
		}
	}
	if e.on("negated") {
		return "not (" + where + ")"
	}
	return where
}

func (s *step) comparison(e *element) string {
	function := strings.ToUpper(cmp.Or(e.get("function"), "="))
	constant := e.get("value/text")
	isNull := e.on("value/isnull")
	if function == "TRUE" {
		return "true"
	}
	if e.get("leftvalue") == "" {
		s.refuse("a condition names no field")
		return ""
	}
	left := s.column(e.get("leftvalue"))
	missing := left.missing()
	var right column
	if name := e.get("rightvalue"); name != "" {
		right = s.column(name)
	} else {
		right.format = s.formatOf(e.first("value"))
		if isNull {
			constant = ""
		}
	}
	switch function {
	case "IS NULL":
		return missing
	case "IS NOT NULL":
		return "not (" + missing + ")"
	case "=", "<>", "<", "<=", ">", ">=":
		if !s.isHop && (function == "<" || function == "<=") {
			s.note("null is less than any value, as in Kettle today; from late 2017 to 2022, < and <= were false for it")
		}
		if right.name == "" && constant == "" {
			present, atMost := "not ("+missing+")", missing
			if s.isHop {
				atMost = "false"
			}
			return map[string]string{"=": missing, "<>": present, "<": "false", "<=": atMost, ">": present, ">=": "true"}[function]
		}
		return s.ordering(left, function, right, constant)
	}
	if right.name != "" {
		return s.textTest(left, function, s.asText(right), "")
	}
	return s.textTest(left, function, formula.Text(constant), constant)
}

// ordering compares in the type of the left side. Null equals null and is less than any value, but in Hop it fails < and <=.
func (s *step) ordering(left column, operator string, right column, constant string) string {
	a, b := left.ref(), right.ref()
	as := cmp.Or(left.kind, right.kind)
	switch {
	case right.name == "":
		b = s.comparand(constant, right.format, as)
	case as == text:
		b = "nullif(" + s.asText(right) + ", '')"
	case as == integer:
		b = asInteger(b, right.kind)
	}
	if as == text && left.kind == text && (right.name != "" || operator[0] == '<' && operator != "<>") {
		a = "nullif(" + a + ", '')"
	}
	if left.kind == text && left.ignoresCase {
		a, b = "lower("+a+")", "lower("+b+")"
	}
	switch {
	case operator == "=" && right.name != "":
		return a + " is not distinct from " + b
	case operator == "<>":
		return a + " is distinct from " + b
	case operator == "<" && !s.isHop && right.name != "":
		return fmt.Sprintf("coalesce(%s < %s, %[2]s is not null)", a, b)
	case operator[0] == '<' && !s.isHop:
		return fmt.Sprintf("coalesce(%s %s %s, %[1]s is null)", a, operator, b)
	case right.name == "", operator[0] == '<':
		return a + " " + operator + " " + b
	case operator == ">":
		return fmt.Sprintf("coalesce(%s > %s, %[1]s is not null)", a, b)
	}
	return fmt.Sprintf("coalesce(%s >= %s, %[2]s is null)", a, b)
}

// comparand returns a constant, written in its own format, as a value of some kind.
func (s *step) comparand(constant string, own format, as kind) string {
	switch {
	case as == date:
		return s.readDate("strptime", formula.Text(constant), own)
	case as == boolean:
		return fmt.Sprint(isYes(constant) || constant == "1")
	case as.isNumber():
		digits := strings.TrimSpace(constant)
		if strings.Contains(own.mask, ",") {
			digits = strings.ReplaceAll(digits, ",", "")
		}
		if !anyNumber().MatchString(digits) {
			s.refuse("%q is compared with a number, and is none", constant)
		} else if as == integer && strings.Contains(digits, ".") {
			return asInteger(digits, own.kind)
		}
		return digits
	}
	return formula.Text(constant)
}

var anyNumber = lazy.Regexp(`^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// textTest is for the functions that read both sides as text. constant is the right side, if that is no field.
func (s *step) textTest(left column, function, right, constant string) string {
	value := left.ref()
	if left.kind.isNumber() && left.raw {
		value += " + 0"
	} else if left.kind == date || left.kind == boolean {
		value = s.asText(left)
	}
	test := ""
	switch {
	case function == "CONTAINS", function == "STARTS WITH", function == "ENDS WITH":
		test = fmt.Sprintf("%s(%s, %s)", strings.ReplaceAll(strings.ToLower(function), " ", "_"), value, right)
	case constant == "":
		s.refuse("%s can be carried over only with a constant", function)
	case function == "IN LIST":
		var items []string
		for item := range strings.SplitSeq(strings.ReplaceAll(constant, `\;`, "\x00"), ";") {
			items = append(items, formula.Text(strings.NewReplacer("\x00", ";", `\`, "").Replace(item)))
		}
		test = fmt.Sprintf("cast(%s as text) in (%s)", value, strings.Join(items, ", "))
	case function == "LIKE":
		constant = strings.NewReplacer("%", ".*", "?", ".").Replace(constant)
		fallthrough
	case function == "REGEXP":
		test = fmt.Sprintf("regexp_full_match(nullif(concat(%s), ''), %s)", value, formula.Text(s.regex(constant)))
	default:
		s.refuse("the function %s cannot be carried over", function)
	}
	return test
}
