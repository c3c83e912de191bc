package sqlgen

import (
	"slices"
	"strings"

	"decant/engine/rel"
)

func (b *Builder) window(node *rel.Window) *Relation {
	in := b.Input(node, node.Input)
	c, out := b.Over(in, "")
	out.Columns = slices.Clone(in.Columns)
	partition := ""
	if len(node.Partition) > 0 {
		keys := make([]string, len(node.Partition))
		for i, column := range node.Partition {
			keys[i] = in.Columns[column].Cell()
		}
		partition = "PARTITION BY " + strings.Join(keys, ", ")
	}
	ranking := b.orderKeys(node.Order, in)
	ordered := partition + " ORDER BY " + OrderBy(slices.Concat(ranking, in.Order))
	for _, added := range node.Added {
		over := ordered
		if added.Op == rel.PartitionRows {
			over = partition
		} else if (added.Op == rel.Rank || added.Op == rel.DenseRank) && ranking != nil {
			over = partition + " ORDER BY " + OrderBy(ranking)
		}
		call := func(arg string) string { return b.relational().Window(added, arg, over) }
		arg := ""
		if added.Arg != nil {
			arg = b.Expr(added.Arg, in)
		}
		column := b.computed(b.Add(c, call(arg)), added.Type())
		if ref, ok := added.Arg.(rel.Ref); ok {
			column = b.carried(column.Value(), in.Columns[ref.Index], func(value string) string {
				if added.Op != rel.FillDown && added.Op != rel.FillUp {
					return b.Add(c, call(value))
				}
				// Empty text is a cell with no value, and must not take that of another row.
				hasValue := call("CASE WHEN " + arg + " IS NOT NULL THEN " + value + " IS NOT NULL END")
				return b.Add(c, "CASE WHEN "+hasValue+" THEN "+call(value)+" END")
			})
		}
		out.Columns = append(out.Columns, column)
	}
	return out
}
