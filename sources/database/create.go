package database

import (
	"context"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/store"
)

// extent is what a column's type does not tell of its cells, and a new table has to know.
type extent struct {
	// digits and scale are the most that a number has before and after its point.
	digits, scale int
	pastInt64     bool
	// fraction and offset say that some time has parts of a second, or its own zone.
	fraction, offset bool
}

func hasExtent(column rel.Column) bool {
	t := column.Type
	return t.Kind == rel.Timestamp || t.Kind == rel.Decimal || t.Kind == rel.Integer && t.Wide
}

func (e *extent) add(v engine.Vector, t rel.Type) {
	var number cells.Number
	var moment cells.DateTime
	for _, cell := range v.Cells {
		text := cells.Trim(cell.In(v.Data))
		if t.Kind == rel.Timestamp {
			e.fraction = e.fraction || secondsDigits(text) > 0
			e.offset = e.offset || moment.Parse(text) && hasOffset(&moment, t.Spelling)
		} else if parseNumber(&number, text, t) {
			e.digits, e.scale, e.pastInt64 = max(e.digits, number.Digits), max(e.scale, number.Scale), e.pastInt64 || !isInt64(&number)
		}
	}
}

// survey returns rows with the extent of each column, for which it may have to set them aside.
func survey(ctx context.Context, schema rel.Schema, rows engine.Stream) (engine.Stream, []extent, error) {
	seen := make([]extent, len(schema))
	if !slices.ContainsFunc(schema, hasExtent) {
		return rows, seen, nil
	}
	kept := store.NewTable(len(schema))
	err := kept.Append(ctx, engine.InOrder(rows, func(b *engine.Batch, emit engine.Emit) error {
		for i, column := range schema {
			if hasExtent(column) {
				seen[i].add(b.Columns[i], column.Type)
			}
		}
		return emit(b)
	}))
	return kept.Rows(), seen, err
}

// create makes the table with its rows in it.
func (w *writer) create(table tableName, rows engine.Stream) error {
	if len(w.schema) == 0 {
		return diag.Usagef("there are no columns to make a table of")
	}
	for _, name := range append(w.schema.Names(), table.name) {
		if w.maxNameBytes > 0 && len(name) > w.maxNameBytes {
			return diag.Usagef("the server would cut the name %q to %d bytes", name, w.maxNameBytes).Hintf("give a shorter one")
		}
	}
	rows, seen, err := survey(w.ctx, w.schema, rows)
	if err != nil {
		return rowsError{err}
	}
	var parts []string
	for i, column := range w.schema {
		key := slices.Contains(w.Keys, column.Name)
		parts = append(parts, w.quote(column.Name)+" "+w.columnType(column.Type, seen[i], key))
		if key {
			parts[i] += " NOT NULL"
		}
	}
	if len(w.Keys) > 0 {
		parts = append(parts, "PRIMARY KEY ("+w.quoteAll(w.Keys)+")")
	}
	definition := "(" + strings.Join(parts, ", ") + ")" + w.tableOptions
	if w.createCommits {
		return w.buildAside(table, definition, rows, false)
	}
	return w.transact(func() error {
		if err := w.exec("CREATE TABLE " + w.quoteTable(table) + " " + definition); err != nil {
			return err
		}
		made, _, err := w.find(w.Table)
		if err != nil {
			return err
		}
		return w.insert(made, w.quoteTable(made), rows)
	})
}
