package sqlgen

import (
	"fmt"
	"slices"
	"strings"

	"decant/engine/rel"
)

func (q *Query) window(node *rel.Window) *Relation {
	in := q.input(node, node.Input)
	c, out := q.over(in, "")
	out.Columns, out.InOrder = slices.Clone(in.Columns), false
	partition := ""
	if len(node.Partition) > 0 {
		keys := make([]string, len(node.Partition))
		for i, column := range node.Partition {
			keys[i] = in.Columns[column].Cell()
		}
		partition = "PARTITION BY " + strings.Join(keys, ", ")
	}
	var ranking []OrderKey
	for _, key := range node.Order {
		ranking = append(ranking, OrderKey{SQL: q.expr(key.Expr, in), Descending: key.Descending})
	}
	ordered := partition + " ORDER BY " + orderBy(slices.Concat(ranking, in.Order))
	for _, added := range node.Added {
		over := ordered
		if added.Op == rel.PartitionRows {
			over = partition
		} else if (added.Op == rel.Rank || added.Op == rel.DenseRank) && ranking != nil {
			over = partition + " ORDER BY " + orderBy(ranking)
		}
		add := func(arg string) string { return q.add(c, q.target.Dialect.Window(added, arg, over)) }
		arg := ""
		if added.Arg != nil {
			arg = q.expr(added.Arg, in)
		}
		column := q.computed(add(arg), added.Type())
		if ref, ok := added.Arg.(rel.Ref); ok {
			column = q.carried(column.Value(), in.Columns[ref.Index], add)
		}
		out.Columns = append(out.Columns, column)
	}
	return out
}

// Window implements Dialect.
func (DuckDB) Window(column rel.WindowColumn, arg, over string) string {
	switch column.Op {
	case rel.PartitionRows:
		return "count(*) OVER (" + over + ")"
	case rel.RunningSum:
		return "sum(" + arg + ") OVER (" + over + " ROWS UNBOUNDED PRECEDING)"
	case rel.Lag, rel.Lead:
		return fmt.Sprintf("%s(%s, %d) OVER (%s)", column.Op, arg, column.Offset, over)
	case rel.FillDown:
		return "last_value(" + arg + " IGNORE NULLS) OVER (" + over + " ROWS UNBOUNDED PRECEDING)"
	case rel.FillUp:
		return "first_value(" + arg + " IGNORE NULLS) OVER (" + over + " ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)"
	case rel.RowNumber, rel.Rank, rel.DenseRank:
	}
	return string(column.Op) + "() OVER (" + over + ")"
}
