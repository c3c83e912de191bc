package formula

import (
	"slices"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
)

// A duration is an interval with no days or months in it, so that equal ones are spelt alike.

func isDuration(value rel.Expr) bool { return value.Type().Kind == rel.Duration }

func (b *binder) involvesDuration(args []term) bool {
	return slices.ContainsFunc(args, func(arg term) bool { return b.typeOf(arg).Kind == rel.Duration })
}

// durationLiteral reads text as a cell of a column of type t.
func durationLiteral(text string, t rel.Type) (rel.Expr, bool) {
	reader := cells.NewReader(t, nil)
	span, ok := reader.Duration(cells.Trim([]byte(text)))
	return rel.Literal{Text: string(cells.AppendDuration(nil, span, rel.Plain)), T: t.Computed()}, ok
}

// askUnit fails for a term whose cells, like 4:35, do not tell their unit.
func (b *binder) askUnit(arg term) {
	name := "NAME"
	if arg.form == columnTerm {
		name = b.schema[arg.index].Name
	}
	b.fail(arg.at, diag.Typef("in %s, a time like 4:35 may be hours or minutes", b.describe(arg)).
		Hintf("add types: {%s: time hours-first} or minutes-first to the source", name))
}

// inOneUnit returns terms with their quoted times read as the durations beside them are. It asks for
// the unit of 4:35 if that meets a time that has one, or with compares, if it meets an interval.
func (b *binder) inOneUnit(terms []term, compares bool) []term {
	var together rel.Type
	for _, one := range terms {
		if own := b.typeOf(one); own.Kind == rel.Duration {
			together = rel.Unify(together, own)
		}
	}
	if together.Kind == rel.Unknown {
		return terms
	}
	open := slices.IndexFunc(terms, func(one term) bool { return b.typeOf(one).Spelling == rel.NoSeconds })
	read := slices.Clone(terms)
	for i, one := range terms {
		own := b.typeOf(one)
		if literal, ok := durationLiteral(one.text, together); ok && one.flexible() {
			own, read[i] = cells.TypeOf(one.text), term{expr: literal, at: one.at}
		}
		if open < 0 {
			continue
		}
		ofOpen := b.typeOf(terms[open])
		hasSeconds := own.Kind == rel.Duration && own.Spelling == rel.Plain
		// Results and databases do not tell whether they are clock times, so the side with two parts decides.
		if hasSeconds && !ofOpen.Clock || own.Spelling == rel.MinutesFirst || compares && own.Kind == rel.Other {
			b.askUnit(terms[open])
		}
	}
	return read
}

// castToTime reads 9:05 with hours first, as SQL does, unless its column has minutes first.
func (b *binder) castToTime(arg term, orNull bool) rel.Expr {
	if literal, ok := literalOf(arg.text, rel.Duration); ok && arg.flexible() {
		return literal
	}
	own := b.typeOf(arg)
	value := b.asValue(arg)
	switch {
	case own.Kind.IsText() || orNull && own.HasInvalid && (own.Spelling == rel.NoSeconds || own.Clock):
		const pattern = `(\d{4}-\d\d-\d\d[ T])?(([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?|24:00(:00)?)`
		complaint := diag.Errorf("is not spelt like 23:59 or 23:59:59").Hintf("the cast step reads other spellings")
		value = b.guard(mismatch(pattern), rel.Convert{Arg: b.asText(arg), T: rel.Of(rel.Text), OrNull: orNull}, complaint)
	case own.Kind == rel.Duration:
		return rel.Convert{Arg: value, T: rel.Of(rel.Duration)}
	case own.Kind != rel.Timestamp && own.Kind != rel.Other && own.Kind != rel.Unknown:
		return b.fail(arg.at, diag.Typef("%s cannot be cast as time", b.describe(arg)))
	}
	return rel.Apply(rel.TimeOfDay, rel.Duration, value)
}

// durationArithmetic gives a timestamp for a date with a time, a number for one duration divided by another, and otherwise a duration.
func (b *binder) durationArithmetic(t term, operator string, args []term) term {
	scales := operator == "*" || operator == "/"
	values := each(b.inOneUnit(args, operator == "/"), func(arg term) rel.Expr {
		kind := b.typeOf(arg).Kind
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
			result = rel.Unify(result, value.Type()).Computed()
		}
	}
	if operator == "-" && len(args) == 2 && result.Spelling == rel.NoSeconds && !slices.ContainsFunc(args, term.flexible) {
		result.Spelling = rel.HoursMinutes // what are subtracted from each other are times of day
	}
	t.expr = rel.Call{Name: rel.Elapsed, Args: []rel.Expr{b.typed(t, operator, values).expr}, T: result}
	return t
}

// onDurations binds the functions that take durations as they do timestamps, and reports whether this is such a call.
func (b *binder) onDurations(t term, name string, args []term) (term, bool) {
	switch {
	case !b.involvesDuration(args):
	case slices.Contains([]string{"date_part", "datepart"}, name) && len(args) == 2:
		if unit := unitOf(b.asText(args[0])); slices.Contains([]string{"hour", "minute", "second", "epoch"}, unit) {
			return b.onDurations(t, unit, args[1:])
		}
	case slices.Contains([]string{"hour", "minute", "second", "epoch", "epoch_ms", "epoch_us", "epoch_ns"}, name):
		own := b.typeOf(args[0])
		if ofClock := name == "hour" || name == "minute" && own.Clock; own.Spelling == rel.NoSeconds && !ofClock {
			b.askUnit(args[0])
		}
		return b.typed(t, name, each(args, b.asValue)), true
	case slices.Contains([]string{"date_diff", "date_sub", "datesub"}, name) && len(args) == 3:
		midnight := rel.Literal{Text: "1970-01-01", T: rel.Of(rel.Timestamp)}
		times := each(b.inOneUnit(args[1:], false), func(arg term) rel.Expr {
			return rel.Apply("+", rel.Timestamp, midnight, b.as(arg, rel.Duration, "a time"))
		})
		if name != "date_diff" {
			return b.typed(t, name, []rel.Expr{b.asText(args[0]), times[0], times[1]}), true
		}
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
