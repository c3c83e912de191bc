package sqlgen

import (
	"fmt"
	"strings"

	"decant/engine/cells"
	"decant/engine/rel"
)

// A SparkQuery ends in one of the ways below, and is of no further use then.

// The texts by which a query tells a cell's form.
const (
	QuotedForm  = "true"
	LiteralForm = "false"
)

// Cells returns the query for the rows as text. After the cells come the forms of the listed columns.
// With a limit, it gives some of the first rows and stops reading.
func (q *SparkQuery) Cells(limit int) (sql string, formed []int) {
	s := q.spark
	if limit > 0 {
		_, s.Result = s.over(s.Result, fmt.Sprintf(" LIMIT %d", limit))
	}
	// They are worked out before the sort, so that a fault comes before the first row.
	c, out := s.over(s.Result, "")
	var items, forms []string
	for i, column := range out.Columns {
		items = append(items, s.add(c, text(column.Cell())))
		if column.Quoted != nil {
			forms, formed = append(forms, s.add(c, text(column.Quoted()))), append(formed, i)
		}
	}
	s.Result = out
	if items == nil {
		items = []string{"''"}
	}
	return s.SQL(append(items, forms...), true, nil), formed
}

// TextStyle says how rows are written as lines.
type TextStyle struct {
	// Delimiter is empty for JSON Lines.
	Delimiter string
	QuoteAll  bool
	// Header, if set, starts every part.
	Header string
}

// Lines returns the query for a column of lines, in partitions that are in order.
func (q *SparkQuery) Lines(style TextStyle) string {
	s, rows := q.spark, q.spark.Result
	parts := []string{"''"}
	for i, column := range rows.Columns {
		if style.Delimiter == "" {
			parts = append(parts, "','", s.jsonQuote(s.Text(q.schema[i].Name)), "':'", s.jsonOf(column, q.schema[i].Type))
		} else {
			parts = append(parts, s.Text(style.Delimiter), s.csvOf(column.Cell(), style))
		}
	}
	if len(parts) > 1 {
		parts = parts[2:]
	}
	line := "concat_ws('', " + strings.Join(parts, ", ") + ")"
	if style.Delimiter == "" {
		line = "concat('{', " + line + ", '}')"
	}
	line = s.bind(rows, line)
	if style.Header == "" {
		return s.SQL([]string{line}, true, nil)
	}
	// A null line goes first, so that there is a part for the header even if there is no row.
	keys := []string{line}
	headed := &Relation{Order: []OrderKey{{SQL: line + " IS NOT NULL"}}}
	for _, key := range rows.Order {
		key.SQL = s.bind(rows, key.SQL)
		keys, headed.Order = append(keys, key.SQL), append(headed.Order, key)
	}
	headed.Name = s.with(rows.Name+" UNION ALL SELECT NULL"+strings.Repeat(", NULL", len(rows.Order)), keys...).name
	s.Result = s.sorted(headed)
	first := s.bind(s.Result, rowInPartition+" = 0")
	return s.SQL([]string{fmt.Sprintf("explode(CASE WHEN %[1]s IS NULL THEN array(%[3]s) WHEN %[2]s THEN array(%[3]s, %[1]s) ELSE array(%[1]s) END)",
		line, first, s.Text(style.Header))}, false, nil)
}

// csvOf writes null as nothing and empty text as "", and otherwise quotes only what has to be.
func (s *spark) csvOf(cell string, style TextStyle) string {
	return s.let(text(cell), func(cell string) string {
		needed := "true"
		if !style.QuoteAll {
			needed = cell + " = ''"
			for _, sign := range "\"\r\n" + style.Delimiter {
				needed += " OR contains(" + cell + ", " + s.Text(string(sign)) + ")"
			}
		}
		return "if(" + needed + `, concat('"', replace(` + cell + `, '"', '""'), '"'), ` + cell + ")"
	})
}

