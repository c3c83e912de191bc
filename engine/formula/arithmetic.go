package formula

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"decant/engine/diag"
	"decant/engine/rel"
)

func (b *binder) arithmetic(t term, operator string, args []term) term {
	if b.involvesTime(args) {
		return b.timeArithmetic(t, operator, args)
	}
	values := each(args, b.asNumber)
	left, right := values[0].Type(), values[len(values)-1].Type()
	result := rel.Exact(max(left.Scale, right.Scale))
	switch {
	case operator == "//" && (left.Kind != rel.Integer || right.Kind != rel.Integer):
		t.expr = rel.Apply("trunc", rel.Float, b.arithmetic(t, "/", args).expr)
		return t
	case operator == "/" && left.Kind.IsExact() && right.Kind.IsExact() && result.Scale > 0 && result.Scale <= floatDigits:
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

// floatDigits is how many digits a float always holds.
const floatDigits = 15

// inUnits counts an exact number in units of 10^-scale. A float holds whole numbers exactly, so 0.3 / 0.1 is 3.
func inUnits(value rel.Expr, scale int) rel.Expr {
	units := rel.Literal{Text: "1e" + strconv.Itoa(scale), T: rel.Of(rel.Float)}
	return rel.Apply("round", rel.Float, rel.Apply("*", rel.Float, convert(value, rel.Of(rel.Float)), units))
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
	return b.typed(t, operator, each(args, func(arg term) rel.Expr {
		_, isDate := literalOf(arg.text, rel.Date)
		if empty := b.typeOf(arg).Kind == rel.Unknown; empty && addsToDate {
			return small(b.asNumber(arg))
		} else if empty || arg.form == quotedTerm && isDate {
			return b.asTime(arg)
		}
		return small(b.asValue(arg))
	}))
}

// small narrows an integer to what functions take as a count.
func small(value rel.Expr) rel.Expr {
	if value.Type().Kind != rel.Integer {
		return value
	}
	return rel.Apply(rel.SmallInteger, rel.Integer, value)
}

func (b *binder) cast(arg term, to *syntax, orNull bool) rel.Expr {
	switch name := strings.ToLower(to.TypeName); name {
	case "varchar", "text", "string", "char", "bpchar":
		return b.asText(arg)
	case "tinyint", "smallint", "int", "integer", "bigint", "hugeint", "int2", "int4", "int8", "long", "signed":
		return b.castExact(arg, rel.Exact(0), orNull)
	case "decimal", "numeric", "dec":
		if len(to.Children) == 0 {
			return b.fail(arg.at, diag.Usagef("say how many decimals to keep, as in decimal(18, 2)"))
		}
		scale := 0
		if len(to.Children) > 1 {
			scale, _ = strconv.Atoi(to.Children[1].Literal.Text)
		}
		t := rel.Exact(min(max(scale, 0), rel.WideDigits-1))
		t.Spelling = rel.FixedScale
		return b.castExact(arg, t, orNull)
	case "double", "float", "real", "float4", "float8":
		value := b.asValue(arg)
		converted := rel.Convert{Arg: value, T: rel.Of(rel.Float), OrNull: orNull}
		if !value.Type().Kind.IsText() {
			return converted
		}
		return guard(mismatch(value, `(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`), value, converted, "is not a number", orNull)
	case "date", "timestamp", "datetime", "boolean", "bool":
		kind := map[byte]rel.Kind{'d': rel.Date, 't': rel.Timestamp, 'b': rel.Boolean}[name[0]]
		if name == "datetime" {
			kind = rel.Timestamp
		}
		value := b.asValue(arg)
		if literal, ok := literalIn(arg.text, kind, b.now.Location()); ok && arg.flexible() {
			value = literal
		}
		converted := rel.Convert{Arg: value, T: rel.Of(kind), OrNull: orNull}
		if kind.IsTime() && value.Type().Kind.IsText() {
			return b.guardTime(value, converted)
		}
		return converted
	case "json":
		return b.typed(arg, "json", []rel.Expr{b.asText(arg)}).expr
	case "interval":
		return rel.Apply(rel.Interval, rel.Other, b.asText(arg))
	case "time":
		return rel.Apply(rel.TimeOfDay, rel.Other, b.asValue(arg))
	}
	return b.fail(arg.at, diag.Unknown("type", to.TypeName, []string{"text", "integer", "decimal", "double", "boolean", "date", "timestamp", "json"}))
}

// guardTime refuses the text that DuckDB would misread: it takes 01/02/25 for the year 1, and ignores an offset.
func (b *binder) guardTime(text rel.Expr, converted rel.Convert) rel.Expr {
	zone := ""
	if b.now.Location() == time.UTC {
		zone = `(Z|\+00(:?00)?)?`
	}
	pattern := `\d{4}[-/]\d\d?[-/]\d\d?([ T]\d\d?:\d\d(:\d\d(\.\d+)?)?` + zone + `)?`
	const complaint = "is not spelt like 2025-12-31 or 2025-12-31 23:59:59; the cast step reads other spellings, and offsets"
	return guard(mismatch(text, pattern), text, converted, complaint, converted.OrNull)
}

// castExact converts to an exact number. DuckDB would round, so a value that does not fit is refused.
func (b *binder) castExact(arg term, t rel.Type, orNull bool) rel.Expr {
	if b.typeOf(arg).HasInvalid && orNull { // the misfits are what try_cast is for
		arg = term{expr: b.asText(arg), at: arg.at}
	}
	value := b.asValue(arg)
	converted := rel.Convert{Arg: value, T: t, OrNull: orNull}
	complaint := "is not a whole number; round() it first"
	if t.Scale > 0 {
		complaint = fmt.Sprintf("is not a number with at most %d decimals; round() it first", t.Scale)
	}
	switch own := value.Type(); {
	case own.Kind.IsText():
		return guard(mismatch(value, fmt.Sprintf(`\d+(\.\d{0,%d}0*)?`, t.Scale)), value, converted, complaint, orNull)
	case own.Kind == rel.Float || own.Scale > t.Scale:
		if own.Kind != rel.Float {
			own = rel.Exact(own.Scale)
		}
		return guard(rel.Apply("<>", rel.Boolean, rel.Convert{Arg: converted, T: own}, convert(value, own)), value, converted, complaint, orNull)
	}
	return converted
}

func mismatch(text rel.Expr, unsigned string) rel.Expr {
	return rel.Apply("not", rel.Boolean, rel.Apply("regexp_matches", rel.Boolean, text, rel.TextOf(`^\s*[-+]?`+unsigned+`\s*$`)))
}

// guard returns converted, except where bad holds: there it is null, or else stops the run.
func guard(bad, value rel.Expr, converted rel.Convert, complaint string, orNull bool) rel.Expr {
	refusal := rel.Null
	if !orNull {
		refusal = rel.Apply("error", rel.Unknown, rel.Apply("concat", rel.Text, rel.TextOf(`"`), rel.Format{Arg: value}, rel.TextOf(`" `+complaint)))
	}
	return rel.If(bad, refusal, converted)
}
