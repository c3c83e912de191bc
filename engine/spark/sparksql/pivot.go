package sparksql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"decant/engine/cells"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// pivot gathers each group's cells into a map by the number of their key.
func (s *spark) pivot(node *rel.Pivot) *sqlgen.Relation {
	in := s.ascending(s.Input(node, node.Input))
	c, keyed := s.Over(in, "")
	var by, fields []string
	for _, column := range node.ByKeys {
		by = append(by, s.Add(c, text(in.Columns[column].Cell())))
	}
	for v, column := range node.Values {
		fields = append(fields, fmt.Sprintf("'cell%d', %s, 'quoted%[1]d', %[3]s",
			v, text(in.Columns[column].Cell()), quotedOf(in.Columns[column])))
	}
	key := in.Columns[node.KeyKeys].Cell()
	otherwise := s.stop(s.Text(in.Names[node.Key]+" is "), quoted(key),
		s.faultText(fault{reason: ", which is not among keys", hint: "add it there, or set drop_others"}))
	if node.DropOthers {
		otherwise = "NULL"
		s.markUncounted()
	}
	// Each key gets a letter before it, so that null can be listed too.
	listed := []string{""}
	keyer := cells.NewKeyer(node.Input.Schema()[node.Key].Type, rel.Grouping, s.Zone)
	for _, key := range node.Keys {
		listed = append(listed, "k"+string(keyer.Key([]byte(key.Text))))
		if key.Null {
			listed[len(listed)-1] = "null"
		}
	}
	found := "array_position(array(" + s.texts(listed) + "), coalesce(concat('k', " + key + "), 'null'))"
	number := "coalesce(nullif(" + found + ", 0) - 2, " + otherwise + ")"
	entry := s.Add(c, s.fill("if(@1 IS NULL, NULL, named_struct('key', int(@1), 'value', named_struct(@2)))",
		number, strings.Join(fields, ", ")))
	ordinal := s.Add(c, ordinalOf(in))

	grouped := s.With(keyed.Name+" GROUP BY "+strings.Join(append(slices.Clone(by), "true"), ", "), slices.Clone(by)...)
	out := &sqlgen.Relation{Name: grouped.Name, Order: []sqlgen.OrderKey{{SQL: s.Add(grouped, "min("+ordinal+")")}}}
	shown := []string{"'a second row for one cell'"}
	for i, column := range node.By {
		kept := &sqlgen.Column{Cell: named(by[i])}
		if node.ByKeys[i] != column {
			kept.Cell = named(s.Add(grouped, "min_by("+text(in.Columns[column].Cell())+", "+ordinal+")"))
		}
		if from := in.Columns[column]; from.Quoted != nil {
			kept.Quoted = sync.OnceValue(func() string { return s.Add(grouped, "min_by("+from.Quoted()+", "+ordinal+")") })
		}
		out.Columns = append(out.Columns, kept)
		shown = append(shown, s.Text(", where "+in.Names[column]+" is "), quoted(by[i]))
	}
	entries := s.Add(grouped, "collect_list("+entry+")")
	repeated := s.stop(append(shown, s.faultText(fault{hint: "give an op, such as sum or first, or more columns under by"}))...)
	out = s.where(out, fmt.Sprintf("if(size(array_distinct(%[1]s.key)) < size(%[1]s), %s, true)", entries, repeated))
	byKey := s.bind(out, "map_from_entries("+entries+")")
	for v, column := range node.Values {
		for k := range node.Keys {
			found := fmt.Sprintf("try_element_at(%s, %d)", byKey, k)
			cell := found + ".cell" + strconv.Itoa(v)
			if node.Fill != nil {
				cell = "if(" + found + " IS NULL, " + s.Text(*node.Fill) + ", " + cell + ")"
			}
			spread := &sqlgen.Column{Cell: named(cell)}
			if in.Columns[column].Quoted != nil {
				spread.Quoted = named(found + ".quoted" + strconv.Itoa(v))
			}
			out.Columns = append(out.Columns, spread)
		}
	}
	return out
}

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
