package sqlgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine/extract"
	"decant/engine/rel"
)

// Spark's JSON functions turn 2.50 into 2.5, so JSON is cut up by regular expressions
// instead, one level at a time, and every token keeps its spelling.

// MaxSparkJSONDepth is how deep JSON may nest on a cluster. Java's patterns do not recurse.
const MaxSparkJSONDepth = 32

const jsonString = `"(?:[^"\\]++|\\.)*+"`

// jsonValue returns the pattern of any one value in valid JSON.
func jsonValue() string {
	const opening, closing = `[\[{](?:[^"\[\]{}]++|` + jsonString, `)*+[\]}]`
	nested := strings.Repeat(opening+"|", MaxSparkJSONDepth-1) + opening + strings.Repeat(closing, MaxSparkJSONDepth)
	return jsonString + `|[^\s,:"\[\]{}]++|` + nested
}

// jsonValid is whether text is one JSON value. Spark's parser does not mind what follows one.
func (s *spark) jsonValid(text string) string {
	return s.let(text, func(text string) string {
		return "(try_parse_json(" + text + ") IS NOT NULL AND " + s.matches(text, `\s*(?:`+jsonValue()+`)\s*`) + ")"
	})
}

// jsonParts returns an array's elements, or an object's names and values by turns.
func (s *spark) jsonParts(value string) string {
	return s.fill("if(left(@1, 1) IN ('{', '['), regexp_extract_all(@1, @2, 1), NULL)", value, s.Text(`\G\s*[\[{,:]\s*(`+jsonValue()+`)`))
}

func (s *spark) jsonUnquote(token string) string {
	return s.fill(`if(contains(@1, '\\'), get_json_object(concat('[', @1, ']'), '$[0]'), substr(@1, 2, length(@1) - 2))`, token)
}

func (s *spark) jsonQuote(text string) string {
	return s.fill("substr(@1, 2, length(@1) - 2)", "to_json(array("+text+"))")
}

func (s *spark) jsonCompact(value string) string {
	return "regexp_replace(" + value + ", " + s.Text(`(`+jsonString+`)|\s+`) + ", '$1')"
}

// jsonCell returns a string as its content, and anything else as its JSON text.
func (s *spark) jsonCell(value string) string {
	return s.let(value, func(value string) string {
		return "CASE WHEN startswith(" + value + `, '"') THEN ` + s.jsonUnquote(value) +
			" WHEN left(" + value + ", 1) IN ('{', '[') THEN " + s.jsonCompact(value) + " WHEN " + value + " <> 'null' THEN " + value + " END"
	})
}

func (s *spark) extract(node *rel.Extract) *Relation {
	in := s.input(node, node.Input)
	column, out := in.Columns[node.Column], new(*in)
	document := s.bind(out, s.trimmed(column.Cell()))
	if column.Quoted != nil { // a JSON string is opened only if it holds an object or an array
		document = s.bind(out, "if("+column.Quoted()+" AND left("+document+", 1) NOT IN ('{', '[', ''), "+s.jsonQuote(column.Cell())+", "+document+")")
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
	rows  *Relation
	paths rel.Paths
	// inSource drops the row of a document whose outermost list is empty.
	inSource bool

	found  []*Column
	list   opened   // where the level in hand leads to the next
	checks []string // that the records have no keys but those that were found
}

// opened is the names of a JSON value, of its jsonParts, and of its members as a map.
type opened struct{ value, parts, members string }

// run returns the paths' columns, given trimmed text that may not be JSON.
func (w *jsonWalk) run(document string, width int, where string) []*Column {
	w.found = make([]*Column, width)
	levels, err := extract.Levels(w.paths)
	if err != nil {
		w.refuse("%v", err)
		return nullColumns(width)
	}
	complaint := fmt.Sprintf(" %s is not one JSON value, or nests more than %d deep", where, MaxSparkJSONDepth)
	*w.rows = *w.where(w.rows, "if(coalesce("+document+", '') = '' OR "+w.jsonValid(document)+", true, "+w.raise("", document, complaint)+")")
	match, name, index := "nullif("+document+", '')", "", ""
	for depth, level := range levels {
		var cells []func(*cte)
		if level.Names != nil {
			cells = append(cells, w.set(level.Names, "coalesce("+name+", CAST("+index+" AS STRING))", "("+name+" IS NOT NULL)"))
		}
		cells = append(cells, w.branch(level.Root, match)...)
		// Cells are cut out before the next level repeats them, or each row would carry its whole document.
		c, rows := w.over(w.checked(w.rows, w.checks), "")
		for _, add := range cells {
			add(c)
		}
		*w.rows, w.checks = *rows, nil
		if depth < len(levels)-1 {
			match, name, index = w.hop(level, w.paths.KeepEmpty && (depth > 0 || !w.inSource))
		}
	}
	return w.found
}

// set returns what adds a cell to a CTE, as the given columns.
func (w *jsonWalk) set(columns []int, cell, quoted string) func(*cte) {
	return func(c *cte) {
		column := &Column{Cell: named(w.add(c, cell)), Quoted: once(func() string { return w.add(c, quoted) })}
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

// branch returns what sets the columns that hang off b, where value stands.
func (w *jsonWalk) branch(b *extract.Branch, value string) (cells []func(*cte)) {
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
