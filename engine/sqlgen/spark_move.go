package sqlgen

import (
	"fmt"
	"maps"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// compile writes the operators that Go runs locally.
func (s *spark) compile(node rel.Node) *Relation {
	switch node := node.(type) {
	case *engine.Scan:
		return s.scan(node)
	case *rel.Typed:
		return s.typed(node)
	case *rel.Note:
		return s.input(node, node.Input)
	case *rel.Unpivot:
		return s.unpivot(node)
	case *rel.Extract:
		return s.extract(node)
	case *rel.Union:
		return s.union(node)
	case *rel.Limit:
		return s.limit(node)
	case *rel.Split:
		return s.split(node)
	case *rel.Cast:
		return s.cast(node)
	case *rel.Pivot:
		return s.pivot(node)
	case *rel.Assert:
		return s.assert(node)
	case *rel.Query:
		return s.refused(node, "its query is in DuckDB's SQL")
	case *rel.Fetch:
		return s.refused(node, "a cluster makes no HTTP requests")
	case *rel.Sample:
		return s.refused(node, "Spark would draw other rows")
	case *rel.Transpose:
		return s.refused(node, "it turns all rows into one, which is no work for a cluster")
	case *rel.Recode:
		return s.recode(node)
	}
	return s.refused(node, "only the local engine has its operator (%s)", node)
}

// refused fails the query, and returns a relation to go on with.
func (s *spark) refused(node rel.Node, format string, args ...any) *Relation {
	s.refuse(format, args...)
	return &Relation{Columns: nullColumns(len(node.Schema())), Order: []OrderKey{{SQL: "NULL"}}}
}

const nullText, nullBoolean = "CAST(NULL AS STRING)", "CAST(NULL AS BOOLEAN)"

func named(name string) func() string { return func() string { return name } }

func nullColumns(count int) []*Column {
	return slices.Repeat([]*Column{{Cell: named(nullText)}}, count)
}

func quotedOf(column *Column) string {
	if column.Quoted == nil {
		return nullBoolean
	}
	return column.Quoted()
}

// merge returns the column that takes its cells from one of several, in which nil gives null.
// It adds their readings to the rows of a table, one row for each, and the new names to names.
func (s *spark) merge(from []*Column, table [][]string, names *[]string) *Column {
	add := func(reading func(*Column) string) func() string {
		for i, column := range from {
			if column == nil {
				column = nullColumns(1)[0]
			}
			table[i] = append(table[i], reading(column))
		}
		name := s.name("c")
		*names = append(*names, name)
		return named(name)
	}
	merged := &Column{Cell: add(func(c *Column) string { return text(c.Cell()) })}
	if slices.ContainsFunc(from, func(c *Column) bool { return c != nil && c.Quoted != nil }) {
		merged.Quoted = add(quotedOf)
	}
	return merged
}

func (s *spark) unpivot(node *rel.Unpivot) *Relation {
	in := s.input(node, node.Input)
	if len(node.Turns) == 0 {
		return s.refused(node, "there is no column to unpivot")
	}
	c, out := s.over(in, "")
	out.Columns = nil
	for _, kept := range node.Keep {
		out.Columns = append(out.Columns, in.Columns[kept])
	}
	table, names := make([][]string, len(node.Turns)), []string{s.name("c")}
	for i := range table {
		table[i] = []string{strconv.Itoa(i)}
	}
	out.Order = append(slices.Clone(in.Order), OrderKey{SQL: names[0]})
	labels := len(node.Turns[0].Labels)
	var present []string
	for at := range labels + len(node.Turns[0].Values) {
		from := make([]*Column, len(node.Turns))
		for i, turn := range node.Turns {
			if at < labels {
				from[i] = &Column{Cell: named(s.Text(turn.Labels[at]))}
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
	c.items = append(c.items, fmt.Sprintf("stack(%d, %s) AS (%s)", len(table), strings.Join(slices.Concat(table...), ", "), strings.Join(names, ", ")))
	if node.DropNulls {
		out = s.where(out, strings.Join(present, " OR "))
	}
	return out
}

// union orders rows by their part, and then by that part's own keys, which are null for the others.
func (s *spark) union(node *rel.Union) *Relation {
	parts, table := make([]*Relation, len(node.Parts)), make([][]string, len(node.Parts))
	for i, part := range node.Parts {
		parts[i], table[i] = s.input(node, part), []string{strconv.Itoa(i)}
	}
	names := []string{s.name("c")}
	out := &Relation{Order: []OrderKey{{SQL: names[0]}}}
	for i, part := range parts {
		for _, key := range part.Order {
			for other := range table {
				table[other] = append(table[other], "NULL")
			}
			table[i][len(names)], key.SQL = key.SQL, s.name("c")
			names, out.Order = append(names, key.SQL), append(out.Order, key)
		}
	}
	out.Order = append(out.Order, out.Order[0]) // a join takes a null last key for a missing row
	for _, column := range node.Schema() {
		from := make([]*Column, len(parts))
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
	out.Name = s.with("("+strings.Join(selects, " UNION ALL ")+") AS parts("+strings.Join(names, ", ")+")", "*").name
	return out
}

func (s *spark) limit(node *rel.Limit) *Relation {
	const most = 1<<31 - 1
	in, clause := s.input(node, node.Input), ""
	switch {
	case node.Count <= most-node.Offset:
		clause = fmt.Sprintf(" LIMIT %d", node.Count)
	case node.Offset > most || node.Count < 1<<62: // a greater count stands for all the rest
		return s.refused(node, "Spark counts at most %s rows for a limit", diag.Number(most))
	}
	_, out := s.over(in, fmt.Sprintf(" ORDER BY %s%s OFFSET %d", orderBy(in.Order), clause, node.Offset))
	return out
}

// explode gives rows one for each element of an array, and returns the names of its position and the element.
func (s *spark) explode(rows *Relation, array string, keepEmpty bool) (position, element string) {
	c, out := s.over(rows, "")
	position, element = s.name("c"), s.name("c")
	generator := "posexplode"
	if keepEmpty {
		generator += "_outer"
	}
	c.items = append(c.items, generator+"("+array+") AS ("+position+", "+element+")")
	*rows = *out
	rows.Order = append(slices.Clone(rows.Order), OrderKey{SQL: s.bind(rows, "coalesce("+position+", 0)")})
	return position, element
}

func (s *spark) split(node *rel.Split) *Relation {
	in := s.input(node, node.Input)
	out, cell, pattern := new(*in), in.Columns[node.Column].Cell(), javaLiteral(node.Separator)
	out.Columns = slices.Clone(in.Columns)
	if node.Pattern != nil {
		pattern, _, _ = javaPattern(node.Pattern.String(), syntax.Perl) // it has been compiled
	}
	part := func(text string) *Column {
		if node.Trim != "" {
			text = "btrim(" + text + ", " + s.Text(node.Trim) + ")"
		}
		return &Column{Cell: named(s.bind(out, "nullif("+text+", '')"))}
	}
	limit := -1
	if !node.Rows && node.Surplus == rel.KeepSurplus {
		limit = len(node.Into)
	}
	parts := s.bind(out, fmt.Sprintf("split(%s, %s, %d)", cell, s.Text(pattern), limit))
	if node.Rows {
		position, element := s.explode(out, parts, true)
		out.Columns = append(out.Columns, part(element))
		if len(node.Into) > 1 {
			out.Columns = append(out.Columns, &Column{Cell: named(s.bind(out, text(position+" + 1")))})
		}
		return out
	}
	switch node.Surplus {
	case rel.DropSurplus:
		s.loses()
	case rel.FailSurplus:
		complaint := fmt.Sprintf(" in column %q has more than %s", in.Names[node.Column], diag.Count(len(node.Into), "part"))
		out = s.where(out, fmt.Sprintf("if(size(%s) > %d, %s, true)", parts, len(node.Into), s.raise("", cell, complaint)))
	}
	for i := range node.Into {
		out.Columns = append(out.Columns, part(fmt.Sprintf("get(%s, %d)", parts, i)))
	}
	return out
}

func (s *spark) recode(node *rel.Recode) *Relation {
	in := s.input(node, node.Input)
	c, out := s.over(in, "")
	out.Columns = slices.Clone(in.Columns)
	olds := slices.Sorted(maps.Keys(node.Values))
	var pairs []string
	for _, old := range olds {
		replacement := nullText
		if text := node.Values[old]; text != nil {
			replacement = s.Text(*text)
		}
		pairs = append(pairs, s.Text(old), replacement)
	}
	for _, i := range node.Columns {
		from := in.Columns[i]
		listed := "(" + from.Cell() + " IN (" + s.texts(olds) + "))"
		out.Columns[i] = s.changed(c, from, listed, "try_element_at(map("+strings.Join(pairs, ", ")+"), "+from.Cell()+")")
	}
	return out
}

// changed returns a column that has another cell where a condition holds.
func (s *spark) changed(c *cte, from *Column, where, cell string) *Column {
	column := &Column{Cell: named(s.add(c, "if("+where+", "+cell+", "+from.Cell()+")"))}
	if from.Quoted != nil {
		column.Quoted = once(func() string { return s.add(c, "if("+where+", NULL, "+from.Quoted()+")") })
	}
	return column
}
