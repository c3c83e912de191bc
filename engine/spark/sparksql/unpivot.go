package sparksql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// unpivot gives each row's turns to stack, whose first column numbers them for the order.
func (s *spark) unpivot(node *rel.Unpivot) *sqlgen.Relation {
	in := s.Input(node, node.Input)
	if len(node.Turns) == 0 {
		return s.refused(node, "there is no column to unpivot")
	}
	c, out := s.Over(in, "")
	out.Columns = nil
	for _, kept := range node.Keep {
		out.Columns = append(out.Columns, in.Columns[kept])
	}
	table := make([][]string, len(node.Turns))
	names := []string{s.NewName("c")}
	for i := range table {
		table[i] = []string{strconv.Itoa(i)}
	}
	out.Order = append(slices.Clone(in.Order), sqlgen.OrderKey{SQL: names[0]})
	labels := len(node.Turns[0].Labels)
	var present []string
	for at := range labels + len(node.Turns[0].Values) {
		from := make([]*sqlgen.Column, len(node.Turns))
		for i, turn := range node.Turns {
			if at < labels {
				from[i] = &sqlgen.Column{Cell: named(s.Text(turn.Labels[at]))}
			} else if value := turn.Values[at-labels]; value >= 0 {
				from[i] = in.Columns[value]
			}
		}
		column := s.merge(from, table, &names)
		out.Columns = append(out.Columns, column)
		if at >= labels {
			present = append(present, column.Cell()+" IS NOT NULL")
		}
	}
	stacked := strings.Join(slices.Concat(table...), ", ")
	c.Items = append(c.Items, fmt.Sprintf("stack(%d, %s) AS (%s)", len(table), stacked, strings.Join(names, ", ")))
	if node.DropNulls {
		out = s.where(out, strings.Join(present, " OR "))
	}
	return out
}
