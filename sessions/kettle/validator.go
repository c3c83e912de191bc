package kettle

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine/formula"
)

// check is one test that the Data validator makes of a field.
type check struct {
	fails                    string // a formula
	field, code, description string
	isDescribed              bool // The description is the user's own.
}

// validate keeps the rows that pass all checks. The others go to its error hop, or else stop the run.
func validate(s *step) {
	rules := s.all("validator_field")
	s.merge(slices.DeleteFunc(slices.Clone(s.from), func(n *node) bool {
		return slices.ContainsFunc(rules, func(rule *element) bool {
			return rule.on("is_sourcing_values") && rule.get("sourcing_step", "sourcing_transform") == n.name
		})
	}))
	if s.table.Source.Fields == nil {
		s.refuse("no hop brings it rows to check")
		return
	}
	var checks []check
	var working, failures []string
	for _, rule := range rules {
		var listed string
		if rule.on("is_sourcing_values") {
			found := s.findAllowed(rule)
			listed = found.ref() + " is not null"
			working = append(working, found.name)
		}
		checks = append(checks, s.checksOf(rule, listed)...)
	}
	for _, c := range checks {
		failures = append(failures, c.fails)
	}
	s.markRead("validate_all", "concat_errors")
	switch {
	case s.toErrors():
		s.failedRows(checks)
	case s.errorsTo != nil:
		s.filter(noneOf(failures))
	default:
		for _, fails := range failures { // An assert for each, so that the error shows the one at fault.
			s.stopUnless("where", noneOf([]string{fails}))
		}
	}
	s.drop(working...)
}

// findAllowed adds a working column that is null unless a rule's field is among the values that another step gives.
func (s *step) findAllowed(rule *element) column {
	allowed := s.sideNamed(rule.get("sourcing_step", "sourcing_transform"))
	keys := s.joinKeys(allowed, []column{s.column(rule.get("name"))}, []column{allowed.column(rule.get("sourcing_field"))})
	found := s.lookUp(allowed, keys, nil)
	s.drop(keys...)
	return found
}

// checksOf returns a rule's checks in the order that Kettle makes them. listed is the test for values from another step, if it has any.
func (s *step) checksOf(rule *element, listed string) (checks []check) {
	c := s.column(rule.get("name"))
	add := func(code int, fails, description string) {
		own := s.resolve(rule.get("error_description"))
		checks = append(checks, check{
			fails: fails, field: rule.get("name"), code: cmp.Or(s.resolve(rule.get("error_code")), fmt.Sprintf("KVD%03d", code)),
			description: cmp.Or(own, c.name+" "+description), isDescribed: own != "",
		})
	}
	present := "not (" + c.missing() + ")"
	if !rule.on("null_allowed") {
		add(1, c.missing(), "is null")
	}
	if rule.on("only_null_allowed") {
		add(15, present, "is not null")
	}
	stated := s.formatNamed(rule.get("data_type"), rule.get("conversion_mask"))
	if rule.on("data_type_verified") && stated.kind != unknown {
		if c.kind == unknown {
			s.refuse("the type of %q is not known, so it cannot be verified", c.name)
		} else if c.kind != stated.kind || c.kind == date && c.onlyMillis != stated.onlyMillis {
			add(4, "true", "is no "+rule.get("data_type"))
		}
	}
	if rule.get("decimal_symbol") == "," && stated.kind.isNumber() {
		s.refuse("limits with a decimal comma cannot be carried over")
	}
	s.valueChecks(rule, c, stated, listed, func(code int, fails, description string) { add(code, present+" and "+fails, description) })
	return checks
}

