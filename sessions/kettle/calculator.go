package kettle

import (
	"cmp"
	"slices"
	"strings"

	"decant/engine/spec"
)

// calculation is one of the Calculator's operations, as a formula over its fields {A}, {B} and {C}.
type calculation struct {
	formula string // A {unit} in it is the last place of a number with B decimals.
	gives   kind   // unknown for the type of A, which Kettle also turns the other fields into
	// ofIntegers is the formula where A is an integer, if that differs.
	ofIntegers string
}

var calculations = map[string]calculation{
	"COPY_FIELD":     {formula: "{A}"},
	"ADD":            {formula: "{A} + {B}"},
	"ADD3":           {formula: "{A} + {B} + {C}"},
	"SUBTRACT":       {formula: "{A} - {B}"},
	"MULTIPLY":       {formula: "{A} * {B}"},
	"DIVIDE":         {formula: "{A} / {B}", ofIntegers: "{A} // {B}"},
	"REMAINDER":      {formula: "{A} % {B}"},
	"SQUARE":         {formula: "{A} * {A}"},
	"SQUARE_ROOT":    {formula: "sqrt({A})", ofIntegers: "cast(round(sqrt({A})) as bigint)"},
	"PERCENT_1":      {formula: "100 * {A} / {B}", ofIntegers: "100 * {A} // {B}"},
	"PERCENT_2":      {formula: "{A} - {A} * {B} / 100", ofIntegers: "{A} - {A} * {B} // 100"},
	"PERCENT_3":      {formula: "{A} + {A} * {B} / 100", ofIntegers: "{A} + {A} * {B} // 100"},
	"COMBINATION_1":  {formula: "{A} + {B} * {C}"},
	"COMBINATION_2":  {formula: "sqrt({A} * {A} + {B} * {B})", ofIntegers: "cast(round(sqrt({A} * {A} + {B} * {B})) as bigint)"},
	"ROUND_1":        {formula: "floor({A} + 0.5)"},
	"ROUND_2":        {formula: rounded(roundsAway[halfCeiling])},
	"ROUND_STD_1":    {formula: "round({A})"},
	"ROUND_STD_2":    {formula: rounded(roundsAway[halfUp])},
	"ROUND_CUSTOM_1": {formula: strings.ReplaceAll(roundedBy("{B}"), "{unit}", "1")},
	"ROUND_CUSTOM_2": {formula: roundedBy("{C}")},
	"CEIL":           {formula: "ceil({A})"},
	"FLOOR":          {formula: "floor({A})"},
	"ABS":            {formula: "abs({A})"},
	"NVL":            {formula: "coalesce({A}, {B})"},

	"UPPER_CASE":           {formula: javaUpper, gives: text},
	"LOWER_CASE":           {formula: javaLower, gives: text},
	"REMOVE_CR":            {formula: "replace({A}, chr(13), '')", gives: text},
	"REMOVE_LF":            {formula: "replace({A}, chr(10), '')", gives: text},
	"REMOVE_CRLF":          {formula: `regexp_replace({A}, '[\r\n]', '', 'g')`, gives: text},
	"REMOVE_TAB":           {formula: "replace({A}, chr(9), '')", gives: text},
	"GET_ONLY_DIGITS":      {formula: `regexp_replace({A}, '\P{Nd}', '', 'g')`, gives: text},
	"REMOVE_DIGITS":        {formula: `regexp_replace({A}, '\p{Nd}', '', 'g')`, gives: text},
	"STRING_LEN":           {formula: javaLength, gives: integer},
	"LEVENSHTEIN_DISTANCE": {formula: javaLevenshtein(), gives: integer},

	"ADD_DAYS":              {formula: "{A} + to_days({B})", gives: date},
	"ADD_MONTHS":            {formula: "{A} + to_months({B})", gives: date},
	"ADD_HOURS":             {formula: "{A} + to_hours({B})", gives: date},
	"ADD_MINUTES":           {formula: "{A} + to_minutes({B})", gives: date},
	"ADD_SECONDS":           {formula: "{A} + to_seconds({B})", gives: date},
	"REMOVE_TIME_FROM_DATE": {formula: "date_trunc('day', {A})", gives: date},
	"YEAR_OF_DATE":          {formula: "year({A})", gives: integer},
	"QUARTER_OF_DATE":       {formula: "quarter({A})", gives: integer},
	"MONTH_OF_DATE":         {formula: "month({A})", gives: integer},
	"DAY_OF_YEAR":           {formula: "date_part('doy', {A})", gives: integer},
	"DAY_OF_MONTH":          {formula: "day({A})", gives: integer},
	"DAY_OF_WEEK":           {formula: "isodow({A}) % 7 + 1", gives: integer},
	"WEEK_OF_YEAR":          {formula: "(date_part('doy', {A} + to_days(6 - isodow({A}) % 7)) + 6) // 7", gives: integer},
	"WEEK_OF_YEAR_ISO8601":  {formula: "week({A})", gives: integer},
	"YEAR_OF_DATE_ISO8601":  {formula: "date_part('isoyear', {A})", gives: integer},
	"HOUR_OF_DAY":           {formula: "hour({A})", gives: integer},
	"MINUTE_OF_HOUR":        {formula: "minute({A})", gives: integer},
	"SECOND_OF_MINUTE":      {formula: "second({A})", gives: integer},
	"DATE_DIFF":             {formula: "date_diff('millisecond', {B}, {A}) // 86400000", gives: integer},
	"DATE_DIFF_HR":          {formula: "date_diff('millisecond', {B}, {A}) // 3600000", gives: integer},
	"DATE_DIFF_MN":          {formula: "date_diff('millisecond', {B}, {A}) // 60000", gives: integer},
	"DATE_DIFF_SEC":         {formula: "date_diff('millisecond', {B}, {A}) // 1000", gives: integer},
	"DATE_DIFF_MSEC":        {formula: "date_diff('millisecond', {B}, {A})", gives: integer},
}

