package scalar

import (
	"bytes"
	"slices"
	"time"

	"decant/engine/cells"
	"decant/engine/rel"
)

// These functions take a number that counts rows from 1, as a rel.Window gives it.

var (
	zero = rel.Literal{Text: "0", T: rel.Of(rel.Integer)}
	one  = rel.Literal{Text: "1", T: rel.Of(rel.Integer)}
)

// IsFirst is the formula that holds in the row with the number 1. It is no Call, since the optimiser takes it out of a filter.
func IsFirst(number rel.Expr) rel.Expr { return rel.Apply("=", rel.Boolean, number, one) }

// IfFirst gives a text in the row with the number 1, and null in the others.
func IfFirst(number, text rel.Expr) rel.Expr {
	formula := rel.If(IsFirst(number), text, rel.Null)
	return &Call{args: []rel.Expr{number, text}, formula: formula, run: func(out *Column, args []Column, _ *time.Location) error {
		return out.writeText(len(args[0].Values), func(out []byte, row int) ([]byte, bool) {
			if args[0].Values[row] != cells.Int(1) || args[1].Cells[row].IsNull() {
				return out, false
			}
			return append(out, args[1].Bytes(row)...), true
		})
	}}
}

// Repeats is true in the rows after the first, unless one of their keys is null.
func Repeats(number rel.Expr, keys []rel.Expr) rel.Expr {
	passes := []rel.Expr{IsFirst(number)}
	for _, key := range keys {
		passes = append(passes, isNull(key))
	}
	formula := rel.Apply("not", rel.Boolean, rel.Apply("or", rel.Boolean, passes...))
	return &Call{args: append([]rel.Expr{number}, keys...), formula: formula, run: func(out *Column, args []Column, _ *time.Location) error {
		return out.writeValues(len(args[0].Values), func(row int) cells.Value {
			isNull := func(key Column) bool { return key.Cells[row].IsNull() }
			return boolean(args[0].Values[row] != cells.Int(1) && !slices.ContainsFunc(args[1:], isNull))
		})
	}}
}

// StartsRun is 1 in the first row and where some text differs from its partner in before, and 0 elsewhere.
func StartsRun(number rel.Expr, texts, before []rel.Expr) rel.Expr {
	starts := []rel.Expr{IsFirst(number)}
	for i, text := range texts {
		starts = append(starts, rel.Apply("is distinct from", rel.Boolean, text, before[i]))
	}
	formula := rel.If(rel.Apply("or", rel.Boolean, starts...), one, zero)
	all := slices.Concat([]rel.Expr{number}, texts, before)
	return &Call{args: all, formula: formula, run: func(out *Column, args []Column, _ *time.Location) error {
		return out.writeValues(len(args[0].Values), func(row int) cells.Value {
			differs := args[0].Values[row] == cells.Int(1)
			for i := 1; i <= len(texts) && !differs; i++ {
				own, other := &args[i], &args[i+len(texts)]
				differs = own.Cells[row].IsNull() != other.Cells[row].IsNull() || !bytes.Equal(own.Bytes(row), other.Bytes(row))
			}
			return boolean(differs)
		})
	}}
}
