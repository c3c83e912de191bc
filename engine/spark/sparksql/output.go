package sparksql

import (
	"fmt"
	"strings"

	"decant/engine/cells"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// The texts that stand for a cell's engine.Form in a query's result. Null stands for engine.Bare.
const (
	QuotedForm  = "true"
	LiteralForm = "false"
)

// Cells returns the query for the rows as text. After the cells come the forms of the columns that formed lists.
// With a limit, it gives some of the first rows and stops reading.
func (q *Query) Cells(limit int) (sql string, formed []int) {
	s := q.spark
	if limit > 0 {
		_, s.Result = s.Over(s.Result, fmt.Sprintf(" LIMIT %d", limit))
	}
	// The cells are worked out before the sort, so that a fault in any row comes before the first row.
	c, out := s.Over(s.Result, "")
	var items, forms []string
	for i, column := range out.Columns {
		items = append(items, s.Add(c, text(column.Cell())))
		if column.Quoted != nil {
			forms = append(forms, s.Add(c, text(column.Quoted())))
			formed = append(formed, i)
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
func (q *Query) Lines(style TextStyle) (string, error) {
	s := q.spark
	rows := s.Result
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
		return s.SQL([]string{line}, true, nil), s.Err()
	}
	// A null line goes first, so that there is a part for the header even if there is no row.
	keys := []string{line}
	headed := &sqlgen.Relation{Order: []sqlgen.OrderKey{{SQL: line + " IS NOT NULL"}}}
	for _, key := range rows.Order {
		key.SQL = s.bind(rows, key.SQL)
		keys = append(keys, key.SQL)
		headed.Order = append(headed.Order, key)
	}
	headed.Name = s.With(rows.Name+" UNION ALL SELECT NULL"+strings.Repeat(", NULL", len(rows.Order)), keys...).Name
	s.Result = s.sorted(headed)
	first := s.bind(s.Result, rowInPartition+" = 0")
	const withHeader = "explode(CASE WHEN %[1]s IS NULL THEN array(%[3]s) WHEN %[2]s THEN array(%[3]s, %[1]s) ELSE array(%[1]s) END)"
	return s.SQL([]string{fmt.Sprintf(withHeader, line, first, s.Text(style.Header))}, false, nil), s.Err()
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
func (s *spark) jsonOf(column *sqlgen.Column, t rel.Type) string {
	return s.let(text(column.Cell()), func(cell string) string {
		typed := nullText
		switch {
		case cells.KeptAsText(t):
		case cells.MayMixInJSON(t):
			typed = s.refuse("a column of numbers has odd words, so only all its rows tell its type in JSON")
		case t.Amounts:
			typed = s.refuse(noAmounts)
		case t.Kind.IsNumber():
			typed = s.let(s.trimmed(cell), func(text string) string {
				return "if(" + s.matches(text, padded) + ", NULL, regexp_replace(" +
					s.plainNumber(text, t.Spelling) + `, r'\A(-?)\.', r'$1\0.'))`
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

// Values returns the query for the rows by their types and names. A column that has invalid values is text.
func (q *Query) Values() (string, error) {
	s := q.spark
	c, out := s.Over(s.Result, "")
	items := make([]string, len(q.schema))
	for i, column := range q.schema {
		t := column.Type
		value := text(out.Columns[i].Cell())
		switch {
		case t.Kind == rel.JSON:
			value = "nullif(" + s.jsonOf(out.Columns[i], t) + ", 'null')"
		case t.Spelling == rel.Hex:
			value = s.refuse("it cannot write column %q as bytes", column.Name)
		case t.Trusted() && t.Kind == rel.Timestamp:
			value = sqlgen.Cast(s.Expr(rel.Value{Index: i, T: t}, out), "TIMESTAMP_NTZ", false)
		case t.Trusted() && t.Kind != rel.Duration:
			value = sqlgen.Cast(s.Expr(rel.Value{Index: i, T: t}, out), s.TypeName(t), false)
		}
		items[i] = s.Add(c, value)
	}
	// The users' names come last, or one could hide a key of the order.
	s.Result = s.sorted(out)
	for i, column := range q.schema {
		items[i] = s.Result.Name + "." + items[i] + " AS " + Identifier(column.Name)
	}
	return s.SQL(items, false, nil), s.Err()
}