func calculate(s *step) {
	var temporary []string
	for _, e := range s.all("calculation") {
		name := s.freeName(e.get("field_name"))
		as := s.formatOf(e)
		code := e.get("calc_type")
		if e.on("remove") {
			temporary = append(temporary, name)
		}
		switch how, known := calculations[code]; {
		case code == "CONSTANT":
			s.constant(name, as.over(format{kind: text}), spec.Plain(e.get("field_a")))
		case known:
			s.convert(s.calculated(name, code, how, e), as)
		default:
			s.refuse("the calculation %s cannot be carried over", code)
		}
	}
	s.drop(temporary...)
}

// calculated adds the column for one calculation, in the type that Kettle computes it in.
func (s *step) calculated(name, code string, how calculation, e *element) column {
	var fields []column
	toDecimals := strings.Contains(how.formula, "{unit}")
	for _, letter := range []string{"A", "B", "C"} {
		if strings.Contains(how.formula, "{"+letter+"}") || letter == "B" && toDecimals {
			fields = append(fields, s.column(e.get("field_"+letter)))
		}
	}
	a := fields[0]
	formula := how.formula
	result := format{kind: cmp.Or(how.gives, a.kind)}
	joinsText := (code == "ADD" || code == "ADD3") && (a.kind == text || a.kind == unknown && s.formatOf(e).kind == text)
	switch {
	case joinsText:
		formula = strings.ReplaceAll(formula, "+", "||")
		result.kind = text
	case code == "COPY_FIELD", code == "NVL":
		result = a.format
	case how.gives == unknown && slices.ContainsFunc(fields, func(c column) bool { return c.kind != unknown && !c.kind.isNumber() }):
		s.refuse("the calculation %s of what is no number cannot be carried over", code)
	case a.kind == integer:
		formula = cmp.Or(how.ofIntegers, formula)
	case a.kind == unknown && how.gives == unknown:
		result.kind = number
		if len(fields) > 1 && !strings.HasPrefix(code, "ROUND") || how.ofIntegers != "" {
			s.note("if %q holds integers, Kettle works out %q in integers, and the recipe does not", a.name, name)
		}
	}
	if how.ofIntegers != "" && strings.Contains(how.formula, "/ {B}") {
		s.note("division by zero gives null")
	} else if code == "WEEK_OF_YEAR" {
		s.note("weeks start on Sunday and the first holds 1 January, where Kettle follows its locale")
	}
	var working, pairs []string
	if toDecimals {
		formula, working = s.withUnit(formula, a, fields[1])
	}
	for i, c := range fields {
		value := c.ref()
		if result.kind == text && c.kind != unknown {
			value = s.asText(c)
		} else if how.gives == unknown && a.kind == integer || how.gives == date && i > 0 {
			value = asInteger(value, c.kind)
		}
		pairs = append(pairs, "{"+"ABC"[i:i+1]+"}", value)
	}
	c := s.derive(name, result, strings.NewReplacer(pairs...).Replace(formula))
	s.drop(working...)
	c.raw = code == "COPY_FIELD" && a.raw
	return s.set(c)
}