// jsonOf writes a cell that came from JSON as it was. Another is read by its column's type, and is a string if it does not fit.
func (s *spark) jsonOf(column *Column, t rel.Type) string {
	return s.let(text(column.Cell()), func(cell string) string {
		typed := nullText
		switch {
		case t.Doubtful():
		case t.Kind.IsNumber():
			typed = s.let(s.trimmed(cell), func(text string) string {
				return "if(" + s.matches(text, padded) + ", NULL, regexp_replace(" + s.plainNumber(text, t.Spelling) + `, r'\A(-?)\.', r'$1\0.'))`
			})
		case t.Kind == rel.Boolean:
			typed = text(s.read(s.trimmed(cell), t))
		case t.Kind == rel.JSON:
			typed = "if(" + s.jsonValid(cell) + ", " + s.jsonCompact(cell) + ", NULL)"
		}
		return fmt.Sprintf("CASE WHEN %[1]s IS NULL THEN 'null' WHEN NOT %[2]s THEN %[1]s ELSE coalesce(if(%[2]s, NULL, %[3]s), %[4]s) END",
			cell, quotedOf(column), typed, s.jsonQuote(cell))
	})
}

// Values returns the query for the rows by their types and names. A column that has misfits is text.
func (q *SparkQuery) Values() string {
	s := q.spark
	c, out := s.over(s.Result, "")
	items := make([]string, len(q.schema))
	for i, column := range q.schema {
		t, value := column.Type, text(out.Columns[i].Cell())
		switch {
		case t.Kind == rel.JSON:
			value = "nullif(" + s.jsonOf(out.Columns[i], t) + ", 'null')"
		case t.Trusted() && t.Kind == rel.Timestamp:
			value = cast(s.expr(rel.Value{Index: i, T: t}, out), "TIMESTAMP_NTZ", false)
		case t.Trusted():
			value = cast(s.expr(rel.Value{Index: i, T: t}, out), s.TypeName(t), false)
		}
		items[i] = s.add(c, value)
	}
	// The users' names come last, or one could hide a key of the order.
	s.Result = s.sorted(out)
	for i, column := range q.schema {
		items[i] = s.Result.Name + "." + items[i] + " AS " + SparkName(column.Name)
	}
	return s.SQL(items, false, nil)
}

// MaxShapes is the most cells of one column that Witnesses gives.
const MaxShapes = 2000

// Witnesses returns the query for a few cells that tell what all would about the columns' types and JSON keys:
// the first of each shape. Its rows are the column's position, the cell, its form and the number of cells like it.
func (q *SparkQuery) Witnesses() string {
	s := q.spark
	rows := s.ascending(s.Result)
	ordinal := s.bind(rows, s.ordinal(rows))
	var table []string
	for i, column := range rows.Columns {
		table = append(table, fmt.Sprintf("%d, %s, %s", i, text(column.Cell()), quotedOf(column)))
	}
	stacked := s.with(rows.Name, ordinal, fmt.Sprintf("stack(%d, %s) AS (position, cell, quoted)", len(table), strings.Join(table, ", ")))
	rows = &Relation{Name: stacked.name}
	cell := s.bind(rows, s.trimmed("cell"))
	placeholders := s.texts(strings.Split(strings.ToLower(strings.Join(cells.Placeholders(), "\n")), "\n"))
	// Digits count by their number, but also by whether they are a leading zero, or too large for a month.
	const marked = `regexp_replace(regexp_replace(@1, r'\A(?:1[3-9]|[23]\d)(?=[-/]\d\d?[-/])|(?<=\A\d\d?[-/])(?:1[3-9]|[23]\d)(?=[-/])|(?<=\A[-+]?)0', '#'), r'\p{L}{2,}', 'a')`
	shape := s.fill("CASE WHEN startswith(@1, '{') AND quoted IS FALSE THEN schema_of_variant(try_parse_json(@1)) WHEN startswith(@1, '[') THEN '[' "+
		"WHEN lower(@1) IN (@2) THEN '-' WHEN lower(@1) IN ('true', 'false') THEN 'true' "+
		"WHEN length(@1) <= 100 AND @3 THEN translate("+marked+", '012345678', '999999999') ELSE 'word' END", cell, placeholders, s.matches(cell, mayHaveType))
	shapes := s.with(rows.Name+" WHERE "+cell+" <> '' GROUP BY position, quoted, "+shape,
		"position", "quoted", "min(struct("+ordinal+" AS at, cell)) AS earliest", "count(*) AS cells")
	ranked := s.with(shapes.name, "*", "row_number() OVER (PARTITION BY position ORDER BY cells DESC, earliest) AS place")
	s.Result = s.where(&Relation{Name: ranked.name, Order: []OrderKey{{SQL: "earliest"}}}, fmt.Sprintf("place <= %d", MaxShapes))
	return s.SQL([]string{text("position"), "earliest.cell", text("quoted"), text("cells")}, true, nil)
}
