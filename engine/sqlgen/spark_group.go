package sqlgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine/rel"
)

// Aggregate implements Dialect. Floats are folded in the rows' order, since each addition rounds.
func (s *spark) Aggregate(agg rel.Agg, arg, ordinal string, _ bool) string {
	within := " WITHIN GROUP (ORDER BY " + ordinal + ")"
	floats := "sort_array(collect_list(if(" + arg + " IS NULL, NULL, named_struct('at', " + ordinal + ", 'x', CAST(" + arg + " AS DOUBLE))))).x"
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
		return "sum(" + cast(arg, s.TypeName(agg.Type()), false) + ")"
	case rel.Mean:
		if t.Kind == rel.Float {
			return "(" + floatSum + " / nullif(count(" + arg + "), 0))"
		}
		return exactMean(s, arg, t.Scale)
	case rel.Median:
		middle := "CAST(get(@1, (size(@1) - 1) div 2) + get(@1, size(@1) div 2) AS DOUBLE) / 2"
		if t.Kind != rel.Float {
			arg = cast(arg, s.TypeName(rel.Exact(t.Scale)), false)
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
		return "sum(" + cast(arg, s.TypeName(column.Type()), false) + ") OVER (" + over + soFar
	case rel.FillDown:
		return "last_value(" + arg + ", true) OVER (" + over + soFar
	case rel.FillUp: // a frame that ends with the partition would be gone through again for each row
		return "coalesce(" + arg + ", lead(" + arg + ") IGNORE NULLS OVER (" + over + "))"
	case rel.PartitionRows, rel.Lag, rel.Lead, rel.RowNumber, rel.Rank, rel.DenseRank:
		return DuckDB{}.Window(column, arg, over)
	}
	return s.refuse("it has no window function %s", column.Op)
}

// Ordinal implements Dialect, for ascending keys. In a struct, null would come first.
func (*spark) Ordinal(keys []OrderKey) string {
	fields := make([]string, len(keys))
	for i, key := range keys {
		fields[i] = key.SQL + " IS NULL, " + key.SQL
	}
	return "struct(" + strings.Join(fields, ", ") + ")"
}

// ascending returns in with an order that Ordinal can express.
func (s *spark) ascending(in *Relation) *Relation {
	if !slices.ContainsFunc(in.Order, func(key OrderKey) bool { return key.Descending }) {
		return in
	}
	out := s.sorted(in)
	out.Order = []OrderKey{{SQL: s.bind(out, "monotonically_increasing_id()")}}
	return out
}

// sorted adds a CTE whose partitions, and the rows in each, are in order.
func (s *spark) sorted(in *Relation) *Relation {
	_, out := s.over(in, " ORDER BY "+orderBy(in.Order))
	return out
}

// pivot gathers each group's cells into a map by the number of their key.
func (s *spark) pivot(node *rel.Pivot) *Relation {
	in := s.ascending(s.input(node, node.Input))
	c, keyed := s.over(in, "")
	var by, fields []string
	for _, column := range node.By {
		by = append(by, s.add(c, text(in.Columns[column].Cell())))
	}
	for v, column := range node.Values {
		fields = append(fields, fmt.Sprintf("'cell%d', %s, 'quoted%[1]d', %[3]s", v, text(in.Columns[column].Cell()), quotedOf(in.Columns[column])))
	}
	key := in.Columns[node.Key].Cell()
	otherwise := s.stop(s.Text(in.Names[node.Key]+" is "), quoted(key), s.Text(", which is not among keys; add it there, or set drop_others"))
	if node.DropOthers {
		otherwise = "NULL"
		s.loses()
	}
	// Each key gets a letter before it, so that null can be listed too.
	listed := []string{""}
	for _, key := range node.Keys {
		listed = append(listed, "k"+key.Text)
		if key.Null {
			listed[len(listed)-1] = "null"
		}
	}
	number := "coalesce(nullif(array_position(array(" + s.texts(listed) + "), coalesce(concat('k', " + key + "), 'null')), 0) - 2, " + otherwise + ")"
	entry := s.add(c, s.fill("if(@1 IS NULL, NULL, named_struct('key', int(@1), 'value', named_struct(@2)))", number, strings.Join(fields, ", ")))
	ordinal := s.add(c, s.ordinal(in))

	grouped := s.with(keyed.Name+" GROUP BY "+strings.Join(append(slices.Clone(by), "true"), ", "), slices.Clone(by)...)
	out := &Relation{Name: grouped.name, Order: []OrderKey{{SQL: s.add(grouped, "min("+ordinal+")")}}}
	shown := []string{"'a second row for one cell'"}
	for i, column := range node.By {
		kept := &Column{Cell: named(by[i])}
		if from := in.Columns[column]; from.Quoted != nil {
			kept.Quoted = once(func() string { return s.add(grouped, "min_by("+from.Quoted()+", "+ordinal+")") })
		}
		out.Columns, shown = append(out.Columns, kept), append(shown, s.Text(", where "+in.Names[column]+" is "), quoted(by[i]))
	}
	entries := s.add(grouped, "collect_list("+entry+")")
	repeated := s.stop(append(shown, "'; give an op, such as sum or first, or more columns under by'")...)
	out = s.where(out, fmt.Sprintf("if(size(array_distinct(%[1]s.key)) < size(%[1]s), %s, true)", entries, repeated))
	cells := s.bind(out, "map_from_entries("+entries+")")
	for v, column := range node.Values {
		for k := range node.Keys {
			found := fmt.Sprintf("try_element_at(%s, %d)", cells, k)
			cell := found + ".cell" + strconv.Itoa(v)
			if node.Fill != nil {
				cell = "if(" + found + " IS NULL, " + s.Text(*node.Fill) + ", " + cell + ")"
			}
			spread := &Column{Cell: named(cell)}
			if in.Columns[column].Quoted != nil {
				spread.Quoted = named(found + ".quoted" + strconv.Itoa(v))
			}
			out.Columns = append(out.Columns, spread)
		}
	}
	return out
}

func (s *spark) assert(node *rel.Assert) *Relation {
	out := s.input(node, node.Input)
	for _, rule := range node.Rules {
		message, lead := []string{s.Text(rule.Reason)}, ": "
		for _, column := range rule.Show {
			message, lead = append(message, s.Text(lead+out.Names[column]+" is "), quoted(out.Columns[column].Cell())), ", "
		}
		broken := s.stop(message...)
		if node.Reject {
			broken = "false"
			s.loses()
		}
		out = s.where(out, "if("+out.Columns[rule.Broken].Value()+", "+broken+", true)")
	}
	if node.MinRows > 0 || node.MaxRows < rel.AnyRows {
		beyond := func(field string, bound int64) string {
			return s.stop("'found '", "count(*)", s.Text(fmt.Sprintf(" rows, and %s is %d", field, bound)))
		}
		out = s.where(out, fmt.Sprintf("(SELECT CASE WHEN count(*) < %d THEN %s WHEN count(*) > %d THEN %s ELSE true END FROM %s)",
			node.MinRows, beyond("min_rows", node.MinRows), node.MaxRows, beyond("max_rows", node.MaxRows), out.Name))
	}
	out.Columns = out.Columns[:node.Width:node.Width]
	return out
}
