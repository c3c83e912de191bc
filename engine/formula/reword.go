package formula

import (
	"errors"
	"regexp"
	"strings"

	"decant/engine/diag"
	"decant/engine/duck"
	"decant/internal/lazy"
)

// units are the usual names of the parts of a time.
var units = strings.Fields("year quarter month week day hour minute second")

const formatHint = "a format is written like '%Y-%m-%d %H:%M:%S'"

// faults holds our words for DuckDB's messages about values. A reason may use the groups of its pattern.
var faults = []struct {
	pattern      func() *regexp.Regexp
	reason, hint string
}{
	{lazy.Regexp(`^extract specifier (".*") not recognized`), "no unit $1", "the unit comes first, in single quotes: " + diag.Either(units)},
	{lazy.Regexp(`^Failed to parse format specifier (.*?): `), `"$1" is no format`, formatHint},
	{lazy.Regexp(`^Could not parse string (".*") according to format specifier (".*")`), "$1 does not have the format $2", "try_strptime gives null for such a cell"},
	{lazy.Regexp(`^Unimplemented type for cast \((?:DATE|TIME)`), "a date or a time cannot be cast so", "year(), month(), day() and epoch() give numbers"},
	{lazy.Regexp(`^Unimplemented type for cast \(.* -> (?:DATE|TIME)`), "only text can be cast as a date or a timestamp",
		"make_date() builds a date from numbers, and the cast step reads 20251231 and excel_serial"},
	{lazy.Regexp(`^Could not convert string '(.*)' to BOOL`), `"$1" is not true or false`, "compare it instead, as in answer = 'yes'"},
	{lazy.Regexp(`^Could not convert string '(.*)' to INTERVAL`), `"$1" is not an interval`, "write interval 3 days"},
	{lazy.Regexp(`^Overflow in (\w+) of`), "the result of the $1 has too many digits", "an exact number holds 38; cast(… as double) computes with 15 significant ones"},
	{lazy.Regexp(`can't be cast because the value is out of range|^Could not cast value|^Casting value .* failed`), "a number is too large for its place in the formula",
		"an exact number holds 38 digits, and a count or a position 9"},
	{lazy.Regexp(`^Malformed JSON .* Input: (.*)`), "$1 is not JSON", "if(json_valid(a), …, null) passes over such a cell"},
	{lazy.Regexp(`^Unknown TimeZone ('.*?')`), "no time zone $1", "write one such as 'Asia/Shanghai'"},
	{lazy.Regexp(`^Date out of range: (.*)`), "there is no date $1", "make_date takes the year, the month and the day"},
	{lazy.Regexp(`^(date|timestamp) field value out of range: (".*")`), "there is no $1 $2", "try_cast gives null for such a cell"},
	{lazy.Regexp(`^(missing [)\]]|unexpected \)|no argument for repetition operator|bad repetition operator|invalid escape sequence|invalid perl operator|trailing \\)(.*)`),
		"the regular expression is not valid: $1$2", `put \ before a sign such as ( or * to find the sign itself`},
	{lazy.Regexp(`^Unrecognized Regex option (.*)`), `no flag "$1"`, "'i' ignores case, and 'g' replaces every match"},
	{lazy.Regexp(`^cannot take (square root|logarithm) of (.*)`), "cannot take the $1 of $2", "test the value first, as in if(x > 0, ln(x), null)"},
}

// Reword returns an error of DuckDB's about a formula's values in our words, or as it is if we have none.
func Reword(err error) error {
	failure, ok := errors.AsType[*duck.Error](err)
	if !ok {
		return err
	}
	for _, fault := range faults {
		if match := fault.pattern().FindStringSubmatchIndex(failure.Message); match != nil {
			return diag.Errorf("%s", fault.pattern().ExpandString(nil, fault.reason, failure.Message, match)).Hintf("%s", fault.hint)
		}
	}
	return err
}
