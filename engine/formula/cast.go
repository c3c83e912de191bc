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

func (b *binder) cast(arg term, to *syntax, orNull bool) rel.Expr {
	name := strings.ToLower(to.TypeName)
	switch {
	case slices.Contains([]string{"varchar", "text", "string", "char", "bpchar"}, name):
		return b.asText(arg)
	case b.typeOf(arg).Kind == rel.Duration && name != "time" && name != "interval":
		return b.fail(arg.at, diag.Typef("%s cannot be cast as %s", b.describe(arg), name).Hintf("epoch() gives its seconds"))
	}
	switch name {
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
		const number = `(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`
		return b.guard(mismatch(number), converted, diag.Errorf("is not a number"))
	case "date":
		return b.castTo(arg, rel.Date, orNull)
	case "timestamp", "datetime":
		return b.castTo(arg, rel.Timestamp, orNull)
	case "boolean", "bool":
		return b.castTo(arg, rel.Boolean, orNull)
	case "json":
		return b.typed(arg, "json", []rel.Expr{b.asText(arg)}).expr
	case "interval":
		if b.typeOf(arg).Kind == rel.Duration {
			return rel.Convert{Arg: b.asValue(arg), T: rel.Of(rel.Duration)}
		}
		return rel.Apply(rel.Interval, rel.Other, b.asText(arg))
	case "time":
		return b.castToTime(arg, orNull)
	}
	known := []string{"text", "integer", "decimal", "double", "boolean", "date", "timestamp", "time", "json"}
	return b.fail(arg.at, diag.Unknown("type", to.TypeName, known))
}

// castTo converts to a date, a timestamp or a boolean.
func (b *binder) castTo(arg term, kind rel.Kind, orNull bool) rel.Expr {
	value := b.asValue(arg)
	if literal, ok := literalOf(arg.text, kind); ok && arg.flexible() {
		value = literal
		if _, isInstant := instantIn(literal); isInstant && kind == rel.Timestamp {
			return literal
		}
	}
	converted := rel.Convert{Arg: value, T: rel.Of(kind), OrNull: orNull}
	if kind.IsTime() && value.Type().Kind.IsText() {
		return b.guardTime(converted)
	}
	return converted
}

// guardTime refuses the text that DuckDB would misread: it takes 01/02/25 for the year 1, and ignores an offset.
func (b *binder) guardTime(converted rel.Convert) rel.Expr {
	zone := ""
	if b.now.Location() == time.UTC {
		zone = `(Z|\+00(:?00)?)?`
	}
	pattern := `\d{4}[-/]\d\d?[-/]\d\d?([ T]\d\d?:\d\d(:\d\d(\.\d+)?)?` + zone + `)?`
	complaint := diag.Errorf("is not spelt like 2025-12-31 or 2025-12-31 23:59:59").
		Hintf("the cast step reads other spellings, and offsets")
	return b.guard(mismatch(pattern), converted, complaint)
}

// castExact converts to an exact number. DuckDB would round, so a value that does not fit is refused.
func (b *binder) castExact(arg term, t rel.Type, orNull bool) rel.Expr {
	if b.typeOf(arg).HasInvalid && orNull { // invalid values are what try_cast is for
		arg = term{expr: b.asText(arg), at: arg.at}
	}
	value := b.asValue(arg)
	converted := rel.Convert{Arg: value, T: t, OrNull: orNull}
	complaint := diag.Errorf("is not a whole number")
	if t.Scale > 0 {
		complaint = diag.Errorf("is not a number with at most %d decimals", t.Scale)
	}
	switch own := value.Type(); {
	case own.Kind.IsText():
		return b.guard(mismatch(fmt.Sprintf(`\d+(\.\d{0,%d}0*)?`, t.Scale)), converted, complaint.Hintf("try_cast gives null for such a cell"))
	case own.Kind == rel.Float || own.Scale > t.Scale:
		if own.Kind != rel.Float {
			own = rel.Exact(own.Scale)
		}
		rounds := func(c rel.Convert) rel.Expr {
			return rel.Apply("<>", rel.Boolean, rel.Convert{Arg: c, T: own}, convert(c.Arg, own))
		}
		return b.guard(rounds, converted, complaint.Hintf("round() it first"))
	}
	return converted
}

// mismatch returns the condition that the text to convert does not match a pattern, apart from a sign and blanks around it.
func mismatch(unsigned string) func(rel.Convert) rel.Expr {
	return func(c rel.Convert) rel.Expr {
		return rel.Apply("not", rel.Boolean, rel.Apply("regexp_matches", rel.Boolean, c.Arg, rel.TextOf(`^\s*[-+]?`+unsigned+`\s*$`)))
	}
}

// guard returns converted, except where bad holds: there it is null, or else stops the run.
func (b *binder) guard(bad func(rel.Convert) rel.Expr, converted rel.Convert, complaint *diag.Error) rel.Expr {
	return b.share([]rel.Expr{converted.Arg}, 1, func(shared []rel.Expr) rel.Expr {
		converted.Arg = shared[0]
		refusal := rel.Null
		if !converted.OrNull {
			// SQL's error() takes one text, so the reason and the hint are joined here.
			message := rel.Apply("concat", rel.Text, rel.TextOf(`"`), rel.Format{Arg: converted.Arg}, rel.TextOf(`" `+complaint.Error()))
			refusal = rel.Apply("error", rel.Unknown, message)
		}
		return rel.If(bad(converted), refusal, converted)
	})
}
