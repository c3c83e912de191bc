package sandbox

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// A column of numbers or dates with odd words among them is loaded as two: its values,
// and a complaint beside each odd word. Only a query that reads such a cell is stopped.

func isTyped(t rel.Type) bool {
	return !t.Kind.IsText() && t.Kind != rel.Unknown && t.Spelling != rel.Unclear
}

func hasOddWords(t rel.Type) bool { return isTyped(t) && t.HasInvalid }

func valueName(column int) string { return fmt.Sprintf("value%d", column) }

func complaintName(column int) string { return fmt.Sprintf("odd%d", column) }

// FeedColumns returns what Load reads from the batches that SetOddWordsAside gives.
func FeedColumns(schema rel.Schema) []duck.FeedColumn {
	columns, next := []duck.FeedColumn{{Name: "ordinal", Reading: duck.Ordinal}}, len(schema)
	for i, column := range schema {
		reading := duck.Cell
		if isTyped(column.Type) {
			reading = duck.Value
		}
		columns = append(columns, duck.FeedColumn{Name: valueName(i), Reading: reading, Index: i, Column: column})
		if hasOddWords(column.Type) {
			columns = append(columns, duck.FeedColumn{Name: complaintName(i), Reading: duck.Cell, Index: next})
			next++
		}
	}
	return columns
}

// SetOddWordsAside blanks the cells that are no value of their column's type, and adds columns that complain of them.
func SetOddWordsAside(rows engine.Stream, schema rel.Schema, log *engine.Log) engine.Stream {
	return engine.Map(rows, func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
		out := &engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: slices.Clone(b.Columns)}
		for i, column := range schema {
			if !hasOddWords(column.Type) {
				continue
			}
			sound := column.Type
			sound.HasInvalid = false
			values, complaints := slices.Clone(b.Columns[i].Cells), engine.Vector{Cells: make([]engine.Cell, b.Rows)}
			for row := range values {
				if !cells.AllFit(engine.Vector{Data: b.Columns[i].Data, Cells: values[row : row+1]}, sound, true) {
					invalid := cells.InvalidValue(log.Place(b.Position(row)), column, b.Columns[i].Bytes(row))
					if invalid.Hint == cells.InvalidHint { // the view adds it, once for all rows
						invalid.Hint = ""
					}
					complaint := invalid.Error()
					values[row], complaints.Cells[row] = 0, engine.NewCell(len(complaints.Data), len(complaint), engine.Bare)
					complaints.Data = append(complaints.Data, complaint...)
				}
			}
			out.Columns[i].Cells = values
			out.Columns = append(out.Columns, complaints)
		}
		return emit(out)
	})
}

// Load stores a table's rows, which a query may then read any number of times, and closes the feed.
func (db *DB) Load(ctx context.Context, table rel.Table, feed *duck.Feed) error {
	defer feed.Close()
	db.tables++
	var dialect sqlgen.DuckDB
	stored, schema := fmt.Sprintf("%srows%d", reserved, db.tables), table.Rows.Schema()
	items := make([]string, len(schema))
	for i, column := range schema {
		items[i] = readColumn(i, column) + " AS " + dialect.Identifier(column.Name)
	}
	if len(items) == 0 { // SQL has no table without columns
		items = []string{"NULL AS column_1"}
	}
	if err := db.conn.Exec(ctx, "CREATE TABLE "+stored+" AS SELECT * FROM "+feed.Open()); err != nil {
		return err
	}
	return db.conn.Exec(ctx, "CREATE VIEW "+dialect.Identifier(table.Name)+" AS SELECT "+strings.Join(items, ", ")+" FROM "+stored)
}

// readColumn returns the SQL that gives a stored column as the query sees it.
func readColumn(i int, column rel.Column) string {
	var dialect sqlgen.DuckDB
	value, t := valueName(i), column.Type
	if t.Kind == rel.Decimal { // products of narrow decimals overflow
		t.Wide = true
		value = "CAST(" + value + " AS " + dialect.TypeName(t) + ")"
	}
	switch {
	case t.Kind == rel.Unknown:
		return "NULL"
	case t.Kind == rel.JSON:
		return fmt.Sprintf("CASE WHEN json_valid(%[1]s) THEN CAST(%[1]s AS JSON) ELSE to_json(%[1]s) END", value)
	case t.Spelling == rel.Unclear:
		return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN CAST(error(%s) AS %s) END", valueName(i), dialect.Text(cells.Unclear(column).Error()), dialect.TypeName(t))
	case hasOddWords(t):
		return fmt.Sprintf("CASE WHEN %[1]s IS NULL THEN %[2]s ELSE error(%[1]s || %[3]s) END", complaintName(i), value, dialect.Text("; "+cells.InvalidHint))
	}
	return value
}
