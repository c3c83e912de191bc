package formula

import (
	"slices"
	"strings"
	"time"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
)

// Within a formula, a timestamp is what the recipe's clocks show, so any function gives its calendar parts.
// One that is an instant still holds that instant, for what compares, subtracts or converts it.

// onClock returns an instant as the recipe's clocks show it, and any other value as it is.
func onClock(value rel.Expr) rel.Expr {
	if !value.Type().Zoned {
		return value
	}
	return rel.Apply(rel.ToClock, rel.Timestamp, value)
}

// instantIn undoes onClock, and reports whether the value was an instant.
func instantIn(value rel.Expr) (rel.Expr, bool) {
	if call, ok := value.(rel.Call); ok && call.Name == rel.ToClock && len(call.Args) == 1 {
		return call.Args[0], true
	}
	return value, false
}

// toInstant returns any date or timestamp as an instant.
func toInstant(value rel.Expr) rel.Expr {
	if instant, ok := instantIn(value); ok {
		return instant
	}
	return rel.InstantOf(rel.ToInstant, convert(value, rel.Of(rel.Timestamp)))
}

func instantLiteral(at time.Time) rel.Expr {
	return onClock(rel.Literal{Text: at.UTC().Format(cells.TimestampLayout), T: rel.Instant()})
}

// meetAsInstants reports whether some times are set against each other as instants.
// A constant one, such as now(), leaves clock times as they are.
func meetAsInstants(values []rel.Expr) bool {
	instants, clocks := false, false
	for _, value := range values {
		_, isInstant := instantIn(value)
		if isInstant && rel.ReadsColumn(value) {
			return true
		}
		instants = instants || isInstant
		clocks = clocks || !isInstant && value.Type().Kind != rel.Unknown
	}
	return instants && !clocks
}

// atTimeZone gives an instant on the clocks of a zone, and takes any other time to be on them.
func atTimeZone(value, zone rel.Expr) rel.Expr {
	if instant, ok := instantIn(value); ok {
		return rel.Apply(rel.ToClock, rel.Timestamp, instant, zone)
	}
	return onClock(rel.InstantOf(rel.ToInstant, convert(value, rel.Of(rel.Timestamp)), zone))
}

// DuckDB's names for the units that need more than its own functions do.
var (
	weekUnits  = strings.Fields("week weeks w weekofyear yearweek")
	hourUnits  = strings.Fields("hour hours h hr hrs")
	shortUnits = strings.Fields(`minute minutes m min mins second seconds s sec secs epoch
		millisecond milliseconds ms msec msecs msecond mseconds microsecond microseconds us usec usecs usecond useconds`)
)

// unitOf returns a constant unit in small letters, or nothing.
func unitOf(unit rel.Expr) string {
	literal, _ := unit.(rel.Literal)
	return strings.ToLower(literal.Text)
}

// dateDiff counts the boundaries of a unit between two times.
func (b *binder) dateDiff(t term, unit, from, to rel.Expr) term {
	diff := func(unit, from, to rel.Expr) rel.Expr {
		return rel.Call{Name: "date_diff", Args: []rel.Expr{unit, from, to}, T: rel.Exact(0)}
	}
	type rule struct {
		units []string
		count func(unit, from, to rel.Expr) rel.Expr
	}
	rules := []rule{{weekUnits, func(_, from, to rel.Expr) rel.Expr { // DuckDB would count whole weeks
		monday := func(at rel.Expr) rel.Expr { return rel.Apply("date_trunc", rel.Timestamp, rel.TextOf("week"), at) }
		days, seven := diff(rel.TextOf("day"), monday(from), monday(to)), rel.Literal{Text: "7", T: rel.Of(rel.Integer)}
		return rel.Call{Name: "//", Args: []rel.Expr{days, seven}, T: rel.Exact(0)}
	}}}
	if meetAsInstants([]rel.Expr{from, to}) {
		rules = append(rules, rule{hourUnits, func(unit, from, to rel.Expr) rel.Expr { // not every zone's hours start with UTC's
			return diff(unit, b.truncateInstant(rel.TextOf("hour"), from), b.truncateInstant(rel.TextOf("hour"), to))
		}}, rule{shortUnits, func(unit, from, to rel.Expr) rel.Expr { return diff(unit, toInstant(from), toInstant(to)) }})
	}
	if _, constant := unit.(rel.Literal); constant {
		at := slices.IndexFunc(rules, func(r rule) bool { return slices.Contains(r.units, unitOf(unit)) })
		if at < 0 {
			return b.typed(t, "date_diff", []rel.Expr{unit, from, to})
		}
		t.expr = rules[at].count(unit, from, to)
		return t
	}
	t.expr = b.share([]rel.Expr{unit, from, to}, 3, func(args []rel.Expr) rel.Expr {
		count := diff(args[0], args[1], args[2])
		for _, rule := range rules {
			among := []rel.Expr{rel.Apply("lower", rel.Text, args[0])}
			for _, name := range rule.units {
				among = append(among, rel.TextOf(name))
			}
			count = rel.If(rel.Apply("in", rel.Boolean, among...), rule.count(args[0], args[1], args[2]), count)
		}
		return count
	})
	return t
}

