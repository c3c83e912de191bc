package sparksql

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"decant/engine/extract"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

func (s *spark) extract(node *rel.Extract) *sqlgen.Relation {
	in := s.Input(node, node.Input)
	column := in.Columns[node.Column]
	out := new(*in)
	document := s.bind(out, s.trimmed(column.Cell()))
	if column.Quoted != nil { // a JSON string is opened only if it holds an object or an array
		staysText := column.Quoted() + " AND left(" + document + ", 1) NOT IN ('{', '[', '')"
		document = s.bind(out, "if("+staysText+", "+s.jsonQuote(column.Cell())+", "+document+")")
	}
	walk := jsonWalk{spark: s, rows: out, paths: node.Paths}
	found := walk.run(document, len(node.Columns)-len(node.Keep), fmt.Sprintf("in column %q", in.Names[node.Column]))
	out.Columns = nil
	for _, kept := range node.Keep {
		out.Columns = append(out.Columns, in.Columns[kept])
	}
	out.Columns = slices.Insert(out.Columns, node.At, found...)
	return out
}

// jsonWalk follows paths, adding CTEs to rows as it goes.
type jsonWalk struct {
	*spark
	rows  *sqlgen.Relation
	paths rel.Paths
	// inSource drops the row of a document whose outermost list is empty.
	inSource bool

	found  []*sqlgen.Column
	list   opened   // the value whose elements are the next level's rows
	checks []string // conditions that the records have only the keys that planning found
}

// opened holds the SQL names of a JSON value, of its jsonParts, and of its members as a map.
type opened struct{ value, parts, members string }

// run returns the paths' columns, given trimmed text that may not be JSON.
func (w *jsonWalk) run(document string, width int, where string) []*sqlgen.Column {
	w.found = make([]*sqlgen.Column, width)
	levels, err := extract.Levels(w.paths)
	if err != nil {
		w.Fail(RefuseFor(err))
		return nullColumns(width)
	}
	complaint := fault{reason: fmt.Sprintf(" %s is not one JSON value, or nests more than %d deep", where, maxJSONDepth)}
	*w.rows = *w.where(w.rows, "if(coalesce("+document+", '') = '' OR "+w.jsonValid(document)+", true, "+w.raise("", document, complaint)+")")
	match := "nullif(" + document + ", '')"
	var name, index string
	for depth, level := range levels {
		var cells []func(*sqlgen.CTE)
		if level.Names != nil {
			cells = append(cells, w.set(level.Names, "coalesce("+name+", CAST("+index+" AS STRING))", "("+name+" IS NOT NULL)"))
		}
		cells = append(cells, w.branch(level.Root, match)...)
		// Cells are cut out before the next level repeats them, or each row would carry its whole document.
		c, rows := w.Over(w.checked(w.rows, w.checks), "")
		for _, add := range cells {
			add(c)
		}
		*w.rows = *rows
		w.checks = nil
		if depth < len(levels)-1 {
			if level.MayBeLone {
				w.refuseLone(levels[depth+1].Root, where)
			}
			match, name, index = w.hop(level, w.paths.KeepEmpty && (depth > 0 || !w.inSource))
		}
	}
	return w.found
}

// set returns a function that adds a cell to a CTE, and records it as the given columns of the result.
func (w *jsonWalk) set(columns []int, cell, quoted string) func(*sqlgen.CTE) {
	return func(c *sqlgen.CTE) {
		column := &sqlgen.Column{Cell: named(w.Add(c, cell)), Quoted: sync.OnceValue(func() string { return w.Add(c, quoted) })}
		for _, i := range columns {
			w.found[i] = column
		}
	}
}

func (w *jsonWalk) open(value string) opened {
	o := opened{value: w.bind(w.rows, value)}
	o.parts = w.bind(w.rows, w.jsonParts(o.value))
	o.members = w.bind(w.rows, w.fill("if(startswith(@1, '{'), map_from_arrays(transform(filter(@2, (part, i) -> i % 2 = 0), name -> "+
		w.jsonUnquote("name")+"), filter(@2, (part, i) -> i % 2 = 1)), NULL)", o.value, o.parts))
	return o
}

// branch returns the functions that set the columns at and below b, given the JSON value at b.
func (w *jsonWalk) branch(b *extract.Branch, value string) (cells []func(*sqlgen.CTE)) {
	var o opened
	if b.Children != nil || b.IsList {
		o = w.open(value)
		value = o.value
	}
	if b.IsList {
		w.list = o
	}
	var names []string
	for _, child := range b.Children {
		switch step := child.Step.(type) {
		case string:
			names = append(names, step)
			cells = append(cells, w.branch(child, "try_element_at("+o.members+", "+w.Text(step)+")")...)
		case int:
			at := strconv.Itoa(step)
			if step < 0 {
				at = "size(" + o.parts + ") " + at
			}
			cells = append(cells, w.branch(child, "if(startswith("+value+", '['), get("+o.parts+", "+at+"), NULL)")...)
		}
	}
	hasMembers := "(" + value + ` RLIKE r'\A\{\s*"')`
	if b.Closed {
		unknown := hasMembers
		if names != nil {
			unknown = "size(array_except(map_keys(" + o.members + "), array(" + w.texts(names) + "))) > 0"
		}
		if b.Columns == nil {
			unknown += " OR left(" + value + ", 1) NOT IN ('{', 'n')"
		}
		w.checks = append(w.checks, "("+unknown+") IS NOT TRUE")
	}
	if b.Named != nil {
		_, isName := b.Step.(string)
		cells = append(cells, w.set(b.Named, "if("+value+" IS NULL, NULL, "+w.Text(fmt.Sprint(b.Step))+")", strconv.FormatBool(isName)))
	}
	if b.Columns != nil {
		if b.Closed { // the members have columns of their own
			value = "if(" + hasMembers + ", NULL, " + value + ")"
		}
		cells = append(cells, w.set(b.Columns, w.jsonCell(value), "if("+value+" = 'null', NULL, startswith("+value+`, '"'))`))
	}
	return cells
}

// refuseLone stops at an object that the local backend might take for a list of one. item is what is asked of the list's items.
func (w *jsonWalk) refuseLone(item *extract.Branch, where string) {
	lone := "exists(map_values(" + w.list.members + "), member -> left(member, 1) NOT IN ('{', 'n'))"
	for _, child := range item.Children {
		if name, isName := child.Step.(string); isName && !item.Closed {
			lone += " OR map_contains_key(" + w.list.members + ", " + w.Text(name) + ")"
		}
	}
	complaint := fault{reason: " " + where + " is an object under [*], which Spark does not take for a list of one; .* takes its members"}
	*w.rows = *w.where(w.rows, "if(("+lone+") IS NOT TRUE, true, "+w.raise("", w.list.value, complaint)+")")
}

// hop gives a row to each match in the level's list.
func (w *jsonWalk) hop(level extract.Level, keepEmpty bool) (match, name, index string) {
	names, values := "coalesce(map_keys(@3), CAST(array() AS ARRAY<STRING>))", "coalesce(map_values(@3), @2)"
	if level.Spreads {
		names, values = "CAST(array() AS ARRAY<STRING>)", "CASE WHEN startswith(@1, '[') THEN @2 WHEN @1 <> 'null' THEN array(@1) END"
	}
	matches := w.fill("arrays_zip("+names+", "+values+")", w.list.value, w.list.parts, w.list.members)
	index, pair := w.explode(w.rows, matches, keepEmpty)
	return pair + ".`1`", pair + ".`0`", index
}
