package sqlgen

import (
	"fmt"
	"slices"
	"strings"

	"decant/engine/rel"
)

func (q *Query) compile(node rel.Node) *Relation {
	switch node := node.(type) {
	case *rel.Step:
		outer := q.step
		defer func() { q.step = outer }()
		q.step = node.Label
		return q.input(node, node.Input)
	case *rel.Project:
		return q.project(node)
	case *rel.Filter:
		in := q.input(node, node.Input)
		_, out := q.over(in, " WHERE "+q.expr(node.Where, in))
		return out
	case *rel.Sort:
		return q.sort(node)
	case *rel.Aggregate:
		return q.aggregate(node)
	case *rel.Window:
		return q.window(node)
	case *rel.Join:
		return q.join(node)
	}
	if q.spark != nil {
		return q.spark.compile(node)
	}
	panic(fmt.Sprintf("sqlgen: %T is neither a leaf nor an operator that has SQL", node))
}

func (q *Query) project(node *rel.Project) *Relation {
	in := q.input(node, node.Input)
	var c *cte
	out := new(*in)
	if !node.OnlyPicks() {
		c, out = q.over(in, "")
	}
	out.Columns = make([]*Column, len(node.Fields))
	for i, field := range node.Fields {
		if ref, ok := field.Expr.(rel.Ref); ok {
			out.Columns[i] = in.Columns[ref.Index]
		} else {
			out.Columns[i] = q.computed(q.add(c, q.expr(field.Expr, in)), field.Expr.Type())
		}
	}
	return out
}

// sort only changes the keys that the rows will be read by.
func (q *Query) sort(node *rel.Sort) *Relation {
	in := q.input(node, node.Input)
	c, out := q.over(in, "")
	keys := make([]OrderKey, len(node.Keys))
	for i, key := range node.Keys {
		keys[i] = OrderKey{SQL: q.add(c, q.expr(key.Expr, in)), Descending: key.Descending}
	}
	out.Order, out.InOrder = slices.Concat(keys, in.Order), false
	return out
}

func (q *Query) aggregate(node *rel.Aggregate) *Relation {
	source := q.input(node, node.Input)
	if q.spark != nil {
		source = q.spark.ascending(source)
	}
	// Keys get names first: a constant in GROUP BY would be taken for a position.
	keyed, in := q.over(source, "")
	keys := make([]string, len(node.Keys))
	for i, key := range node.Keys {
		keys[i] = q.add(keyed, q.expr(key.Expr, source))
	}
	ordinal := q.add(keyed, q.ordinal(source))
	args := q.aggregateArgs(node, in, keys, ordinal)

	from := in.Name
	if len(keys) > 0 {
		from += " GROUP BY " + strings.Join(keys, ", ")
	}
	c := q.with(from, slices.Clone(keys)...)
	out := &Relation{Name: c.name, Order: []OrderKey{{SQL: q.add(c, "min("+ordinal+")")}}}
	for i, key := range node.Keys {
		column := q.computed(keys[i], key.Expr.Type())
		if ref, ok := key.Expr.(rel.Ref); ok {
			column = q.carried(keys[i], in.Columns[ref.Index], func(value string) string { return q.add(c, "min("+value+")") })
		}
		out.Columns = append(out.Columns, column)
	}
	for i, agg := range node.Aggs {
		if agg.Sequential() && in.InOrder {
			in.Leaves[0].Sequential = true
		}
		over := func(arg string) string { return q.add(c, q.target.Dialect.Aggregate(agg, arg, ordinal, in.InOrder)) }
		column := q.computed(over(args[i]), agg.Type())
		if ref, ok := agg.Arg.(rel.Ref); ok && (agg.Op == rel.First || agg.Op == rel.Last) {
			column = q.carried(column.Value(), in.Columns[ref.Index], over)
		}
		out.Columns = append(out.Columns, column)
	}
	return out
}

// aggregateArgs returns each aggregate's argument. For a distinct one, that is null
// except where a value first appears in its group, which takes one more CTE over in.
func (q *Query) aggregateArgs(node *rel.Aggregate, in *Relation, keys []string, ordinal string) []string {
	args := make([]string, len(node.Aggs))
	for i, agg := range node.Aggs {
		args[i] = "*"
		if agg.Arg != nil {
			args[i] = q.expr(agg.Arg, in)
		}
		if agg.Distinct {
			c, marked := q.over(in, "")
			args[i] = q.add(c, fmt.Sprintf("CASE WHEN row_number() OVER (PARTITION BY %s ORDER BY %s) = 1 THEN %s END",
				strings.Join(append(slices.Clone(keys), args[i]), ", "), ordinal, args[i]))
			in.Name, in.InOrder = marked.Name, false
		}
	}
	return args
}

// Counter names one of the counts that a join keeps.
type Counter int

// The counters.
const (
	LeftRows    Counter = iota // the left input's rows
	PairedRows                 // the joined rows that have a left side
	StrayedRows                // those that have no right side; the mark is the key
	Counters
)

// join is always an outer join and then a filter, so that rows with no match can be counted.
func (q *Query) join(node *rel.Join) *Relation {
	left, right := q.input(node, node.Left), q.input(node, node.Right)
	tally := func(in *Relation, counter Counter, mark string) *Relation {
		if q.target.Tally != nil && node.Report != nil {
			_, in = q.over(in, " WHERE "+q.target.Tally(node, counter, mark))
		}
		return in
	}
	left = tally(left, LeftRows, "''")

	keyed, right := q.over(right, "")
	var leftKeys, rightKeys, conditions []string
	for i := range node.LeftKeys {
		leftKeys = append(leftKeys, left.Columns[node.LeftKeys[i]].Cell())
		rightKeys = append(rightKeys, q.add(keyed, right.Columns[node.RightKeys[i]].Cell()))
		conditions = append(conditions, leftKeys[i]+" = "+rightKeys[i])
	}
	if node.OnlyFilters() {
		right = &Relation{Name: q.with(right.Name, "DISTINCT "+strings.Join(rightKeys, ", ")).name}
	}
	outer, hasLeft := " LEFT JOIN ", left.Order[len(left.Order)-1].SQL+" IS NOT NULL"
	if node.Kind == rel.RightJoin || node.Kind == rel.FullJoin {
		outer = " FULL JOIN "
	}
	_, out := q.over(left, outer+right.Name+" ON "+strings.Join(conditions, " AND "))
	out.Columns, out.Order, out.InOrder = slices.Concat(left.Columns, right.Columns), slices.Concat(left.Order, right.Order), false
	out.Leaves = slices.Concat(left.Leaves, right.Leaves)

	out = tally(out, PairedRows, "CASE WHEN "+hasLeft+" THEN '' END")
	out = tally(out, StrayedRows, fmt.Sprintf("CASE WHEN %s IS NULL AND %s THEN concat_ws(%s, %s) END",
		rightKeys[0], hasLeft, q.target.Dialect.Text(rel.KeySeparator), strings.Join(leftKeys, ", ")))
	switch node.Kind {
	case rel.InnerJoin, rel.SemiJoin:
		_, out = q.over(out, " WHERE "+rightKeys[0]+" IS NOT NULL")
	case rel.RightJoin:
		_, out = q.over(out, " WHERE "+right.Order[len(right.Order)-1].SQL+" IS NOT NULL")
	case rel.AntiJoin:
		_, out = q.over(out, " WHERE "+rightKeys[0]+" IS NULL")
	case rel.LeftJoin, rel.FullJoin:
	}
	return out
}
