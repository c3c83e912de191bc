package formula

import (
	"slices"
	"strconv"

	"decant/engine/diag"
	"decant/engine/rel"
)

func (b *binder) arithmetic(t term, operator string, args []term) term {
	if b.involvesDuration(args) {
		return b.durationArithmetic(t, operator, args)
	}
	if b.involvesTime(args) {
		return b.timeArithmetic(t, operator, args)
	}
	failed := b.err != nil
	values := each(args, b.asNumber)
	if !failed && b.err != nil && operator == "+" && slices.ContainsFunc(args, func(arg term) bool { return b.typeOf(arg).Kind.IsText() }) {
		b.advise(joinHint)
	}
	left, right := values[0].Type(), values[len(values)-1].Type()
	result := rel.Exact(max(left.Scale, right.Scale))
	switch {
	case operator == "//" && result.Scale > 0 && left.Kind.IsExact() && right.Kind.IsExact():
		t.expr = rel.Call{Name: operator, Args: []rel.Expr{digitsOf(values[0], result), digitsOf(values[1], result)}, T: rel.Exact(0)}
		return t
	case operator == "//" && (left.Kind == rel.Float || right.Kind == rel.Float):
		t.expr = rel.Apply("trunc", rel.Float, b.arithmetic(t, "/", args).expr)
		return t
	case operator == "/" && left.Kind.IsExact() && right.Kind.IsExact() && result.Scale > 0 && result.Scale <= rel.FloatDigits:
		t.expr = rel.Apply("/", rel.Float, inUnits(values[0], result.Scale), inUnits(values[1], result.Scale))
		return t
	case operator == "/" || left.Kind == rel.Float || right.Kind == rel.Float:
		result = rel.Of(rel.Float)
	case operator == "*":
		result = rel.Exact(left.Scale + right.Scale)
		if result.Scale >= rel.WideDigits {
			b.fail(t.at, diag.Typef("an exact product would have more than %d decimals", rel.WideDigits-1).
				Hintf("round() a factor, or cast it as double"))
		}
	}
	for i, value := range values {
		if operator == "*" && result.Kind != rel.Float {
			values[i] = convert(value, rel.Exact(value.Type().Scale))
		} else {
			values[i] = convert(value, result)
		}
	}
	t.expr = rel.Call{Name: operator, Args: values, T: result}
	return t
}

// inUnits counts an exact number in units of 10^-scale. A float holds whole numbers exactly, so 0.3 / 0.1 is 3.
func inUnits(value rel.Expr, scale int) rel.Expr {
	units := rel.Literal{Text: "1e" + strconv.Itoa(scale), T: rel.Of(rel.Float)}
	return rel.Apply("round", rel.Float, rel.Apply("*", rel.Float, convert(value, rel.Of(rel.Float)), units))
}

// round takes a number and perhaps its digits. A float such as 2.01 / 2 lies just below the half that it stands for,
// so it is first moved away from zero by its own error, and by at most a thousandth of the last digit that stays.
func (b *binder) round(t term, values []rel.Expr) term {
	t = b.typed(t, "round", values)
	call, ok := t.expr.(rel.Call)
	if !ok || call.T.Kind != rel.Float {
		return t
	}
	float := func(text string) rel.Expr { return rel.Literal{Text: text, T: call.T} }
	apply := func(name string, args ...rel.Expr) rel.Expr { return rel.Apply(name, rel.Float, args...) }
	t.expr = b.share(values, len(values), func(args []rel.Expr) rel.Expr {
		most := float("1e-3")
		if len(args) > 1 {
			most = apply("*", most, apply("pow", float("0.1"), convert(args[1], call.T)))
		}
		nudge := apply("greatest", apply("least", apply("*", args[0], float("1e-15")), most), apply("-", most))
		return apply("round", slices.Concat([]rel.Expr{apply("+", args[0], nudge)}, args[1:])...)
	})
	return t
}

// digitsOf returns an exact number without its point, at the scale of t. Multiplying for that could overflow.
func digitsOf(value rel.Expr, t rel.Type) rel.Expr {
	text := rel.Convert{Arg: rel.Convert{Arg: value, T: t}, T: rel.Of(rel.Text)}
	return rel.Convert{Arg: rel.Apply("replace", rel.Text, text, rel.TextOf("."), rel.TextOf("")), T: rel.Exact(0)}
}

func (b *binder) involvesTime(args []term) bool {
	for _, arg := range args {
		kind := b.typeOf(arg).Kind
		if arg.form == paramTerm {
			kind = b.asValue(arg).Type().Kind
		}
		if kind.IsTime() || kind == rel.Other {
			return true
		}
	}
	return false
}

func (b *binder) timeArithmetic(t term, operator string, args []term) term {
	addsToDate := operator == "+" && slices.ContainsFunc(args, func(arg term) bool { return b.typeOf(arg).Kind == rel.Date })
	values := each(args, func(arg term) rel.Expr {
		_, isDate := literalOf(arg.text, rel.Date)
		empty := b.typeOf(arg).Kind == rel.Unknown
		switch {
		case empty && addsToDate:
			return small(b.asNumber(arg))
		case empty || arg.form == quotedTerm && isDate:
			return b.asTime(arg)
		}
		return small(b.asValue(arg))
	})
	if operator == "-" && len(values) == 2 && values[1].Type().Kind.IsTime() && meetAsInstants(values) {
		return b.typed(t, operator, []rel.Expr{toInstant(values[0]), toInstant(values[1])})
	}
	return b.move(t, operator, values)
}

// move types arithmetic on times. An instant that is moved by a span stays an instant.
func (b *binder) move(t term, operator string, values []rel.Expr) term {
	t = b.typed(t, operator, values)
	if move, ok := map[string]string{"+": rel.Later, "-": rel.Earlier}[operator]; ok && t.expr.Type().Kind == rel.Timestamp {
		for i, value := range values {
			if instant, ok := instantIn(value); ok {
				t.expr = onClock(rel.InstantOf(move, instant, values[1-i]))
			}
		}
	}
	return t
}

// small narrows an integer to what functions take as a count.
func small(value rel.Expr) rel.Expr {
	if value.Type().Kind != rel.Integer {
		return value
	}
	return rel.Apply(rel.SmallInteger, rel.Integer, value)
}
