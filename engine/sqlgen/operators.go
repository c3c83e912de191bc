package sqlgen

import (
	"fmt"
	"slices"
	"strings"

	"decant/engine/rel"
)

func (b *Builder) compile(node rel.Node) *Relation {
	switch node := node.(type) {
	case *rel.Step:
		outer := b.Step
		defer func() { b.Step = outer }()
		b.Step = node.Label
		return b.Input(node, node.Input)
	case *rel.Project:
		return b.project(node)
	case *rel.Filter:
		in := b.Input(node, node.Input)
		_, out := b.Over(in, " WHERE "+b.Expr(node.Where, in))
		return out
	case *rel.Sort:
		return b.sort(node)
	case *rel.Aggregate:
		return b.aggregate(node)
	case *rel.Window:
		return b.window(node)
	case *rel.Join:
		return b.join(node)
	}
	if b.target.Operator != nil {
		return b.target.Operator(node)
	}
	panic(fmt.Sprintf("sqlgen: %T is neither a leaf nor an operator that has SQL", node))
}

func (b *Builder) project(node *rel.Project) *Relation {
	in := b.Input(node, node.Input)
	var c *CTE
	out := new(*in)
	if !node.OnlyPicks() {
		c, out = b.Over(in, "")
	}
	out.Columns = make([]*Column, len(node.Fields))
	for i, field := range node.Fields {
		if ref, ok := field.Expr.(rel.Ref); ok {
			out.Columns[i] = in.Columns[ref.Index]
		} else if chosen, ok := field.Expr.(rel.Chosen); ok {
			out.Columns[i] = b.chosen(chosen, c, in)
		} else {
			out.Columns[i] = b.computed(b.Add(c, b.Expr(field.Expr, in)), field.Expr.Type())
		}
	}
	return out
}

// sort only changes the keys that the rows will be read by.
func (b *Builder) sort(node *rel.Sort) *Relation {
	in := b.Input(node, node.Input)
	c, out := b.Over(in, "")
	keys := b.orderKeys(node.Keys, in)
	for i, key := range keys {
		keys[i].SQL = b.Add(c, key.SQL)
	}
	out.Order = slices.Concat(keys, in.Order)
	return out
}

func (b *Builder) orderKeys(keys []rel.SortKey, in *Relation) (order []OrderKey) {
	for _, key := range keys {
		if key.NullsFirst {
			order = append(order, OrderKey{SQL: b.Expr(rel.Apply("is null", rel.Boolean, key.Expr), in), Descending: true})
		}
		order = append(order, OrderKey{SQL: b.Expr(key.Expr, in), Descending: key.Descending})
	}
	return order
}

func (b *Builder) aggregate(node *rel.Aggregate) *Relation {
	source := b.Input(node, node.Input)
	if b.target.BeforeOrdinal != nil {
		source = b.target.BeforeOrdinal(source)
	}
	// Keys get names first: a constant in GROUP BY would be taken for a position.
	keyed, in := b.Over(source, "")
	keys := make([]string, len(node.Keys))
	for i, key := range node.Keys {
		keys[i] = b.Add(keyed, b.Expr(key.Expr, source))
	}
	ordinal := b.Add(keyed, b.OrdinalOf(source))
	args := b.aggregateArgs(node, in, keys, ordinal)

	from := in.Name
	if len(keys) > 0 {
		from += " GROUP BY " + strings.Join(keys, ", ")
	}
	c := b.With(from, slices.Clone(keys)...)
	out := &Relation{Name: c.Name, Order: []OrderKey{{SQL: b.Add(c, "min("+ordinal+")")}}}
	for i, key := range node.Keys {
		column := b.computed(keys[i], key.Expr.Type())
		if ref, ok := key.Expr.(rel.Ref); ok {
			column = b.carried(keys[i], in.Columns[ref.Index], func(value string) string { return b.Add(c, "min("+value+")") })
		}
		out.Columns = append(out.Columns, column)
	}
	for i, agg := range node.Aggs {
		over := func(arg string) string { return b.Add(c, b.relational().Aggregate(agg, arg, ordinal)) }
		column := b.computed(over(args[i]), agg.Type())
		if ref, ok := agg.Arg.(rel.Ref); ok && (agg.Op == rel.First || agg.Op == rel.Last) {
			column = b.carried(column.Value(), in.Columns[ref.Index], over)
		}
		out.Columns = append(out.Columns, column)
	}
	return out
}

// aggregateArgs returns each aggregate's argument. For a distinct one, that is null
// except where a value first appears in its group, which takes one more CTE over in.
func (b *Builder) aggregateArgs(node *rel.Aggregate, in *Relation, keys []string, ordinal string) []string {
	args := make([]string, len(node.Aggs))
	for i, agg := range node.Aggs {
		args[i] = "*"
		if agg.Arg != nil {
			args[i] = b.Expr(agg.Arg, in)
		}
		if agg.Distinct {
			c, marked := b.Over(in, "")
			args[i] = b.Add(c, fmt.Sprintf("CASE WHEN row_number() OVER (PARTITION BY %s ORDER BY %s) = 1 THEN %s END",
				strings.Join(append(slices.Clone(keys), args[i]), ", "), ordinal, args[i]))
			in.Name = marked.Name
		}
	}
	return args
}
