package formula

import (
	"slices"

	"decant/engine/diag"
	"decant/engine/rel"
)

// A duration is an interval with no days or months in it, so that equal ones are spelt alike.

func isDuration(value rel.Expr) bool { return value.Type().Kind == rel.Duration }

func (b *binder) involvesDuration(args []term) bool {
	return slices.ContainsFunc(args, func(arg term) bool { return b.typeOf(arg).Kind == rel.Duration })
}

// durationArithmetic gives a timestamp for a date with a time, a number for one duration divided by another, and otherwise a duration.
func (b *binder) durationArithmetic(t term, operator string, args []term) term {
	scales := operator == "*" || operator == "/"
	values := each(args, func(arg term) rel.Expr {
		kind := b.typeOf(arg).Kind
		if literal, ok := literalOf(arg.text, rel.Duration); ok && arg.flexible() {
			return literal
		}
		switch {
		case scales && kind != rel.Duration && kind != rel.Other:
			return convert(b.asNumber(arg), rel.Of(rel.Float))
		case kind == rel.Unknown:
			return b.as(arg, rel.Duration, "a time")
		case arg.flexible():
			return b.asTime(arg)
		}
		return b.asValue(arg)
	})
	isSpan := func(value rel.Expr) bool { return isDuration(value) || value.Type().Kind == rel.Other }
	first, last := values[0], values[len(values)-1]
	switch {
	case first.Type().Kind.IsTime() || last.Type().Kind.IsTime():
		return b.move(t, operator, values)
	case operator == "/" && isSpan(first) && isSpan(last):
		t.expr = rel.Apply("/", rel.Float, b.typed(t, "epoch", values[:1]).expr, b.typed(t, "epoch", values[1:]).expr)
		return t
	case !scales && (!isSpan(first) || !isSpan(last)):
		t.expr = b.fail(t.at, diag.Typef("%s does not take %s and %s", operator, first.Type(), last.Type()).
			Hintf("write a span as '0:30' or interval 30 minutes"))
		return t
	}
	var result rel.Type
	for _, value := range values {
		if isDuration(value) {
			result = rel.Unify(result, value.Type())
		}
	}
	t.expr = rel.Call{Name: rel.Elapsed, Args: []rel.Expr{b.typed(t, operator, values).expr}, T: result}
	return t
}

// onDurations binds the listed functions that take durations as they do timestamps, and reports whether this is such a call.
func (b *binder) onDurations(t term, name string, args []term) (term, bool) {
	switch {
	case !b.involvesDuration(args):
	case slices.Contains([]string{"hour", "minute", "second", "epoch"}, name):
		return b.typed(t, name, each(args, b.asValue)), true
	case name == "date_diff":
		midnight := rel.Literal{Text: "1970-01-01", T: rel.Of(rel.Timestamp)}
		times := each(args[1:], func(arg term) rel.Expr {
			return rel.Apply("+", rel.Timestamp, midnight, b.as(arg, rel.Duration, "a time"))
		})
		return b.dateDiff(t, b.asText(args[0]), times[0], times[1]), true
	}
	return t, false
}

// between returns the column for a value that is the time between two timestamps, and reports whether it is one.
// Its cells count whole days, as in 1 day 02:00:00, and later steps read them as durations.
func between(value rel.Expr) (rel.Expr, bool) {
	call, ok := value.(rel.Call)
	if !ok || call.Name != "-" || call.T.Kind != rel.Other || !call.Args[0].Type().Kind.IsTime() {
		return nil, false
	}
	return rel.Chosen{Cell: rel.Format{Arg: value}, Value: rel.Apply(rel.Elapsed, rel.Duration, value), T: rel.Of(rel.Duration)}, true
}
