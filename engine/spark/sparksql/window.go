package sparksql

import (
	"fmt"
	"slices"
	"strings"

	"decant/engine/rel"
	"decant/engine/sqlgen"
)

func (s *spark) window(node *rel.Window) *sqlgen.Relation {
	in := s.Input(node, node.Input)
	c, out := s.Over(in, "")
	out.Columns = slices.Clone(in.Columns)
	partition := ""
	if len(node.Partition) > 0 {
		keys := make([]string, len(node.Partition))
		for i, column := range node.Partition {
			keys[i] = in.Columns[column].Cell()
		}
		partition = "PARTITION BY " + strings.Join(keys, ", ")
	}
	ranking := s.orderKeys(node.Order, in)
	ordered := partition + " ORDER BY " + sqlgen.OrderBy(slices.Concat(ranking, in.Order))
	for _, added := range node.Added {
		over := ordered
		if added.Op == rel.PartitionRows {
			over = partition
		} else if (added.Op == rel.Rank || added.Op == rel.DenseRank) && ranking != nil {
			over = partition + " ORDER BY " + sqlgen.OrderBy(ranking)
		}
		call := func(arg string) string { return s.windowCall(added, arg, over) }
		arg := ""
		if added.Arg != nil {
			arg = s.Expr(added.Arg, in)
		}
		column := s.Computed(s.Add(c, call(arg)), added.Type())
		if ref, ok := added.Arg.(rel.Ref); ok {
			column = carried(column.Value(), in.Columns[ref.Index], func(value string) string {
				if added.Op != rel.FillDown && added.Op != rel.FillUp {
					return s.Add(c, call(value))
				}
				// Empty text is a cell with no value, and must not take that of another row.
				hasValue := call("CASE WHEN " + arg + " IS NOT NULL THEN " + value + " IS NOT NULL END")
				return s.Add(c, "CASE WHEN "+hasValue+" THEN "+call(value)+" END")
			})
		}
		out.Columns = append(out.Columns, column)
	}
	return out
}

// windowCall writes a window's column over arg, given what stands inside OVER before any frame.
func (s *spark) windowCall(column rel.WindowColumn, arg, over string) string {
	const soFar = " ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)"
	switch column.Op {
	case rel.RunningSum:
		return "sum(" + sqlgen.Cast(arg, s.TypeName(column.Type()), false) + ") OVER (" + over + soFar
	case rel.FillDown:
		return "last_value(" + arg + ", true) OVER (" + over + soFar
	case rel.FillUp: // a frame that ends with the partition would be gone through again for each row
		return "coalesce(" + arg + ", lead(" + arg + ") IGNORE NULLS OVER (" + over + "))"
	case rel.PartitionOrder:
		return s.refuse("only the local engine gives groups in the order of their first rows")
	case rel.PartitionRows:
		return "count(*) OVER (" + over + ")"
	case rel.Lag, rel.Lead:
		return fmt.Sprintf("%s(%s, %d) OVER (%s)", column.Op, arg, column.Offset, over)
	case rel.RowNumber, rel.Rank, rel.DenseRank:
		return string(column.Op) + "() OVER (" + over + ")"
	default:
		return s.refuse("only the local engine works out %s", column.Op)
	}
}
