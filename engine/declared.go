package engine

import (
	"context"
	"regexp"
	"slices"

	"decant/engine/rel"
)

// Declared returns what still holds for a plan's rows of its sources' declarations.
// A column keeps its size while its cells pass unchanged, and the key holds while its cells do and no row can repeat.
func Declared(ctx context.Context, plan rel.Node) (rel.Declaration, error) {
	if scan, ok := plan.(*Scan); ok {
		return scan.declared(ctx)
	}
	from := passedColumns(plan)
	var both rel.Declaration // the inputs side by side
	var inputs []rel.Declaration
	for _, input := range plan.Inputs() {
		if from == nil {
			break
		}
		declared, err := Declared(ctx, input)
		if err != nil {
			return declared, err
		}
		inputs = append(inputs, declared)
		both.Sizes = append(both.Sizes, declared.Sizes...)
	}
	schema := plan.Schema()
	out := rel.Declaration{Sizes: make([]rel.Size, len(schema))}
	if from == nil {
		return out, nil
	}
	var before rel.Schema
	for _, input := range plan.Inputs() {
		before = append(before, input.Schema()...)
	}
	for i, at := range from {
		if at >= 0 && schema[i].Type == before[at].Type {
			out.Sizes[i] = both.Sizes[at]
		}
	}
	if !repeatsNoRow(plan, inputs) {
		return out, nil
	}
	out.Loose = inputs[0].Loose
	for _, key := range inputs[0].Key {
		at := slices.Index(from, key)
		if at < 0 {
			return rel.Declaration{Sizes: out.Sizes}, nil
		}
		out.Key = append(out.Key, at)
		out.Loose = out.Loose || schema[at].Type != before[key].Type
	}
	return out, nil
}

func (s *Scan) declared(ctx context.Context) (rel.Declaration, error) {
	if s.Declare == nil {
		return rel.Declaration{Sizes: make([]rel.Size, len(s.Columns))}, nil
	}
	declared, err := s.Declare(ctx)
	declared.Loose = declared.Loose || slices.ContainsFunc(declared.Key, func(at int) bool { return s.Nulls != nil && s.Nulls[at] != nil })
	return declared, err
}

// passedColumns returns for each of a node's columns the one whose cells it passes on, among those of all its inputs, or -1.
// It is nil for a node that is not known to pass any.
func passedColumns(node rel.Node) []int {
	from := slices.Repeat([]int{-1}, len(node.Schema()))
	passFirst := func(count int, except ...int) {
		for i := range count {
			from[i] = i
		}
		for _, at := range except {
			from[at] = -1
		}
	}
	passRef := func(at int, expr rel.Expr) {
		if ref, ok := expr.(rel.Ref); ok {
			from[at] = ref.Index
		}
	}
	switch node := node.(type) {
	case *rel.Step, *rel.Typed, *rel.Note, *rel.Filter, *rel.Sort, *rel.Limit, *rel.Sample, *rel.Assert:
		passFirst(len(from))
	case *rel.Join: // its status and score come after the columns of both sides, and are its own
		passFirst(min(len(from), len(node.Left.Schema())+len(node.Right.Schema())))
	case *rel.Window, *rel.Keyed, *rel.Parse, *rel.Split:
		passFirst(len(node.Inputs()[0].Schema()))
	case *rel.Cast:
		passFirst(len(from), node.Converted...)
	case *rel.Recode:
		passFirst(len(from), node.Columns...)
	case *rel.Edit:
		passFirst(len(from), node.Changed()...)
	case *rel.Unpivot:
		copy(from, node.Keep)
	case *rel.Extract:
		for i, at := range node.Keep {
			from[node.ColumnOf(i)] = at
		}
	case *rel.Project:
		for i, field := range node.Fields {
			passRef(i, field.Expr)
		}
	case *rel.Aggregate:
		for i, key := range node.Keys {
			passRef(i, key.Expr)
		}
		for i, agg := range node.Aggs {
			if agg.Op == rel.First || agg.Op == rel.Last {
				passRef(len(node.Keys)+i, agg.Arg)
			}
		}
	default:
		return nil
	}
	return from
}

// mayMatchMany finds the signs of a JSONPath's wildcard, filter, slice, union or descent, each match of which makes a row.
var mayMatchMany = regexp.MustCompile(`[*?:,]|\.\.`)

// repeatsNoRow reports whether each row of a node that passes columns stands for a row of its first input, and no two for the same.
func repeatsNoRow(node rel.Node, inputs []rel.Declaration) bool {
	switch node := node.(type) {
	case *rel.Unpivot, *rel.Aggregate:
		return false
	case *rel.Split:
		return !node.Rows
	case *rel.Extract:
		return node.Paths.Rows == "" && !slices.ContainsFunc(node.Paths.Fields, mayMatchMany.MatchString)
	case *rel.Join:
		return node.OnlyFilters() || (node.Kind == rel.LeftJoin || node.Kind == rel.InnerJoin) && (node.PicksOne() || matchesOnKey(node, inputs[1]))
	}
	return true
}

// matchesOnKey reports whether a join matches on the whole key of its right side.
// The key has to be of integers, since two texts that a database tells apart may match alike.
func matchesOnKey(join *rel.Join, right rel.Declaration) bool {
	keyed, ok := join.Right.(*rel.Keyed)
	if !ok || len(right.Key) == 0 || right.Loose {
		return false
	}
	schema := keyed.Schema()
	return !slices.ContainsFunc(right.Key, func(at int) bool {
		matched := slices.ContainsFunc(keyed.Keys, func(key rel.Key) bool { return key.Column == at && key.As.Kind == rel.Integer })
		return !matched || schema[at].Type.Kind != rel.Integer
	})
}
