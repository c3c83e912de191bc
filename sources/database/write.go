package database

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/database/driver"
)

// Mode says what becomes of the rows that a table has. Each makes the table if it is absent.
type Mode string

// The modes.
const (
	Create  Mode = "create" // there must be no table yet
	Append  Mode = "append"
	Replace Mode = "replace"
	Upsert  Mode = "upsert" // a row whose keys are there is updated
)

// Destination says where and how to write rows.
type Destination struct {
	Table string
	Mode  Mode
	// Keys are the columns that identify a row. They are a new table's primary key, and by default an existing table's.
	Keys []string
	// AllowEmpty lets Replace leave the table with no rows.
	AllowEmpty bool
	Zone       *time.Location
	// Log gives the place of a row that is refused.
	Log *engine.Log
}

// writer is one write to one table.
type writer struct {
	*conn
	Destination
	schema rel.Schema
	// offset is the fixed zone in which instants are sent.
	offset *time.Location
	// columns are the table's, in the order of the schema. matchColumns sets them.
	columns []target
}

func newWriter(c *conn, d Destination, schema rel.Schema) *writer {
	return &writer{conn: c, Destination: d, schema: schema, offset: driver.CurrentOffset(c.zone)}
}

// Write writes all the rows or, if it fails, none.
func Write(ctx context.Context, address Address, d Destination, schema rel.Schema, rows engine.Stream) error {
	c, err := connect(ctx, address, driver.Options{Writes: true, Zone: d.Zone})
	if err != nil {
		return err
	}
	defer c.Close()
	w := newWriter(c, d, schema)
	err = w.write(rows)
	if _, ofRows := errors.AsType[driver.RowsError](err); err == nil || ofRows {
		return err
	}
	return w.cannotWrite(err)
}

func (w *writer) cannotWrite(err error) error {
	return w.explain(diag.Errorf("cannot write %s: %w", w.Table, err))
}

func (w *writer) write(rows engine.Stream) error {
	table, kind, err := w.find(w.Table)
	if err == nil && kind == driver.Absent && w.Mode != Create {
		err = w.refuseNamesake(table)
	}
	switch {
	case err != nil:
		return err
	case kind == driver.Absent && w.Mode == Upsert && len(w.Keys) == 0 && len(w.schema) > 0:
		return diag.Usagef("the table doesn't exist, and making it needs keys")
	case kind == driver.Absent:
		return w.create(table, rows)
	case w.Mode == Create:
		return diag.Errorf("the table exists already").Hintf("give mode: append, replace or upsert")
	case kind == driver.View:
		return diag.Usagef("it is a view").Hintf("name a table")
	case w.Mode != Replace && len(w.schema) == 0:
		return w.expectNone(rows)
	case w.Mode == Upsert:
		err = w.chooseKeys(table)
	case w.Mode == Replace:
		rows, err = w.guardReplace(table, rows)
	}
	if err != nil {
		return err
	}
	if dialect, ok := w.dialect.(driver.NonTransactional); ok && kind == driver.NoRollback {
		return w.writeWithoutRollback(dialect, table, rows)
	}
	name := w.QuoteTable(table)
	return w.transact(func() error {
		switch w.Mode {
		case Upsert:
			if err := w.stage(table, rows); err != nil {
				return err
			}
			return driver.ExecAll(w.Conn, w.merge(table, name)...)
		case Replace:
			if err := w.empty(table); err != nil {
				return err
			}
		}
		return w.insert(table, name, rows)
	})
}

// empty deletes a table's rows, and keeps other writers off it.
func (w *writer) empty(table driver.TableName) error {
	if err := driver.ExecAll(w.Conn, strings.ReplaceAll(w.Lock, "%s", w.QuoteTable(table))); err != nil {
		return err
	}
	err := w.dialect.DeleteAll(w.Conn, table)
	if errors.Is(err, driver.ErrCascades) {
		return diag.Errorf("%w", err).Hintf("use mode: upsert")
	}
	return err
}

// transact commits what work does. If that fails, closing the connection undoes it.
func (w *writer) transact(work func() error) error {
	if err := w.Exec(w.Begin); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	return w.publish("COMMIT")
}

// publish runs the statements that make the write count. An interrupt no longer stops them.
func (w *writer) publish(statements ...string) error {
	if !w.detach() {
		return w.ctx.Err()
	}
	w.detach = func() bool { return true }
	err := driver.ExecAll(w.Conn, statements...)
	if errors.Is(err, driver.ErrConnectionLost) {
		return diag.Errorf("%w at the very end, so look whether the table has the rows", err)
	}
	return err
}

// guardReplace refuses a replace that would change other tables. The rows that it returns fail if there are none.
func (w *writer) guardReplace(table driver.TableName, rows engine.Stream) (engine.Stream, error) {
	dependents, err := driver.FirstColumn(w.Conn, w.Catalog.Cascades, table.Args()...)
	if len(dependents) > 0 {
		return rows, diag.Errorf("deleting its rows would change those of %s, through a foreign key", diag.List(dependents)).
			Hintf("use mode: upsert")
	}
	var some atomic.Bool
	return engine.Map(rows, func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
		some.Store(true)
		return emit(b)
	}).AfterFinish(func() error {
		if !some.Load() && !w.AllowEmpty {
			return diag.Errorf("there are no rows to replace those of %s", w.Table).
				Hintf("if that is meant, add allow_empty: true to the output")
		}
		return nil
	}), err
}

// expectNone reads rows that have no columns. An input with no rows may have none.
func (w *writer) expectNone(rows engine.Stream) error {
	return engine.Each(w.ctx, rows, func(*engine.Batch) error { return diag.Usagef("the rows have no columns") })
}

// insert loads rows into a table, whose name is quoted and whose columns are those of like.
func (w *writer) insert(like driver.TableName, into string, rows engine.Stream) error {
	if len(w.schema) == 0 {
		return w.expectNone(rows)
	}
	if err := w.matchColumns(like); err != nil {
		return err
	}
	return w.load(into, rows)
}

// load converts rows for the matched columns, and adds them to a table whose name is quoted.
func (w *writer) load(into string, rows engine.Stream) error {
	load := driver.Load{Table: into, Columns: namesOf(w.columns), Offset: w.offset, Rows: convert(rows, w.columns, w.Log), Log: w.Log}
	for _, column := range w.columns {
		load.Classes = append(load.Classes, column.Class)
	}
	return w.Load(w.ctx, load)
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
