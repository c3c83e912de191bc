package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// A column of numbers or dates that may hold invalid values is loaded as two: its values,
// and each invalid one after its place. Only a query that reads such a cell is stopped.

// isTyped is false of times such as 09:05, which text orders rightly.
func isTyped(t rel.Type) bool {
	return !t.Kind.IsText() && t.Kind != rel.Unknown && !isUnclear(t) && !t.Clock
}

// isUnclear is also true of times such as 4:35, since an interval has to be hours or minutes.
func isUnclear(t rel.Type) bool {
	return t.Spelling == rel.Unclear || t.Spelling == rel.NoSeconds && !t.Clock
}

func mayBeInvalid(t rel.Type) bool { return isTyped(t) && t.HasInvalid }

func valueName(column int) string { return fmt.Sprintf("value%d", column) }

func invalidName(column int) string { return fmt.Sprintf("invalid%d", column) }

// afterPlace parts an invalid value from its place, which never holds it.
const afterPlace = "\x00"

// explainInvalid returns the error message for a value that was set aside.
func explainInvalid(column rel.Column, stored []byte) string {
	place, cell, _ := bytes.Cut(stored, []byte(afterPlace))
	return cells.InvalidValue(diag.Place{Name: string(place)}, column, cell).Error()
}

// FeedColumns returns what Load reads from the batches that SetInvalidAside gives.
func FeedColumns(schema rel.Schema) []duck.FeedColumn {
	columns, next := []duck.FeedColumn{{Name: "ordinal", Reading: duck.Ordinal}}, len(schema)
	for i, column := range schema {
		reading := duck.Cell
		if isTyped(column.Type) {
			reading = duck.Value
		}
		columns = append(columns, duck.FeedColumn{Name: valueName(i), Reading: reading, Index: i, Column: column, Instants: column.Type.Zoned})
		if mayBeInvalid(column.Type) {
			columns = append(columns, duck.FeedColumn{Name: invalidName(i), Reading: duck.Cell, Index: next})
			next++
		}
	}
	return columns
}

// SetInvalidAside makes invalid values null, and adds the columns that hold them.
func SetInvalidAside(rows engine.Stream, schema rel.Schema, log *engine.Log) engine.Stream {
	return engine.Map(rows, func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
		out := &engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: slices.Clone(b.Columns)}
		for i, column := range schema {
			if !mayBeInvalid(column.Type) {
				continue
			}
			reader := cells.NewReader(column.Type, nil)
			values := slices.Clone(b.Columns[i].Cells)
			invalid := engine.Vector{Cells: make([]engine.Cell, b.Rows)}
			for row := range values {
				cell := b.Columns[i].Bytes(row)
				if loadable(&reader, column.Type, cells.Trim(cell)) {
					continue
				}
				start := len(invalid.Data)
				invalid.Data = append(append(invalid.Data, log.Place(b.Position(row)).String()+afterPlace...), cell...)
				values[row], invalid.Cells[row] = 0, engine.NewCell(start, len(invalid.Data)-start, engine.Bare)
			}
			out.Columns[i].Cells = values
			out.Columns = append(out.Columns, invalid)
		}
		return emit(out)
	})
}

// loadable reports whether a query may read a trimmed cell as a value, or as null if it is empty.
// It is stricter than Reader.Valid: it also refuses thousands separators in a column of plain numbers,
// and a time that a timestamp would cut short.
func loadable(reader *cells.Reader, t rel.Type, text []byte) bool {
	switch {
	case len(text) == 0:
		return true
	case t.Kind.IsNumber():
		var number cells.Number
		return reader.Number(text, &number) && (t.Spelling != rel.Plain || !number.Grouped)
	case t.Kind.IsTime():
		var datetime cells.DateTime
		return reader.Time(text, &datetime) && !datetime.Finer
	}
	return reader.Valid(text)
}

// Load stores a table's rows, which a query may then read any number of times, and closes the feed.
func (db *DB) Load(ctx context.Context, table rel.Table, feed *duck.Feed) error {
	defer feed.Close()
	db.tables++
	var dialect sqlgen.DuckDB
	stored, schema := fmt.Sprintf("%srows%d", reserved, db.tables), table.Rows.Schema()
	items := make([]string, len(schema))
	for i, column := range schema {
		items[i] = db.readColumn(i, column) + " AS " + dialect.Identifier(column.Name)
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
func (db *DB) readColumn(i int, column rel.Column) string {
	var dialect sqlgen.DuckDB
	value, t := valueName(i), column.Type
	if t.Kind == rel.Decimal { // products of narrow decimals overflow
		t.Wide = true
		value = "CAST(" + value + " AS " + dialect.TypeName(t) + ")"
	}
	if t.Zoned {
		value = "timezone('UTC', " + value + ")"
	}
	switch {
	case t.Kind == rel.Unknown:
		return "NULL"
	case t.Kind == rel.JSON:
		return fmt.Sprintf("CASE WHEN json_valid(%[1]s) THEN CAST(%[1]s AS JSON) ELSE to_json(%[1]s) END", value)
	case isUnclear(t):
		message := dialect.Text(cells.Unclear(column).Error())
		return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN CAST(error(%s) AS %s) END", valueName(i), message, dialect.TypeName(t))
	case mayBeInvalid(t):
		raise := duck.NewRaiser(func(stored []byte) string { return explainInvalid(column, stored) })
		db.raisers = append(db.raisers, raise)
		return fmt.Sprintf("CASE WHEN %s THEN %s END", raise.AtAny(invalidName(i)), value)
	}
	return value
}
