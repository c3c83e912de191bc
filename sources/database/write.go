package database

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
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
	// Log unpacks the position of a row that is refused.
	Log *engine.Log
}

type writer struct {
	*conn
	Destination
	schema rel.Schema
	// columns are the table's, in the order of the schema, once rows have been inserted.
	columns []target
}

// rowsError is a fault of the rows, which has its own place, and not of the database.
type rowsError struct{ error }

func (e rowsError) Unwrap() error { return e.error }

// Write writes all the rows or, if it fails, none.
func Write(ctx context.Context, address Address, d Destination, schema rel.Schema, rows engine.Stream) error {
	c, err := connect(ctx, address, purpose{writes: true, zone: d.Zone})
	if err != nil {
		return err
	}
	defer c.Close()
	w := &writer{conn: c, Destination: d, schema: schema}
	err = w.write(rows)
	if _, ofRows := errors.AsType[rowsError](err); err == nil || ofRows {
		return err
	}
	return c.explain(fmt.Errorf("cannot write %s: %w", d.Table, err))
}

func (w *writer) write(rows engine.Stream) error {
	table, kind, err := w.find(w.Table)
	if err == nil && kind == absent && w.Mode != Create {
		err = w.refuseNamesake(table)
	}
	switch {
	case err != nil:
		return err
	case kind == absent && w.Mode == Upsert && len(w.Keys) == 0 && len(w.schema) > 0:
		return diag.Usagef("the table doesn't exist, and making it needs keys")
	case kind == absent:
		return w.create(table, rows)
	case w.Mode == Create:
		return diag.Errorf("the table exists already").Hintf("give mode: append, replace or upsert")
	case kind == view:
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
	if kind == noRollback {
		return w.writeWithoutRollback(table, rows)
	}
	name := w.quoteTable(table)
	return w.transact(func() error {
		switch w.Mode {
		case Upsert:
			if err := w.stage(table, rows); err != nil {
				return err
			}
			return execAll(w.wire, w.merge(table, name)...)
		case Replace:
			if err := execAll(w.wire, strings.ReplaceAll(w.lock, "%s", name), "DELETE FROM "+name); err != nil {
				return err
			}
		}
		return w.insert(table, name, rows)
	})
}

// refuseNamesake keeps rows that are meant for a table from going to a new one whose name differs only in case.
func (c *conn) refuseNamesake(table tableName) error {
	for _, name := range []string{strings.ToLower(table.name), strings.ToUpper(table.name)} {
		rows, err := texts(c.wire, c.catalog.find, tableName{table.schema, name}.args()...)
		if err != nil {
			return err
		}
		if len(rows) > 0 {
			return diag.Usagef("there is no such table, but there is %q", name).
				Hintf("spell it so, or make another with mode: create")
		}
	}
	return nil
}

// transact commits what work does. If that fails, closing the connection undoes it.
func (w *writer) transact(work func() error) error {
	if err := w.exec(w.begin); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	return w.publish("COMMIT")
}

// publish runs the statements that make the write count. An interrupt no longer stops them.
func (w *writer) publish(statements ...string) error {
	if !w.forgetCtx() {
		return w.ctx.Err()
	}
	w.forgetCtx = func() bool { return true }
	err := execAll(w.wire, statements...)
	if errors.Is(err, errConnectionLost) {
		return fmt.Errorf("%w at the very end, so look whether the table has the rows", err)
	}
	return err
}

func (w *writer) guardReplace(table tableName, rows engine.Stream) (engine.Stream, error) {
	dependents, err := firsts(w.wire, w.catalog.cascades, table.args()...)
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

// expectNone reads rows that have no columns. An input with no rows may not tell any.
func (w *writer) expectNone(rows engine.Stream) error {
	return engine.Each(w.ctx, rows, func(*engine.Batch) error { return diag.Usagef("the rows have no columns") })
}

// insert loads rows into a table that has the columns of another.
func (w *writer) insert(like tableName, into string, rows engine.Stream) (err error) {
	if len(w.schema) == 0 {
		return w.expectNone(rows)
	}
	if err := w.matchColumns(like); err != nil {
		return err
	}
	return w.load(w.ctx, into, w.columns, convert(rows, w.columns, w.Log), w.Log)
}

func (w *writer) matchColumns(table tableName) error {
	rows, err := texts(w.wire, w.catalog.columns, table.args()...)
	if err != nil {
		return err
	}
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row[0]
	}
	clock := currentOffset(w.zone)
	w.columns = nil
	for _, from := range w.schema {
		at := indexOfName(names, from.Name)
		if at < 0 {
			return diag.Usagef("the table has no column %q", from.Name).Hintf("%s", diag.Suggest(from.Name, names))
		}
		if slices.Contains(namesOf(w.columns), names[at]) {
			return diag.Usagef("two columns would go to the table's column %q", names[at])
		}
		row := rows[at]
		column := declared{name: row[0], typeName: row[1], fullType: row[2], length: limit(row[3]), scale: limit(row[4]), takesNull: row[5] == "1"}
		t := target{declared: column, rule: w.rule(column), from: from, zone: w.zone, clock: clock, layout: w.instantLayout}
		if from.Type.Spelling == rel.Unclear && t.holds >= holdsExact {
			return cells.Unclear(from)
		}
		t.takesIntegers = t.check == nil && t.scale >= 0 && (t.holds == holdsExact || t.holds == holdsFloat64 || t.coerces)
		w.columns = append(w.columns, t)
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
		names[i] = column.name
	}
	return names
}

func limit(text string) int {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return unlimited
}

// currentOffset returns a zone that keeps the offset that another has now.
func currentOffset(zone *time.Location) *time.Location {
	_, seconds := time.Now().In(zone).Zone()
	return time.FixedZone("", seconds)
}
