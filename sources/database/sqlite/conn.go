package sqlite

import (
	"cmp"
	"context"
	sqldriver "database/sql/driver"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"modernc.org/sqlite"

	"decant/engine"
	"decant/sources/database/driver"
)

// handle is the public methods of the SQLite driver's connection. They are called without
// database/sql, whose pool would not keep a transaction on one connection.
type handle interface {
	sqldriver.Conn
	sqldriver.ExecerContext
	sqldriver.QueryerContext
	sqlite.DBStatus
	ColumnInfo(query string) ([]sqlite.ColumnInfo, error)
}

type conn struct {
	handle handle
	// ctx interrupts the running statement when it ends.
	ctx    context.Context
	cancel context.CancelFunc
	rows   sqldriver.Rows // of the last query
	writes bool
	// fresh is the path of a file that this connection made, and removes if it stays empty.
	fresh string
}

// These set how long another program's lock is waited for.
const (
	waitForLocks   = "PRAGMA busy_timeout = 10000"
	waitForNoLocks = "PRAGMA busy_timeout = 0"
)

// Dial implements driver.Dialect.
func (Dialect) Dial(_ context.Context, e driver.Endpoint, options driver.Options) (driver.Conn, error) {
	path, err := filepath.Abs(e.Database) // so that no name is taken for :memory:
	if err != nil {
		return nil, err
	}
	c := &conn{writes: options.Writes}
	if _, err := os.Stat(path); options.Writes && errors.Is(err, fs.ErrNotExist) {
		c.fresh = path
	} else if err != nil {
		return nil, errors.Unwrap(err)
	}
	opener, err := newDriver(options.Zone)
	if err != nil {
		return nil, err
	}
	// A reader opens the file for writing too, so that it can undo what a killed writer left. A protected file opens for reading alone.
	opened, err := opener.Open((&url.URL{Scheme: "file", Path: path}).String())
	if err != nil {
		return nil, reword(err)
	}
	var ok bool
	c.handle, ok = opened.(handle)
	if !ok {
		return nil, errors.Join(errors.New("the SQLite driver cannot describe a query's columns"), opened.Close())
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	setUp := []string{waitForLocks, "PRAGMA query_only = ON", "BEGIN"}
	if options.Writes {
		setUp = []string{waitForLocks, "PRAGMA foreign_keys = ON"}
	}
	if err := driver.ExecAll(c, setUp...); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// driverWords matches what the driver puts around SQLite's own message: the name of its result code, and the number.
var driverWords = regexp.MustCompile(`(?s)^(?:[^:]+: )?(.*) \(\d+\)(?: \(SQLITE_BUSY\))?$`)

// reword returns an error of the driver's in SQLite's own words.
func reword(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	err = errors.New(driverWords.ReplaceAllString(failure.Error(), "$1"))
	const tooBig, constraint, mismatch = 18, 19, 20
	if code := failure.Code() & 0xff; code == tooBig || code == constraint || code == mismatch {
		return &driver.Refusal{Fault: err.Error(), Cause: err}
	}
	return err
}

func (c *conn) Exec(sql string) error {
	c.closeRows()
	_, err := c.handle.ExecContext(c.ctx, sql, nil)
	return reword(err)
}

func (c *conn) closeRows() {
	if c.rows != nil {
		_ = c.rows.Close() // it repeats the error that reading them has given
		c.rows = nil
	}
}

func (c *conn) Load(ctx context.Context, load driver.Load) (err error) {
	placeholders := "?" + strings.Repeat(", ?", len(load.Columns)-1)
	prepared, err := c.handle.Prepare("INSERT OR ABORT INTO " + load.Table + " (" + quoter.QuoteAll(load.Columns) + ") VALUES (" + placeholders + ")")
	if err != nil {
		return reword(err)
	}
	defer prepared.Close() //nolint:errcheck // it repeats the error of the last row
	// While the file has a reader, such as this run's own source, pages stay in memory. Each would otherwise wait for it first.
	if err := c.Exec(waitForNoLocks); err != nil {
		return err
	}
	insert, args := prepared.(sqldriver.StmtExecContext), make([]sqldriver.NamedValue, len(load.Columns))
	err = driver.InsertEach(ctx, load.Rows, func(b *engine.Batch) error {
		for row := range b.Rows {
			for i, column := range b.Columns {
				args[i] = sqldriver.NamedValue{Ordinal: i + 1, Value: valueOf(column.Bytes(row), column.Cells[row].Form())}
			}
			// Watching a context costs more than a row does, and InsertEach stops between batches.
			if _, err := insert.ExecContext(context.Background(), args); err != nil {
				return reword(err)
			}
		}
		return nil
	})
	return cmp.Or(err, c.Exec(waitForLocks))
}

// CheckDeferred implements driver.Dialect. PRAGMA foreign_key_check would also count the rows that had no parent before.
func (Dialect) CheckDeferred(c driver.Conn) error {
	broken, _, err := c.(*conn).handle.Status(sqlite.DBStatusDeferredFKs, false)
	if err == nil && broken > 0 {
		return errors.New("FOREIGN KEY constraint failed")
	}
	return err
}

func (c *conn) AsReader(work func(roughZone bool) error) error { return work(false) }

func (c *conn) Interrupt() { c.cancel() }

func (c *conn) Close() {
	c.closeRows()
	if c.writes {
		// After a full disk, SQLite leaves the undoing to the next reader. The file alone is whole only then.
		_, _ = c.handle.ExecContext(context.Background(), waitForNoLocks+"; PRAGMA schema_version", nil)
	}
	_ = c.handle.Close() // what was not committed is rolled back either way
	c.cancel()
	if info, err := os.Stat(c.fresh); err == nil && info.Size() == 0 {
		_ = os.Remove(c.fresh) // an empty file is an empty database, and no loss
	}
}

func (c *conn) Clock() *time.Location { return nil }
