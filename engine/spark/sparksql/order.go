package sparksql

import (
	"slices"
	"strings"

	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// sort only changes the keys that the rows will be read by.
func (s *spark) sort(node *rel.Sort) *sqlgen.Relation {
	in := s.Input(node, node.Input)
	c, out := s.Over(in, "")
	keys := s.orderKeys(node.Keys, in)
	for i, key := range keys {
		keys[i].SQL = s.Add(c, key.SQL)
	}
	out.Order = slices.Concat(keys, in.Order)
	return out
}

func (s *spark) orderKeys(keys []rel.SortKey, in *sqlgen.Relation) (order []sqlgen.OrderKey) {
	for _, key := range keys {
		if key.Collation.Months {
			s.refuse("it orders months such as Jan 2025 only once they are cast to dates")
		} else if key.Collation != (rel.Collation{}) {
			s.refuse("its collations differ from those of collate")
		}
		if key.NullsFirst {
			order = append(order, sqlgen.OrderKey{SQL: s.Expr(rel.Apply("is null", rel.Boolean, key.Expr), in), Descending: true})
		}
		order = append(order, sqlgen.OrderKey{SQL: s.Expr(key.Expr, in), Descending: key.Descending})
	}
	return order
}

// ordinalOf returns one value that rises in the order of a relation's rows, whose keys are all ascending.
func ordinalOf(in *sqlgen.Relation) string {
	switch {
	case len(in.Order) == 0:
		return "0"
	case len(in.Order) == 1 && !in.Order[0].Descending:
		return in.Order[0].SQL
	}
	fields := make([]string, len(in.Order))
	for i, key := range in.Order {
		fields[i] = key.SQL + " IS NULL, " + key.SQL // in a struct, null would come first
	}
	return "struct(" + strings.Join(fields, ", ") + ")"
}

// ascending returns in with an order that ordinalOf can express.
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
