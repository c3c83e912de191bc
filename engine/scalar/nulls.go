package scalar

import (
	"slices"
	"time"

	"decant/engine/cells"
	"decant/engine/rel"
)

// IsNull is true where a text is null.
func IsNull(text rel.Expr) rel.Expr {
	return &Call{args: []rel.Expr{text}, formula: isNull(text), run: func(out *Column, args []Column, _ *time.Location) error {
		return out.writeValues(len(args[0].Cells), func(row int) cells.Value { return boolean(args[0].Cells[row].IsNull()) })
	}}
}

func isNull(e rel.Expr) rel.Expr { return rel.Apply("is null", rel.Boolean, e) }

// NullIfEmpty makes empty text null.
func NullIfEmpty(text rel.Expr) rel.Expr {
	return &Call{args: []rel.Expr{text}, formula: textFormula("nullif", text, ""), run: func(out *Column, args []Column, _ *time.Location) error {
		return out.writeText(len(args[0].Cells), func(out []byte, row int) ([]byte, bool) {
			return append(out, args[0].Bytes(row)...), args[0].Cells[row].Size() > 0
		})
	}}
}

// Default gives a constant where a text is null.
func Default(text rel.Expr, constant string) rel.Expr {
	return &Call{args: []rel.Expr{text}, formula: textFormula("coalesce", text, constant), run: func(out *Column, args []Column, _ *time.Location) error {
		return out.writeText(len(args[0].Cells), func(out []byte, row int) ([]byte, bool) {
			if args[0].Cells[row].IsNull() {
				return append(out, constant...), true
			}
			return append(out, args[0].Bytes(row)...), true
		})
	}}
}

// Coalesce gives the first of some texts that is not null.
func Coalesce(texts ...rel.Expr) rel.Expr {
	return &Call{args: texts, formula: rel.Apply("coalesce", rel.Text, texts...), run: func(out *Column, args []Column, _ *time.Location) error {
		return out.writeText(len(args[0].Cells), func(out []byte, row int) ([]byte, bool) {
			for i := range args {
				if !args[i].Cells[row].IsNull() {
					return append(out, args[i].Bytes(row)...), true
				}
			}
			return out, false
		})
	}}
}

// Join joins the texts that are not null. It is null if all are.
func Join(separator string, texts ...rel.Expr) rel.Expr {
	joined := rel.Apply("concat_ws", rel.Text, slices.Concat([]rel.Expr{rel.TextOf(separator)}, texts)...)
	formula := rel.If(isNull(rel.Apply("coalesce", rel.Text, texts...)), rel.Null, joined)
	return &Call{args: texts, formula: formula, run: func(out *Column, args []Column, _ *time.Location) error {
		return out.writeText(len(args[0].Cells), func(out []byte, row int) (_ []byte, found bool) {
			for i := range args {
				if args[i].Cells[row].IsNull() {
					continue
				}
				if found {
					out = append(out, separator...)
				}
				out, found = append(out, args[i].Bytes(row)...), true
			}
			return out, found
		})
	}}
}

// NoValues reads a column that holds no value as nulls of a kind that is no text.
func NoValues(column rel.Value, kind rel.Kind) rel.Expr {
	formula := rel.Convert{Arg: column, T: rel.Of(kind)}
	return &Call{args: []rel.Expr{column}, formula: formula, run: func(out *Column, args []Column, _ *time.Location) error {
		return out.writeValues(len(args[0].Cells), func(int) cells.Value { return cells.NoValue() })
	}}
}
