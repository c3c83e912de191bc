package database

import (
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/store"
	"decant/sources/database/driver"
)

// This file sends rows to a table's columns, and keeps them in case one is refused.

// insert loads rows into a table.
func (w *writer) insert(table driver.TableName, rows engine.Stream) error {
	if len(w.schema) == 0 {
		return w.expectNone(rows)
	}
	if err := w.matchColumns(table); err != nil {
		return err
	}
	lacking, err := w.lackingColumns(w.Catalog.WithoutDefault, table)
	if err != nil {
		return err
	}
	load := driver.Load{Table: w.QuoteTable(table), LacksValues: len(lacking) > 0}
	if err := w.load(load, rows, false); err != nil {
		return err
	}
	return w.refuseRowsOutsideWhere(load.Table)
}

// lackingColumns returns the columns that a query of the catalog gives, which may be empty, and that the rows lack.
func (w *writer) lackingColumns(query string, table driver.TableName) ([]string, error) {
	if query == "" {
		return nil, nil
	}
	names, err := driver.FirstColumn(w.Conn, query, table.Args()...)
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(namesOf(w.columns), name) }), err
}

// load converts rows for the matched columns, and completes and runs a load with them.
func (w *writer) load(load driver.Load, rows engine.Stream, staging bool) error {
	load.Columns, load.Offset = namesOf(w.columns), w.offset
	for _, column := range w.columns {
		load.Classes = append(load.Classes, column.Class)
		if column.from.FromInstants && column.serverZone {
			load.FromInstants = append(load.FromInstants, column.Name)
		}
	}
	if w.search != nil {
		return w.loadInParts(load, rows, staging)
	}
	rows, err := w.keep(rows)
	if err != nil {
		return err
	}
	load.Rows = convert(engine.Map(rows, func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
		w.loaded.Add(int64(b.Rows))
		return emit(b)
	}), w.columns, w.Log)
	return w.Load(w.ctx, load)
}

// keep returns the rows, and stores them for a search. To name a refused row takes only those up to it, and to reject it takes all.
func (w *writer) keep(rows engine.Stream) (engine.Stream, error) {
	if w.kept != nil {
		return rows, nil
	}
	if w.Reject {
		return w.keepAll(rows)
	}
	w.kept = store.NewTable(len(w.schema))
	return w.kept.Tee(rows), nil
}

// keepAll reads the rows to their end, and returns them again. If that fails it keeps none, so that no search commits a part.
func (w *writer) keepAll(rows engine.Stream) (engine.Stream, error) {
	all := store.NewTable(len(w.schema))
	if err := all.Append(w.ctx, rows); err != nil {
		return rows, driver.RowsError{Cause: err}
	}
	w.kept = all
	return all.Rows(), nil
}

// written counts the rows that have gone to the server and were not refused.
func (w *writer) written() int64 {
	if w.search != nil {
		return int64(w.search.rows - len(w.search.reasons))
	}
	return w.loaded.Load()
}

// matchColumns finds the table's column for each column of the rows.
func (w *writer) matchColumns(table driver.TableName) error {
	definitions, err := w.columnDefinitions(table)
	if err != nil {
		return err
	}
	names := make([]string, len(definitions))
	for i, definition := range definitions {
		names[i] = definition.Name
	}
	w.columns = nil
	for _, from := range w.schema {
		at := indexOfName(names, from.Name)
		if at < 0 {
			return diag.Usagef("the table has no column %q", from.Name).Hintf("%s", diag.Suggest(from.Name, names))
		}
		if slices.Contains(namesOf(w.columns), names[at]) {
			return diag.Usagef("two columns would go to the table's column %q", names[at])
		}
		column := w.newTarget(from.Type, definitions[at])
		if from.Type.Spelling == rel.Unclear && column.Class.Typed() {
			return cells.Unclear(from)
		}
		if column.Class.Typed() { // a column of text keeps the unit
			for _, note := range cells.UnitNotes(rel.Schema{from}) {
				w.Log.Add(0, note)
			}
		}
		w.columns = append(w.columns, column)
	}
	return nil
}

// indexOfName finds a name as it is written, or else in another letter case.
func indexOfName(names []string, name string) int {
	if at := slices.Index(names, name); at >= 0 {
		return at
	}
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func namesOf(columns []target) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}
