package sqlite

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"modernc.org/libc"
	sqlite "modernc.org/sqlite/lib"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/database/driver"
)

// conn calls SQLite's C interface. The database/sql driver would turn the text of
// a DATETIME column into a time, and so respell it.
type conn struct {
	tls        *libc.TLS
	statements []uintptr
	stopped    atomic.Bool
	writes     bool
	// fresh is the path of a file that this connection made, and removes if it stays empty.
	fresh string

	mu sync.Mutex // keeps interrupt from a db that is being closed
	db uintptr
}

const (
	// lockWaitMillis is how long another program's lock is waited for.
	lockWaitMillis = 10_000
	pointerSize    = 8
	// transient has SQLite copy a value that is bound.
	transient = ^uintptr(0)
)

var patchSQLite = sync.OnceFunc(sqlite.PatchIssue199) // as the driver does when it starts

// Dial implements driver.Dialect.
func (Dialect) Dial(_ context.Context, e driver.Endpoint, p driver.Options) (driver.Conn, error) {
	path, err := filepath.Abs(e.Database) // so that no name is taken for a URI or for :memory:
	if err != nil {
		return nil, err
	}
	// A reader too must be able to undo what a killed writer left. SQLite opens a protected file for reading alone.
	w, flags, setUp := &conn{writes: p.Writes}, int32(sqlite.SQLITE_OPEN_READWRITE), []string{"PRAGMA query_only = ON", "BEGIN"}
	if _, err := os.Stat(path); p.Writes && errors.Is(err, fs.ErrNotExist) {
		w.fresh = path
	} else if err != nil {
		return nil, errors.Unwrap(err)
	}
	if p.Writes {
		flags, setUp = flags|sqlite.SQLITE_OPEN_CREATE, []string{"PRAGMA foreign_keys = ON"}
	}
	patchSQLite()
	w.tls = libc.NewTLS()
	var code int32
	w.withText([]byte(path), func(name uintptr) {
		db := w.tls.Alloc(pointerSize)
		defer w.tls.Free(pointerSize)
		code = sqlite.Xsqlite3_open_v2(w.tls, name, db, flags|sqlite.SQLITE_OPEN_NOMUTEX, 0)
		w.db = pointerAt(db)
	})
	err = w.check(code)
	if err == nil {
		sqlite.Xsqlite3_busy_timeout(w.tls, w.db, lockWaitMillis)
		err = driver.ExecAll(w, setUp...)
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func pointerAt(address uintptr) uintptr {
	return uintptr(binary.NativeEndian.Uint64(libc.GoBytes(address, pointerSize)))
}

// withText lends use a copy of text in C's memory, with a NUL after it.
func (w *conn) withText(text []byte, use func(uintptr)) {
	address := w.tls.Alloc(len(text) + 1)
	defer w.tls.Free(len(text) + 1)
	room := libc.GoBytes(address, len(text)+1)
	room[copy(room, text)] = 0
	use(address)
}

func (w *conn) check(code int32) error {
	if code == sqlite.SQLITE_OK || code == sqlite.SQLITE_DONE {
		return nil
	}
	return errors.New(libc.GoString(sqlite.Xsqlite3_errmsg(w.tls, w.db)))
}

// prepare compiles one statement, which lasts as long as the connection.
func (w *conn) prepare(sql string) (statement uintptr, err error) {
	if w.stopped.Load() { // an interrupt between two statements reaches neither
		return 0, context.Canceled
	}
	for sql != "" && err == nil {
		w.withText([]byte(sql), func(text uintptr) {
			out := w.tls.Alloc(2 * pointerSize)
			defer w.tls.Free(2 * pointerSize)
			err = w.check(sqlite.Xsqlite3_prepare_v2(w.tls, w.db, text, -1, out, out+pointerSize))
			if err != nil {
				return
			}
			sql = libc.GoString(pointerAt(out + pointerSize))
			if next := pointerAt(out); next != 0 { // or else it was a comment
				w.statements = append(w.statements, next)
				if statement != 0 {
					err = diag.Usagef("the query holds more than one statement")
				}
				statement = next
			}
		})
	}
	return statement, err
}

func (w *conn) Exec(sql string) error {
	statement, err := w.prepare(sql)
	if err != nil {
		return err
	}
	return w.check(sqlite.Xsqlite3_step(w.tls, statement))
}

// bind takes a literal as a number, or as bytes if it is written \x00ff.
func (w *conn) bind(statement uintptr, at int32, text []byte, form engine.Form) error {
	var code int32
	switch {
	case form == engine.Null:
		code = sqlite.Xsqlite3_bind_null(w.tls, statement, at)
	case form != engine.Literal:
		w.withText(text, func(value uintptr) {
			code = sqlite.Xsqlite3_bind_text(w.tls, statement, at, value, int32(len(text)), transient)
		})
	case text[0] == '\\':
		data, _ := hex.AppendDecode(nil, text[len(`\x`):]) // the column's rule has checked it
		w.withText(data, func(value uintptr) {
			code = sqlite.Xsqlite3_bind_blob(w.tls, statement, at, value, int32(len(data)), transient)
		})
	default:
		if whole, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			code = sqlite.Xsqlite3_bind_int64(w.tls, statement, at, whole)
		} else {
			value, _ := strconv.ParseFloat(string(text), 64)
			code = sqlite.Xsqlite3_bind_double(w.tls, statement, at, value)
		}
	}
	return w.check(code)
}

func (w *conn) Query(sql string, args []driver.Argument) (*driver.Result, error) {
	statement, err := w.prepare(sql)
	if err != nil {
		return nil, err
	}
	for i, arg := range args {
		form := engine.Bare
		if _, err := strconv.ParseInt(arg.Text, 10, 64); arg.Number && (err == nil || driver.FitsFloat([]byte(arg.Text), 64)) {
			form = engine.Literal
		}
		if err := w.bind(statement, int32(i+1), []byte(arg.Text), form); err != nil {
			return nil, err
		}
	}
	columns := make([]driver.Column, sqlite.Xsqlite3_column_count(w.tls, statement))
	for i := range columns {
		ask := func(of func(*libc.TLS, uintptr, int32) uintptr) string {
			return libc.GoString(of(w.tls, statement, int32(i)))
		}
		columns[i] = newColumn(ask(sqlite.Xsqlite3_column_name), ask(sqlite.Xsqlite3_column_decltype))
		columns[i].Table = driver.TableName{Schema: "main", Name: ask(sqlite.Xsqlite3_column_table_name)}
	}
	return &driver.Result{Columns: columns, Next: func(out *engine.Builder, row []engine.Cell) error {
		if code := sqlite.Xsqlite3_step(w.tls, statement); code == sqlite.SQLITE_DONE {
			return io.EOF
		} else if code != sqlite.SQLITE_ROW {
			return w.check(code)
		}
		for i := range row {
			start := len(out.Data)
			var form engine.Form
			out.Data, form = w.appendValue(out.Data, statement, int32(i))
			if len(out.Data)-start > engine.MaxCellBytes {
				return driver.CellTooLarge(columns[i].Name)
			}
			if form == engine.Quoted && columns[i].Type.Kind == rel.JSON {
				form = engine.Bare
			}
			row[i] = engine.NewCell(start, len(out.Data)-start, form)
		}
		return nil
	}}, nil
}

// appendValue appends a value of the current row. Text is engine.Quoted, so that '12' is not taken for a number.
func (w *conn) appendValue(out []byte, statement uintptr, at int32) ([]byte, engine.Form) {
	const simple = engine.Bare | engine.Simple
	content := func(address uintptr) []byte {
		return libc.GoBytes(address, int(sqlite.Xsqlite3_column_bytes(w.tls, statement, at)))
	}
	switch sqlite.Xsqlite3_column_type(w.tls, statement, at) {
	case sqlite.SQLITE_INTEGER:
		return strconv.AppendInt(out, sqlite.Xsqlite3_column_int64(w.tls, statement, at), 10), simple
	case sqlite.SQLITE_FLOAT:
		start := len(out)
		out = driver.AppendFloat(out, sqlite.Xsqlite3_column_double(w.tls, statement, at), 64)
		if !bytes.ContainsAny(out[start:], ".eI") {
			out = append(out, ".0"...)
		}
		return out, simple
	case sqlite.SQLITE_TEXT:
		return append(out, content(sqlite.Xsqlite3_column_text(w.tls, statement, at))...), engine.Quoted
	case sqlite.SQLITE_BLOB:
		return driver.AppendHex(out, content(sqlite.Xsqlite3_column_blob(w.tls, statement, at))), simple
	}
	return out, engine.Null
}

func (w *conn) Load(ctx context.Context, load driver.Load) error {
	names := quoter.QuoteAll(load.Columns)
	statement, err := w.prepare("INSERT OR ABORT INTO " + load.Table + " (" + names + ") VALUES (?" + strings.Repeat(", ?", len(load.Columns)-1) + ")")
	if err != nil {
		return err
	}
	// While the file has a reader, such as this run's own source, pages stay in memory. Each would wait for it first.
	sqlite.Xsqlite3_busy_timeout(w.tls, w.db, 0)
	defer sqlite.Xsqlite3_busy_timeout(w.tls, w.db, lockWaitMillis)
	return driver.InsertEach(ctx, load.Rows, func(b *engine.Batch) error {
		for row := range b.Rows {
			for i, column := range b.Columns {
				if err := w.bind(statement, int32(i+1), column.Bytes(row), column.Cells[row].Form()); err != nil {
					return err
				}
			}
			if err := w.check(sqlite.Xsqlite3_step(w.tls, statement)); err != nil {
				return load.Log.Place(b.Position(row)).Errorf("%w", err)
			}
			sqlite.Xsqlite3_reset(w.tls, statement)
		}
		return nil
	})
}

func (w *conn) Interrupt() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped.Store(true)
	if w.db != 0 {
		own := libc.NewTLS() // the other is in use
		defer own.Close()
		sqlite.Xsqlite3_interrupt(own, w.db)
	}
}

func (w *conn) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, statement := range w.statements {
		sqlite.Xsqlite3_finalize(w.tls, statement)
	}
	if w.writes && w.db != 0 {
		// After a full disk, SQLite leaves the undoing to the next reader. The file alone is whole only then.
		sqlite.Xsqlite3_busy_timeout(w.tls, w.db, 0)
		w.withText([]byte("PRAGMA schema_version"), func(sql uintptr) { sqlite.Xsqlite3_exec(w.tls, w.db, sql, 0, 0, 0) })
	}
	sqlite.Xsqlite3_close_v2(w.tls, w.db)
	w.tls.Close()
	w.db = 0
	if info, err := os.Stat(w.fresh); err == nil && info.Size() == 0 {
		_ = os.Remove(w.fresh) // an empty file is an empty database, and no loss
	}
}
