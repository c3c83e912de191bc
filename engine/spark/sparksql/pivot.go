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
