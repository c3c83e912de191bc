package sparksql

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// unit returns the singular of the unit of time that a call names first.
func (s *spark) unit(call rel.Call) string {
	return strings.TrimSuffix(strings.ToLower(s.constant(call, 0, "unit")), "s")
}

var dateParts = map[string]string{
	"year": "year(@1)", "quarter": "quarter(@1)", "month": "month(@1)", "week": "weekofyear(@1)", "day": "day(@1)",
	"isodow": "weekday(@1) + 1", "dow": "dayofweek(@1) - 1", "doy": "dayofyear(@1)", "isoyear": "extract(YEAROFWEEK FROM @1)",
	"hour": "hour(@1)", "minute": "minute(@1)", "second": "second(@1)",
}

func (s *spark) datePart(call rel.Call, args []string) string {
	unit := call.Name
	if len(args) > 1 {
		unit = s.unit(call)
	}
	if dateParts[unit] == "" {
		return s.refuse("it has no date part %q", unit)
	}
	return s.fill(dateParts[unit], args[len(args)-1])
}

// unitCounts holds, for each unit, a count that rises by one wherever a timestamp crosses into the next such unit.
var unitCounts = map[string]string{
	"year": "year(@1)", "quarter": "year(@1) * 4 + quarter(@1)", "month": "year(@1) * 12 + month(@1)", "day": "unix_date(date(@1))",
	"hour": "floor(unix_seconds(@1) / 3600)", "minute": "floor(unix_seconds(@1) / 60)", "second": "unix_seconds(@1)",
}

func (s *spark) dateDiff(call rel.Call, args []string) string {
	count := func(unit string, arg int) string {
		return "(" + s.fill(unitCounts[unit], sqlgen.Cast(args[arg], "TIMESTAMP", false)) + ")"
	}
	unit := s.unit(call)
	if unitCounts[unit] == "" {
		return s.refuse("date_diff() has no unit %q there", unit)
	}
	return count(unit, 2) + " - " + count(unit, 1)
}

func (s *spark) dateTrunc(call rel.Call, args []string) string {
	unit := s.unit(call)
	if unitCounts[unit] == "" && unit != "week" {
		return s.refuse("date_trunc() has no unit %q there", unit)
	}
	return "date_trunc('" + unit + "', " + args[1] + ")"
}

// span is an interval, whose months and days have no fixed length.
type span struct{ months, days, micros int64 }

var spanUnits = map[string]span{
	"year": {months: 12}, "quarter": {months: 3}, "month": {months: 1}, "week": {days: 7}, "day": {days: 1},
	"hour": {micros: 3600e6}, "minute": {micros: 60e6}, "second": {micros: 1e6}, "millisecond": {micros: 1e3},
}

// spanOf reads the constant of a rel.Interval, such as '1 month 3 days'.
func (s *spark) spanOf(call rel.Call) (total span) {
	text := s.constant(call, 0, "text")
	words := strings.Fields(strings.ToLower(text))
	for i := 0; i == 0 || i < len(words); i += 2 {
		pair := slices.Concat(words[i:], []string{"", ""})
		count, err := strconv.ParseInt(pair[0], 10, 32)
		unit, known := spanUnits[strings.TrimSuffix(pair[1], "s")]
		if err != nil || !known {
			s.refuse("an interval is whole numbers of years, months, weeks, days, hours, minutes or seconds there, not %q", text)
		}
		total = span{total.months + count*unit.months, total.days + count*unit.days, total.micros + count*unit.micros}
	}
	return total
}

// times returns the interval that is count times the span.
func (p span) times(count string) string {
	return fmt.Sprintf("make_interval(0, int(%[1]s * %[2]d), 0, int(%[1]s * %[3]d), 0, 0, %[1]s * CAST(%[4]de-6BD AS DECIMAL(18,6)))",
		count, p.months, p.days, p.micros)
}

func (s *spark) timeBucket(call rel.Call, args []string) string {
	interval, isConstant := call.Args[0].(rel.Call)
	if !isConstant || interval.Name != rel.Interval || len(args) != 3 {
		return s.refuse("time_bucket() takes a constant interval and an origin there")
	}
	size := s.spanOf(interval)
	if size.months > 0 {
		months := func(at string) string { return strings.ReplaceAll(unitCounts["month"], "@1", at) }
		return s.fill("timestampadd(MONTH, -pmod("+months("@1")+" - ("+months("@2")+"), "+fmt.Sprint(size.months)+"), date_trunc('month', @1))",
			args[1], args[2])
	}
	micros := cmp.Or(size.days*24*spanUnits["hour"].micros+size.micros, 1)
	return s.fill("timestamp_micros(unix_micros(@1) - pmod(unix_micros(@1) - unix_micros(@2), "+fmt.Sprint(micros)+"))", args[1], args[2])
}

// timeArithmetic writes + or - where a date, a timestamp or an interval takes part.
func (s *spark) timeArithmetic(call rel.Call, args []string) string {
	left, right := call.Args[0].Type().Kind, call.Args[len(args)-1].Type().Kind
	if call.Name == "+" && right.IsTime() {
		left, right = right, left
		args = []string{args[1], args[0]}
	}
	switch {
	case call.Name != "+" && call.Name != "-":
	case left == rel.Date && right == rel.Integer:
		return "date_add(" + args[0] + ", int(" + call.Name + args[1] + "))"
	case left == rel.Date && right == rel.Date:
		return "datediff(" + args[0] + ", " + args[1] + ")"
	case left.IsTime() && right == rel.Other:
		return sqlgen.Cast(args[0], "TIMESTAMP", false) + " " + call.Name + " " + args[1]
	}
	return s.refuseWith(Refuse("it has no %s %s %s", left, call.Name, right).Hintf("date_diff() counts the time between two timestamps"))
}
