package formula

import (
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/internal/lazy"
)

var numberMask = lazy.Regexp(`^((?:#,##)?0+|#)(?:\.(0*)(#*))?$`)

// formatNumber writes a number by a mask such as #,##0.00. It works on the digits, since DuckDB's format() goes through a float.
func (b *binder) formatNumber(t, number, mask term) term {
	const mostDecimals = 18
	parts := numberMask().FindStringSubmatch(mask.text)
	if !mask.flexible() || parts == nil || len(parts[2])+len(parts[3]) > mostDecimals {
		t.expr = b.fail(mask.at, diag.Usagef("format_number takes a mask in quotes, such as '#,##0.00', '000' or '0.0#'"))
		return t
	}
	count := func(n int) rel.Expr { return small(rel.Literal{Text: strconv.Itoa(n), T: rel.Of(rel.Integer)}) }
	call := func(name string, args ...rel.Expr) rel.Expr { return rel.Apply(name, rel.Text, args...) }
	zeros := func(digits rel.Expr, least int) rel.Expr {
		return call("substr", rel.TextOf(strings.Repeat("0", least)), rel.Call{Name: "+", T: rel.Of(rel.Integer),
			Args: []rel.Expr{rel.Apply("length", rel.Integer, digits), count(1)}})
	}
	decimals := len(parts[2]) + len(parts[3])
	rounded := b.round(t, []rel.Expr{b.argument(number, numberClass), count(decimals)}).expr
	plain := rel.Format{Arg: rel.Convert{Arg: rounded, T: rel.Exact(decimals)}}
	text := b.share([]rel.Expr{plain}, 1, func(shared []rel.Expr) rel.Expr {
		point := rel.TextOf(".")
		sign := call("regexp_extract", shared[0], rel.TextOf("^-"))
		whole := call("ltrim", call("split_part", shared[0], point, count(1)), rel.TextOf("-0"))
		whole = call("||", zeros(whole, strings.Count(parts[1], "0")), whole)
		if strings.Contains(parts[1], ",") {
			backwards := call("regexp_replace", call("reverse", whole), rel.TextOf(`(\d{3})`), rel.TextOf(`\1,`), rel.TextOf("g"))
			whole = call("ltrim", call("reverse", backwards), rel.TextOf(","))
		}
		fraction := call("split_part", shared[0], point, count(2))
		return call("rtrim", call("||", sign, whole, point, fraction, zeros(fraction, len(parts[2]))), point)
	})
	t.expr = call("format_number", text) // The name lets a backend refuse the whole.
	return t
}