// valueChecks adds the checks that Kettle makes only of a value that is not null.
func (s *step) valueChecks(rule *element, c column, stated format, listed string, add func(code int, fails, description string)) {
	with := func(tag string, code int, description string, fails func(setting string) string) {
		if setting := s.resolve(rule.get(tag)); setting != "" {
			add(code, fails(setting), description+" "+setting)
		}
	}
	length := func(operator string) func(string) string {
		return func(setting string) string {
			limit, err := strconv.Atoi(setting)
			if err != nil {
				s.refuse("the length %q is no whole number", setting)
			} else if limit < 0 {
				return "false"
			}
			return fmt.Sprintf("%s %s %d", strings.ReplaceAll(javaLength, "{A}", s.asText(c)), operator, limit)
		}
	}
	compares := func(operator string) func(string) string {
		return func(setting string) string { return s.ordering(c, operator, column{format: stated}, setting) }
	}
	passes := func(prefix, function string) func(string) string {
		return func(setting string) string { return prefix + s.textTest(c, function, formula.Text(setting), setting) }
	}
	with("min_length", 3, "is shorter than", length("<"))
	with("max_length", 2, "is longer than", length(">"))
	with("min_value", 5, "is less than", compares("<"))
	with("max_value", 6, "is greater than", compares(">"))
	var allowed []string
	for _, value := range rule.texts("allowed_value/value") {
		if value == "" {
			allowed = append(allowed, "false")
		} else {
			allowed = append(allowed, compares("=")(s.resolve(value)))
		}
	}
	if listed != "" {
		allowed = []string{listed}
	}
	if allowed != nil {
		add(7, noneOf(allowed), "is no allowed value")
	}
	if rule.on("only_numeric_allowed") && !c.kind.isNumber() {
		if c.kind == unknown {
			s.refuse("the type of %q is not known, and decides whether it is numeric", c.name)
		}
		add(8, passes("not ", "REGEXP")("[0-9]*"), "is not numeric")
	}
	with("start_string", 9, "does not start with", passes("not ", "STARTS WITH"))
	with("end_string", 10, "does not end with", passes("not ", "ENDS WITH"))
	with("start_string_not_allowed", 11, "starts with", passes("", "STARTS WITH"))
	with("end_string_not_allowed", 12, "ends with", passes("", "ENDS WITH"))
	with("regular_expression", 13, "does not match", passes("not ", "REGEXP"))
	with("regular_expression_not_allowed", 14, "matches", passes("", "REGEXP"))
}

// failedRows keeps the rows for the error hop: one for a row's first failure, one for each, or one that tells of them all.
func (s *step) failedRows(checks []check) {
	if checks == nil {
		s.dropAllRows()
		s.errorFields("1", "null", "null", "null")
		return
	}
	if s.errors.get("descriptions_valuename") != "" && slices.ContainsFunc(checks, func(c check) bool { return !c.isDescribed }) {
		s.note("a rule with no description of its own gets other words than Kettle's")
	}
	// Each check has a mark, which is text however the cells are typed.
	mark := func(i int) string { return fmt.Sprintf("'<%d>'", i+1) }
	each := func(write func(i int, c check) string) string {
		parts := make([]string, len(checks))
		for i, c := range checks {
			parts[i] = write(i, c)
		}
		return strings.Join(parts, ", ")
	}
	marks := each(func(i int, c check) string { return fmt.Sprintf("if(%s, %s, null)", c.fails, mark(i)) })
	all := s.on("validate_all")
	if all {
		marks = "nullif(concat_ws(',', " + marks + "), '')"
	} else {
		marks = "coalesce(" + marks + ")"
	}
	failed := s.derive(s.freeName("_failed"), format{kind: text}, marks)
	s.filter(failed.ref() + " is not null")
	if all && !s.on("concat_errors") {
		s.add("split", "column", failed.name, "separator", ",", "rows", true)
	}
	joined := func(part func(check) string) string {
		return "concat_ws(" + formula.Text(s.get("concat_separator")) + ", " + each(func(i int, c check) string {
			return fmt.Sprintf("if(contains(%s, %s), %s, null)", failed.ref(), mark(i), formula.Text(part(c)))
		}) + ")"
	}
	s.errorFields(fmt.Sprintf("length(%s) - length(replace(%[1]s, '<', ''))", failed.ref()),
		joined(func(c check) string { return c.description }),
		joined(func(c check) string { return c.field }),
		joined(func(c check) string { return c.code }))
	s.drop(failed.name)
}