func (b *binder) dateTrunc(t term, unit, value rel.Expr) term {
	if _, ok := instantIn(value); ok && slices.Contains(slices.Concat(hourUnits, shortUnits), unitOf(unit)) {
		t.expr = onClock(b.truncateInstant(unit, value))
		return t
	}
	t = b.typed(t, "date_trunc", []rel.Expr{unit, value})
	if value.Type().Kind == rel.Date { // DuckDB would add a time of day
		t.expr = convert(t.expr, rel.Of(rel.Date))
	}
	return t
}

// truncateInstant returns the instant at which the hour, or a shorter unit, began on the recipe's clocks.
func (b *binder) truncateInstant(unit, value rel.Expr) rel.Expr {
	return b.share([]rel.Expr{value}, 1, func(shared []rel.Expr) rel.Expr {
		return rel.InstantOf(rel.AtOffsetOf, rel.Apply("date_trunc", rel.Timestamp, unit, shared[0]), toInstant(shared[0]))
	})
}

// unlistedOnTimes binds those of DuckDB's other functions that would read its clock, or take a clock time for UTC.
func (b *binder) unlistedOnTimes(t term, name string, args []term) (term, bool) {
	switch {
	case b.involvesDuration(args):
		return b.onDurations(t, name, args)
	case name == "age" && len(args) == 1:
		today, _ := b.clock("today")
		return b.unlisted(t, name, []term{{expr: convert(today, rel.Of(rel.Timestamp))}, args[0]}), true
	case name == "ago" && len(args) == 1:
		now, _ := b.clock("now")
		return b.arithmetic(t, "-", []term{{expr: now}, {expr: rel.Apply(rel.Interval, rel.Other, b.asIs(args[0]))}}), true
	case (name == "current_localtime" || name == "get_current_time") && len(args) == 0:
		now, _ := b.clock("now")
		t.expr = rel.Apply(rel.TimeOfDay, rel.Duration, now)
		return t, true
	case name == "make_timestamptz" && len(args) == 6:
		return b.unlisted(t, name, append(args, term{form: quotedTerm, text: b.now.Location().String()})), true
	case slices.Contains([]string{"epoch_ms", "epoch_us", "epoch_ns"}, name) && len(args) == 1:
		if b.typeOf(args[0]).Kind.IsTime() {
			return b.typed(t, name, []rel.Expr{toInstant(b.asTime(args[0]))}), true
		}
		t = b.unlisted(t, name, args)
		if t.expr.Type().Kind == rel.Timestamp { // epoch_ms also goes the other way
			t.expr = onClock(rel.Convert{Arg: t.expr, T: rel.Instant()})
		}
		return t, true
	case (name == "date_sub" || name == "datesub") && len(args) == 3 && b.involvesTime(args):
		unit, times := b.asText(args[0]), each(args[1:], b.asTime)
		if meetAsInstants(times) && slices.Contains(slices.Concat(hourUnits, shortUnits), unitOf(unit)) {
			return b.typed(t, name, []rel.Expr{unit, toInstant(times[0]), toInstant(times[1])}), true
		}
	}
	return t, false
}

// checkFormat refuses the parts of a format that DuckDB would get wrong, or a format with no parts, and reports whether all is well.
func (b *binder) checkFormat(function string, format term) bool {
	if format.form == quotedTerm && !strings.Contains(format.text, "%") {
		b.fail(format.at, diag.Usagef("the format %s names no part of a time", diag.Quote(format.text)).Hintf("%s", formatHint))
	}
	rel.Walk(b.asIs(format), func(e rel.Expr) {
		literal, _ := e.(rel.Literal)
		switch parts := strings.ReplaceAll(literal.Text, "%%", ""); {
		case strings.Contains(parts, "%Z"):
			b.fail(format.at, diag.Usagef("%%Z is a zone's abbreviation, which may stand for several offsets").
				Hintf("use %%z for an offset, or put the abbreviation in the format as text and name the zone with at time zone"))
		case strings.Contains(parts, "%z") && function == "strftime" && b.now.Location() != time.UTC:
			b.fail(format.at, diag.Usagef("strftime writes %%z only in UTC").Hintf("the cast step writes the offset of the recipe's timezone"))
		}
	})
	return b.err == nil
}
