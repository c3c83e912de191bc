package sparksql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// union orders rows by their part, and then by that part's own keys, which are null for the others.
func (s *spark) union(node *rel.Union) *sqlgen.Relation {
	parts := make([]*sqlgen.Relation, len(node.Parts))
	table := make([][]string, len(node.Parts))
	for i, part := range node.Parts {
		parts[i] = s.Input(node, part)
		table[i] = []string{strconv.Itoa(i)}
	}
	names := []string{s.NewName("c")}
	out := &sqlgen.Relation{Order: []sqlgen.OrderKey{{SQL: names[0]}}}
	for i, part := range parts {
		for _, key := range part.Order {
			for other := range table {
				table[other] = append(table[other], "NULL")
			}
			table[i][len(names)] = key.SQL
			key.SQL = s.NewName("c")
			names = append(names, key.SQL)
			out.Order = append(out.Order, key)
		}
	}
	out.Order = append(out.Order, out.Order[0]) // a join takes a null last key for a missing row
	for _, column := range node.Schema() {
		from := make([]*sqlgen.Column, len(parts))
		for i, part := range parts {
			if at := slices.Index(part.Names, column.Name); at >= 0 {
				from[i] = part.Columns[at]
			}
		}
		out.Columns = append(out.Columns, s.merge(from, table, &names))
	}
	selects := make([]string, len(parts))
	for i, part := range parts {
		selects[i] = "SELECT " + strings.Join(table[i], ", ") + " FROM " + part.Name
	}
	out.Name = s.With("("+strings.Join(selects, " UNION ALL ")+") AS parts("+strings.Join(names, ", ")+")", "*").Name
	return out
}

func (s *spark) limit(node *rel.Limit) *sqlgen.Relation {
	const most = 1<<31 - 1
	in := s.Input(node, node.Input)
	clause := ""
	switch {
	case node.Count <= most-node.Offset:
		clause = fmt.Sprintf(" LIMIT %d", node.Count)
	case node.Offset > most || node.Count < 1<<62: // a greater count stands for all the rest
		return s.refused(node, "Spark counts at most %s rows for a limit", diag.Number(most))
	}
	_, out := s.Over(in, fmt.Sprintf(" ORDER BY %s%s OFFSET %d", sqlgen.OrderBy(in.Order), clause, node.Offset))
	return out
}

// explode repeats each of rows for every element of an array. It returns the names of the index and the element.
func (s *spark) explode(rows *sqlgen.Relation, array string, keepEmpty bool) (index, element string) {
	c, out := s.Over(rows, "")
	index, element = s.NewName("c"), s.NewName("c")
	generator := "posexplode"
	if keepEmpty {
		generator += "_outer"
	}
	c.Items = append(c.Items, generator+"("+array+") AS ("+index+", "+element+")")
	*rows = *out
	rows.Order = append(slices.Clone(rows.Order), sqlgen.OrderKey{SQL: s.bind(rows, "coalesce("+index+", 0)")})
	return index, element
}
