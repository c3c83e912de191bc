package sparksql

import (
	"slices"
	"strings"

	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// Aggregate implements Dialect. Floats are folded in the rows' order, since each addition rounds.
func (s *spark) Aggregate(agg rel.Agg, arg, ordinal string) string {
	within := " WITHIN GROUP (ORDER BY " + ordinal + ")"
	floats := "sort_array(collect_list(if(" + arg + " IS NULL, NULL, named_struct('at', " + ordinal +
		", 'x', CAST(" + arg + " AS DOUBLE))))).x"
	floatSum := "aggregate(" + floats + ", CAST(NULL AS DOUBLE), (total, x) -> coalesce(total + x, x))"
	var t rel.Type
	if agg.Arg != nil {
		t = agg.Arg.Type()
	}
	switch agg.Op {
	case rel.Count, rel.Min, rel.Max:
		return string(agg.Op) + "(" + arg + ")"
	case rel.CountDistinct:
		return "count(DISTINCT " + arg + ")"
	case rel.Sum:
		if t.Kind == rel.Float {
			return floatSum
		}
		return "sum(" + sqlgen.Cast(arg, s.TypeName(agg.Type()), false) + ")"
	case rel.Mean:
		if t.Kind == rel.Float {
			return "(" + floatSum + " / nullif(count(" + arg + "), 0))"
		}
		return sqlgen.ExactMean(s, arg, t.Scale)
	case rel.Median:
		middle := "CAST(get(@1, (size(@1) - 1) div 2) + get(@1, size(@1) div 2) AS DOUBLE) / 2"
		if t.Kind != rel.Float {
			arg = sqlgen.Cast(arg, s.TypeName(rel.Exact(t.Scale)), false)
		}
		return s.fill("("+middle+")", "sort_array(collect_list("+arg+"))")
	case rel.Stddev: // Welford's method
		const mean = "w.mean + (x - w.mean) / (w.n + 1)"
		return "aggregate(" + floats + ", named_struct('n', 0d, 'mean', 0d, 'squares', 0d), " +
			"(w, x) -> named_struct('n', w.n + 1, 'mean', " + mean + ", 'squares', w.squares + (x - (" + mean + ")) * (x - w.mean)), " +
			"w -> if(w.n > 1, sqrt(w.squares / (w.n - 1)), NULL))"
	case rel.First:
		return "min_by(" + arg + ", " + ordinal + ")"
	case rel.Last:
		return "max_by(" + arg + ", " + ordinal + ")"
	case rel.Concat:
		return "listagg(" + arg + ", " + s.Text(agg.Separator) + ")" + within
	case rel.List:
		return "concat_ws('', '[', listagg(" + arg + ", ',')" + within + ", ']')"
	}
	return s.refuse("it has no aggregate %s", agg.Op)
}

// Window implements Dialect.
func (s *spark) Window(column rel.WindowColumn, arg, over string) string {
	const soFar = " ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)"
	switch column.Op {
	case rel.RunningSum:
		return "sum(" + sqlgen.Cast(arg, s.TypeName(column.Type()), false) + ") OVER (" + over + soFar
	case rel.FillDown:
		return "last_value(" + arg + ", true) OVER (" + over + soFar
	case rel.FillUp: // a frame that ends with the partition would be gone through again for each row
		return "coalesce(" + arg + ", lead(" + arg + ") IGNORE NULLS OVER (" + over + "))"
	case rel.PartitionRows, rel.Lag, rel.Lead, rel.RowNumber, rel.Rank, rel.DenseRank:
		return s.Standard.Window(column, arg, over)
	}
	return s.refuse("it has no window function %s", column.Op)
}

// Ordinal implements Dialect, for ascending keys. In a struct, null would come first.
func (*spark) Ordinal(keys []sqlgen.OrderKey) string {
	fields := make([]string, len(keys))
	for i, key := range keys {
		fields[i] = key.SQL + " IS NULL, " + key.SQL
	}
	return "struct(" + strings.Join(fields, ", ") + ")"
}

// ascending returns in with an order that Ordinal can express.
func (s *spark) ascending(in *sqlgen.Relation) *sqlgen.Relation {
	if !slices.ContainsFunc(in.Order, func(key sqlgen.OrderKey) bool { return key.Descending }) {
		return in
	}
	out := s.sorted(in)
	out.Order = []sqlgen.OrderKey{{SQL: s.bind(out, "monotonically_increasing_id()")}}
	return out
}

// sorted adds a CTE whose partitions, and the rows in each, are in order.
func (s *spark) sorted(in *sqlgen.Relation) *sqlgen.Relation {
	_, out := s.Over(in, " ORDER BY "+sqlgen.OrderBy(in.Order))
	return out
}
