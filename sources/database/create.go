package database

import (
	"context"
	"slices"
	"strings"
	"time"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/store"
	"decant/sources/database/driver"
)

// needsStatistics reports whether a new column's SQL type depends on its cells.
func needsStatistics(column rel.Column) bool {
	t := column.Type
	return t.Kind == rel.Timestamp || t.Kind == rel.Decimal || t.Kind == rel.Integer && t.Wide
}

// measure adds cells to the statistics of their column.
func measure(stats *driver.Statistics, v engine.Vector, t rel.Type) {
	reader := cells.NewReader(t, time.UTC)
	var number cells.Number
	var datetime cells.DateTime
	for _, cell := range v.Cells {
		text := cells.Trim(cell.In(v.Data))
		switch {
		case t.Kind == rel.Timestamp:
			stats.Fraction = stats.Fraction || secondsDigits(text) > 0
			stats.Zoned = stats.Zoned || reader.ParseTime(text, &datetime) && datetime.Zoned()
		case reader.ParseNumber(text, &number):
			stats.Digits = max(stats.Digits, number.Digits)
			stats.Scale = max(stats.Scale, number.Scale)
			stats.PastInt64 = stats.PastInt64 || !isInt64(&number)
		}
	}
}

// gatherStatistics returns the statistics of each column, and the rows again. It materialises them if it has to read them.
func gatherStatistics(ctx context.Context, schema rel.Schema, rows engine.Stream) (engine.Stream, []driver.Statistics, error) {
	stats := make([]driver.Statistics, len(schema))
	if !slices.ContainsFunc(schema, needsStatistics) {
		return rows, stats, nil
	}
	materialised := store.NewTable(len(schema))
	err := materialised.Append(ctx, engine.InOrder(rows, func(b *engine.Batch, emit engine.Emit) error {
		for i, column := range schema {
			if needsStatistics(column) {
				measure(&stats[i], b.Columns[i], column.Type)
			}
		}
		return emit(b)
	}))
	return materialised.Rows(), stats, err
}

// checkNames refuses a name of the new table or its columns that the server would truncate.
func (w *writer) checkNames(table driver.TableName) error {
	for _, name := range append(w.schema.Names(), table.Name) {
		if w.MaxNameBytes > 0 && len(name) > w.MaxNameBytes {
			return diag.Usagef("the server would cut the name %q to %d bytes", name, w.MaxNameBytes).Hintf("give a shorter one")
		}
	}
	return nil
}

// definition returns what follows the new table's name in CREATE TABLE.
func (w *writer) definition(stats []driver.Statistics) string {
	var parts []string
	for i, column := range w.schema {
		key := slices.Contains(w.Keys, column.Name)
		if column.Type.Amounts && column.Type.HasInvalid { // $5 beside a word or €5 keeps its sign
			column.Type = rel.Of(rel.Text)
		}
		parts = append(parts, w.Quote(column.Name)+" "+w.dialect.ColumnType(column.Type, stats[i], key))
		if key {
			parts[i] += " NOT NULL"
		}
	}
	if len(w.Keys) > 0 {
		parts = append(parts, "PRIMARY KEY ("+w.QuoteAll(w.Keys)+")")
	}
	return "(" + strings.Join(parts, ", ") + ")" + w.TableOptions
}

// create makes the table with its rows in it.
func (w *writer) create(table driver.TableName, rows engine.Stream) error {
	if len(w.schema) == 0 {
		return diag.Usagef("there are no columns to make a table of")
	}
	if err := w.checkNames(table); err != nil {
		return err
	}
	rows, stats, err := gatherStatistics(w.ctx, w.schema, rows)
	if err != nil {
		return driver.RowsError{Cause: err}
	}
	definition := w.definition(stats)
	if dialect, ok := w.dialect.(driver.NonTransactional); ok {
		return w.buildAside(dialect, table, definition, rows, dialect.RenameTable)
	}
	return w.transact(func() error {
		if err := w.Exec("CREATE TABLE " + w.QuoteTable(table) + " " + definition); err != nil {
			return err
		}
		made, _, err := w.find(w.Table)
		if err != nil {
			return err
		}
		return w.insert(made, w.QuoteTable(made), rows)
	})
}
