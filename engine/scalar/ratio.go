package scalar

import (
	"time"

	"decant/engine/cells"
	"decant/engine/rel"
)

// Ratio divides a number or duration by another of the same kind and scale. It is null where that one is zero.
func Ratio(part, whole rel.Expr) rel.Expr {
	kind, float := part.Type().Kind, rel.Of(rel.Float)
	number := func(value rel.Expr) rel.Expr {
		if kind == rel.Duration {
			return rel.Apply("epoch", rel.Float, value)
		}
		return rel.Convert{Arg: value, T: float}
	}
	formula := rel.Apply("/", rel.Float, number(part), rel.Apply("nullif", rel.Float, number(whole), rel.Literal{Text: "0", T: float}))
	return &Call{args: []rel.Expr{part, whole}, formula: formula, run: func(out *Column, args []Column, _ *time.Location) error {
		return out.writeValues(len(args[0].Values), func(row int) cells.Value { return cells.Ratio(args[0].Values[row], args[1].Values[row], kind) })
	}}
}
