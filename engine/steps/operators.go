package steps

import (
	"slices"

	"decant/engine/rel"
)

// This file holds the small pieces of plan that several steps build.

// withColumn returns in with a column replaced, or else added at the end.
func withColumn(in rel.Node, field rel.Field) rel.Node {
	fields := in.Schema().Refs(in.Schema().All())
	if at := in.Schema().Index(field.Name); at >= 0 {
		fields[at] = field
	} else {
		fields = append(fields, field)
	}
	return rel.NewProject(in, fields)
}

// freeName returns name, with a suffix if a column has it.
func freeName(schema rel.Schema, name string) string {
	return rel.FreeNames(append(schema.Names(), name))[len(schema)]
}

// pick returns the given columns of in.
func pick(in rel.Node, columns []int) rel.Node {
	return rel.NewProject(in, in.Schema().Refs(columns))
}

// replaceColumns returns in without some columns, and with a new one where the first of them stood, or else at the end.
func replaceColumns(in rel.Node, columns []int, field rel.Field) rel.Node {
	schema := in.Schema()
	at := slices.Min(append([]int{len(schema)}, columns...))
	return rel.NewProject(in, slices.Insert(schema.Refs(schema.Except(columns...)), at, field))
}

// withNotes returns in with some notes, which every run reports.
func withNotes(in rel.Node, notes []string) rel.Node {
	if notes == nil {
		return in
	}
	return &rel.Note{Unary: rel.Over(in), Notes: notes}
}

// withSchema returns in under another description of its columns, none of which is a guess.
func withSchema(in rel.Node, columns rel.Schema) *rel.Typed {
	none := make([]bool, len(columns))
	return &rel.Typed{Unary: rel.Over(in), Columns: columns, Guessed: none, Pinned: none, Found: none}
}

// firstOfKey returns in with one more column, and the condition on it that no earlier row has the same keys.
func firstOfKey(in rel.Node, keys []int) (rel.Node, rel.Expr) {
	counted := &rel.Window{Unary: rel.Over(in), Partition: keys, Added: []rel.WindowColumn{{Name: "occurrence", Op: rel.RowNumber}}}
	integer := rel.Of(rel.Integer)
	return counted, rel.Apply("=", rel.Boolean, rel.Value{Index: len(in.Schema()), T: integer}, rel.Literal{Text: "1", T: integer})
}

// callText applies a function that gives text to a value and some constants.
func callText(name string, value rel.Expr, constants ...string) rel.Expr {
	args := []rel.Expr{value}
	for _, constant := range constants {
		args = append(args, rel.TextOf(constant))
	}
	return rel.Apply(name, rel.Text, args...)
}
