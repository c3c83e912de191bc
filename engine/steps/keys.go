package steps

import (
	"slices"

	"decant/engine/cells"
	"decant/engine/rel"
	"decant/engine/scalar"
)

// This file holds how steps tell which rows belong together.

// readKeys returns in with whatever more columns it takes to group by the given ones, and for each the column of its keys.
// A column whose cells are their own keys is that column, and the caller has to ask for its type.
func readKeys(in rel.Node, columns []int) (rel.Node, []int) {
	schema := in.Schema()
	keyed := &rel.Keyed{Unary: rel.Over(in), Rule: rel.Grouping, Twins: rel.WarnOfTwins}
	keys := slices.Clone(columns)
	for i, at := range columns {
		keyed.Keys = append(keyed.Keys, rel.Key{Column: at, As: schema[at].Type})
		if !cells.GroupsAsRead(schema[at].Type) {
			keys[i] = len(schema) + i
		}
	}
	if slices.Equal(keys, columns) {
		return in, keys
	}
	return keyed, keys
}

// withKeys is readKeys, and asks for the types too.
func withKeys(in rel.Node, columns []int) (rel.Node, []int) {
	keyed, keys := readKeys(in, columns)
	return askTypes(keyed, columns), keys
}

// askTypes makes the outcome depend on some columns' types, so that a guess at them is checked.
// It does so by a projection, which does not split a query.
func askTypes(in rel.Node, columns []int) rel.Node {
	if keyed, ok := in.(*rel.Keyed); ok { // It asks for those of its own keys.
		asked := make(map[int]bool, len(keyed.Keys))
		for _, key := range keyed.Keys {
			asked[key.Column] = true
		}
		columns = slices.DeleteFunc(slices.Clone(columns), func(at int) bool { return asked[at] })
	}
	if len(columns) == 0 {
		return in
	}
	all := in.Schema().All()
	fields := in.Schema().Refs(all)
	for _, at := range columns {
		fields = append(fields, rel.Field{Expr: rel.Cell{Index: at, ByType: true}})
	}
	return pick(rel.NewProject(in, fields), all)
}

// countInGroup is countKeys for the keys of some columns, together with further keys.
func countInGroup(in rel.Node, columns []int, further []rel.Field) (rel.Node, rel.Expr) {
	in, keys := readKeys(in, columns)
	schema := in.Schema()
	in = rel.NewProject(in, append(schema.Refs(schema.All()), further...))
	return countKeys(in, append(keys, in.Schema().All()[len(schema):]...))
}

// groupBy gives a row for each group: the first spelling of the columns in by, any further keys, and the aggregates.
func groupBy(in rel.Node, by []int, further []rel.Field, aggs []rel.Agg) rel.Node {
	in, keys := readKeys(in, by)
	typed := slices.Clone(by)
	aggs = slices.Clone(aggs)
	for i, agg := range aggs {
		if agg.Op == rel.CountDistinct {
			var counted []int
			at := agg.Arg.(rel.Cell).Index
			in, counted = readKeys(in, append(slices.Clip(keys), at))
			typed = append(typed, at)
			aggs[i].Arg = rel.Cell{Index: counted[len(keys)]}
		}
		if agg.Distinct && (agg.Op == rel.Concat || agg.Op == rel.List) {
			uses := rel.Reads(make([]rel.Use, len(in.Schema())), agg.Arg)
			at := slices.IndexFunc(uses, func(use rel.Use) bool { return use != 0 })
			typed = append(typed, at)
			if !in.Schema()[at].Type.Kind.IsText() {
				var occurrence rel.Expr
				in, occurrence = countInGroup(in, append(slices.Clip(keys), at), further)
				aggs[i].Arg, aggs[i].Distinct = scalar.IfFirst(occurrence, agg.Arg), false
			}
		}
	}
	schema := in.Schema()
	group := &rel.Aggregate{Unary: rel.Over(askTypes(in, typed)), Keys: append(schema.Refs(keys), further...), Aggs: aggs}
	if slices.Equal(keys, by) {
		return group
	}
	shown := group.Schema().All()
	for i, at := range by {
		if keys[i] != at {
			shown[i] = len(group.Keys) + len(group.Aggs)
			group.Aggs = append(group.Aggs, rel.Agg{Name: schema[at].Name, Op: rel.First, Arg: schema.Ref(at)})
		}
	}
	return pick(group, shown)
}
