package sparksql

import (
	"fmt"
	"slices"
	"strings"

	"decant/engine/rel"
	"decant/engine/sqlgen"
)

func (s *spark) aggregate(node *rel.Aggregate) *sqlgen.Relation {
	source := s.ascending(s.Input(node, node.Input))
	// Keys get names first: a constant in GROUP BY would be taken for a position.
	keyed, in := s.Over(source, "")
	keys := make([]string, len(node.Keys))
	for i, key := range node.Keys {
		keys[i] = s.Add(keyed, s.Expr(key.Expr, source))
	}
	ordinal := s.Add(keyed, ordinalOf(source))
	args := s.aggregateArgs(node, in, keys, ordinal)

	from := in.Name
	if len(keys) > 0 {
		from += " GROUP BY " + strings.Join(keys, ", ")
	}
	c := s.With(from, slices.Clone(keys)...)
	out := &sqlgen.Relation{Name: c.Name, Order: []sqlgen.OrderKey{{SQL: s.Add(c, "min("+ordinal+")")}}}
	for i, key := range node.Keys {
		column := s.Computed(keys[i], key.Expr.Type())
		if ref, ok := key.Expr.(rel.Ref); ok {
			column = carried(keys[i], in.Columns[ref.Index], func(value string) string { return s.Add(c, "min("+value+")") })
		}
		out.Columns = append(out.Columns, column)
	}
	for i, agg := range node.Aggs {
		over := func(arg string) string { return s.Add(c, s.aggregateCall(agg, arg, ordinal)) }
		column := s.Computed(over(args[i]), agg.Type())
		if ref, ok := agg.Arg.(rel.Ref); ok && (agg.Op == rel.First || agg.Op == rel.Last) {
			column = carried(column.Value(), in.Columns[ref.Index], over)
		}
		out.Columns = append(out.Columns, column)
	}
	return out
}

// aggregateArgs returns each aggregate's argument. For a distinct one, that is null
// except where a value first appears in its group, which takes one more CTE over in.
func (s *spark) aggregateArgs(node *rel.Aggregate, in *sqlgen.Relation, keys []string, ordinal string) []string {
	args := make([]string, len(node.Aggs))
	for i, agg := range node.Aggs {
		args[i] = "*"
		if agg.Arg != nil {
			args[i] = s.Expr(agg.Arg, in)
		}
		if agg.Distinct {
			c, marked := s.Over(in, "")
			args[i] = s.Add(c, fmt.Sprintf("CASE WHEN row_number() OVER (PARTITION BY %s ORDER BY %s) = 1 THEN %s END",
				strings.Join(append(slices.Clone(keys), args[i]), ", "), ordinal, args[i]))
			in.Name = marked.Name
		}
	}
	return args
}

// aggregateCall writes agg over arg. ordinal rises in the rows' order, in which floats are folded, since each addition rounds.
func (s *spark) aggregateCall(agg rel.Agg, arg, ordinal string) string {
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
		return s.exactMean(arg, t.Scale)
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
	default:
		return s.refuse("only the local engine works out %s", agg.Op)
	}
}

// exactMean writes the mean of decimals as a division of two whole numbers. The result is then
// rounded only once, so the mean of 0.1, 0.2 and 0.3 is 0.2.
func (s *spark) exactMean(arg string, scale int) string {
	total := sqlgen.Cast("sum("+sqlgen.Cast(arg, s.TypeName(rel.Exact(scale)), false)+")", s.TypeName(rel.Of(rel.Text)), false)
	return fmt.Sprintf("(CAST(replace(%s, '.', '') AS DOUBLE) / nullif(count(%s) * 1e%d, 0))", total, arg, scale)
}
