package database

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/store"
	"decant/sources/database/driver"
)

// Mode says what becomes of the rows that a table has. All but Update and Delete make the table if it is absent.
type Mode string

// The modes.
const (
	Create  Mode = "create" // there must be no table yet
	Append  Mode = "append"
	Replace Mode = "replace"
	Upsert  Mode = "upsert" // a row whose keys are there is updated
	Update  Mode = "update" // an upsert that adds no row
	Sync    Mode = "sync"   // an upsert that also deletes the rows whose keys did not come
	Delete  Mode = "delete" // the rows whose keys came are deleted
)

// keyed reports whether the mode matches rows by their keys.
func (m Mode) keyed() bool { return m == Upsert || m == Update || m == Sync || m == Delete }

// needsTable reports whether the mode only changes rows that are there.
func (m Mode) needsTable() bool { return m == Update || m == Delete }

// Destination says where and how to write rows.
type Destination struct {
	Table string
	Mode  Mode
	// Keys are the columns that identify a row. They are a new table's primary key, and by default an existing table's.
	Keys []string
	// Where is a condition in the server's SQL, which limits Replace to the rows that meet it. Params are bound to it.
	Where  string
	Params spec.Params
	// AllowEmpty lets Replace and Sync go ahead with no rows, and any mode with all its rows rejected.
	AllowEmpty bool
	// SkipMissing lets Update pass over a row whose keys the table lacks.
	SkipMissing bool
	// Reject leaves out a row that the table refuses, where the write would otherwise fail.
	Reject bool
	// Shared says that the table is one of several outputs.
	Shared bool
	Zone   *time.Location
	// Plan is the plan of the rows, which tells what a new table can keep of their source. It may be nil.
	Plan rel.Node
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
	// loaded counts the rows that have gone to the server.
	loaded atomic.Int64
	// skipped counts those of them whose keys the table lacks, under SkipMissing.
	skipped int64
	// kept holds the rows that have been read, so that a refused one can be looked for. It is nil where none can.
	kept *store.Table
	// search is set while the rows are written in parts.
	search *search
	// conclude, if it is set, runs before the write counts.
	conclude func() error
	// table and kind are what locate found.
	table driver.TableName
	kind  driver.TableKind
	// where follows the table's name to pick the rows that Replace is about. prepareWhere sets it.
	where driver.Statement
	// number tells apart the writers of one transaction, and emptied holds the tables that they leave no old row in.
	number  int
	emptied []driver.TableName
}

func newWriter(c *conn, d Destination, schema rel.Schema) *writer {
	offset := driver.CurrentOffset(c.zone)
	if _, east := time.Now().In(offset).Zone(); east > 13*60*60 { // MariaDB takes no greater one
		offset = time.UTC
	}
	return &writer{conn: c, Destination: d, schema: schema, offset: offset}
}

// writeAlone writes a table in a transaction of its own: all the rows that it does not leave out or, if it fails, none.
func writeAlone(ctx context.Context, address Address, d Destination, schema rel.Schema, rows engine.Stream) (leftOut int64, err error) {
	var kept *store.Table
	var conclude func() error
	if d.Reject {
		// Finishing the stream reports the rejected rows, so that waits until the table has been asked.
		whole := rows.CloseOnce()
		defer whole.Close()
		conclude = func() error {
			defer whole.Close()
			return whole.Finish()
		}
		rows = engine.Stream{Next: whole.Next}
	}
	attempt := func(s *search, rows engine.Stream) (*writer, error) {
		c, err := connect(ctx, address, driver.Options{Writes: true, Zone: d.Zone})
		if err != nil {
			return nil, err
		}
		defer c.Close()
		w := newWriter(c, d, schema)
		w.kept, w.search, w.conclude = kept, s, conclude
		return w, w.write(rows)
	}
	w, err := attempt(nil, rows)
	if w == nil {
		return 0, err
	}
	kept, schema = w.kept, w.schema
	refusal, refused := errors.AsType[*driver.Refusal](err)
	_, placed := errors.AsType[driver.RowsError](err)
	switch {
	case !refused || kept == nil:
	case d.Reject:
		inParts, err := attempt(newSearch(nil), kept.Rows())
		if err != nil {
			return 0, w.blame(err)
		}
		return inParts.leftOut(), nil
	case !placed:
		_, end := attempt(newSearch(refusal), kept.Rows())
		err = cmp.Or(w.placeRow(end), err)
	}
	return w.leftOut(), w.blame(err)
}

// leftOut counts the rows that were skipped or refused.
func (w *writer) leftOut() int64 {
	if w.search == nil {
		return w.skipped
	}
	return w.skipped + int64(len(w.search.reasons))
}

// placeRow returns the refusal that ended a search, at the place of its row. It is nil if the search found none.
func (w *writer) placeRow(end error) error {
	row, found := errors.AsType[refusedRow](end)
	if !found {
		return nil
	}
	return engine.Each(w.ctx, w.kept.Range(int64(row.number-1), int64(row.number)), func(b *engine.Batch) error {
		return w.Log.Place(b.Position(0)).Errorf("%w", row.cause)
	})
}

