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

// countKeys returns in with one more column, and the value of that: how many rows so far have had the row's keys.
func countKeys(in rel.Node, keys []int) (rel.Node, rel.Expr) {
	counted := &rel.Window{Unary: rel.Over(in), Partition: keys, Added: []rel.WindowColumn{{Name: "occurrence", Op: rel.RowNumber}}}
	return counted, rel.Value{Index: len(in.Schema()), T: rel.Of(rel.Integer)}
}

// withGroupOrder returns in with one more column, and the cell of that, which orders the groups of some keys by first appearance.
func withGroupOrder(in rel.Node, keys []int) (rel.Node, rel.Cell) {
	return &rel.Window{Unary: rel.Over(in), Partition: keys, Added: []rel.WindowColumn{{Op: rel.PartitionOrder}}}, rel.Cell{Index: len(in.Schema())}
}

// cellsOf reads some columns as text.
func cellsOf(columns []int) []rel.Expr {
	texts := make([]rel.Expr, len(columns))
	for i, at := range columns {
		texts[i] = rel.Cell{Index: at}
	}
	return texts
}

// withTypes returns in with other types for some columns, whose cells stay as they are.
func withTypes(in rel.Node, types map[int]rel.Type) rel.Node {
	if len(types) == 0 {
		return in
	}
	typed := withSchema(in, slices.Clone(in.Schema()))
	for at, t := range types {
		typed.Columns[at].Type = t
	}
	return typed
}