// blame names the table in an error, unless the fault lies in producing the rows.
func (w *writer) blame(err error) error {
	if _, ofRows := errors.AsType[driver.RowsError](err); err == nil || ofRows {
		return err
	}
	return w.cannotWrite(err)
}

func (w *writer) cannotWrite(err error) error {
	return w.explain(diag.Errorf("cannot write %s: %w", w.Table, err))
}

// locate finds the table, and fails if the mode cannot write it.
func (w *writer) locate() (err error) {
	w.table, w.kind, err = w.find(w.Table)
	if err == nil && w.kind == driver.Absent && w.Mode != Create {
		err = w.refuseOtherCase(w.table)
	}
	switch {
	case err != nil:
		return err
	case w.kind == driver.Absent && w.Mode.needsTable():
		_, _, err := w.findExisting(w.Table)
		return err
	case w.kind == driver.Absent:
		return nil
	case w.Mode == Create:
		return diag.Errorf("the table exists already").Hintf("give mode: append, replace, upsert or sync")
	case w.kind == driver.View:
		return diag.Usagef("it is a view").Hintf("name a table")
	}
	return w.refuseWithoutRollback()
}

func (w *writer) write(rows engine.Stream) error {
	if err := inTurn(w.locate, w.prepareWhere); err != nil {
		return err
	}
	if w.kind == driver.Absent {
		return w.create(rows)
	}
	if w.changesNothing() {
		return w.expectNone(rows)
	}
	rows, err := w.admit(rows)
	if err != nil {
		return err
	}
	dialect, nonTransactional := w.dialect.(driver.NonTransactional)
	if w.kind == driver.NoRollback {
		defer func() { w.kept = nil }() // a search has to undo what it tries
		return w.writeWithoutRollback(dialect, w.table, rows)
	}
	change := w.change(rows)
	if nonTransactional {
		return inTurn(change.ready, w.begin, change.clear, change.fill, w.commit)
	}
	return inTurn(w.begin, change.ready, change.clear, change.fill, w.commit)
}

// phases are the parts of a write. Any may be nil. If one fails, closing the connection undoes them.
type phases struct {
	// ready makes the tables that the rows are loaded into. It comes before the transaction on a driver.NonTransactional:
	// MySQL commits at CREATE TABLE, and with GTIDs may refuse to make a temporary table inside a transaction.
	ready func() error
	// clear deletes rows, which frees their unique values, and fill adds and updates rows.
	clear, fill func() error
}

// inTurn calls those of some functions that are not nil, until one fails.
func inTurn(calls ...func() error) error {
	for _, call := range calls {
		if call == nil {
			continue
		}
		if err := call(); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) begin() error  { return w.Exec(w.Begin) }
func (w *writer) commit() error { return w.publish("COMMIT") }

// changesNothing reports whether the input has no columns, as one with no rows may, and the mode then leaves the table alone.
func (w *writer) changesNothing() bool {
	return len(w.schema) == 0 && w.Mode != Replace && w.Mode != Sync
}

// admit checks that the mode can change the table, and returns the rows that it needs.
func (w *writer) admit(rows engine.Stream) (engine.Stream, error) {
	if len(w.schema) == 0 { // no key came, so a Sync deletes every row
		w.Mode = Replace
	}
	if w.Mode.keyed() {
		if err := w.chooseKeys(w.table); err != nil {
			return rows, err
		}
	}
	if err := w.refuseCascades(w.table); err != nil {
		return rows, err
	}
	switch w.Mode {
	case Replace, Sync:
		rows = w.expectSome(rows)
	case Delete:
		rows = w.keepKeys(rows)
	}
	return rows, nil
}

// change returns the phases of a write to a table that exists.
func (w *writer) change(rows engine.Stream) phases {
	if w.Mode.keyed() || w.kind == driver.NoBulkLoad && len(w.schema) > 0 {
		return w.changeByStaging(w.table, rows)
	}
	return phases{
		clear: func() error { return w.deleteRows(w.table) },
		fill:  func() error { return w.insert(w.table, rows) },
	}
}

// publish runs the statements that make the write count. An interrupt no longer stops them.
func (w *writer) publish(statements ...string) error {
	if w.search != nil {
		if err := w.endSearch(); err != nil {
			return err
		}
	}
	w.kept = nil // what fails from here on is no fault of one row
	if w.conclude != nil {
		if err := w.conclude(); err != nil {
			return driver.RowsError{Cause: err}
		}
	}
	if err := w.ignoreInterrupts(); err != nil {
		return err
	}
	return w.runLast(statements...)
}

// expectSome returns rows that fail if there are none, since the table would lose its own for nothing.
func (w *writer) expectSome(rows engine.Stream) engine.Stream {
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
	})
}

// expectNone reads rows that have no columns. An input with no rows may have none.
func (w *writer) expectNone(rows engine.Stream) error {
	return engine.Each(w.ctx, rows, func(*engine.Batch) error { return diag.Usagef("the rows have no columns") })
}
