package sqlite

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/ncruces/go-sqlite3/ext/rtree"

	"decant/engine/diag"
	"decant/sources/database/driver"
)

// conn uses SQLite's own interface. A database/sql driver would turn the text
// of a DATETIME column into a time, and so lose its spelling.
type conn struct {
	db        *sqlite3.Conn
	interrupt context.CancelFunc
	// extend adds FTS5 and R*Tree. That reads the file, so it waits for the first statement, whose error it may become.
	extend func() error
	writes bool
	// created is the path of a file that this connection made, and removes if it stays empty.
	created string
}

// busyTimeout is how long another program's lock is waited for.
const busyTimeout = 10 * time.Second

// Dial implements driver.Dialect.
func (Dialect) Dial(_ context.Context, e driver.Endpoint, options driver.Options) (driver.Conn, error) {
	path, err := filepath.Abs(e.Database) // so that no name is taken for :memory:
	if err != nil {
		return nil, err
	}
	c := &conn{writes: options.Writes}
	if _, err := os.Stat(path); options.Writes && errors.Is(err, fs.ErrNotExist) {
		c.created = path
		create(path)
	} else if err != nil {
		return nil, errors.Unwrap(err)
	}
	c.db, err = open(path)
	if err != nil {
		return nil, translate(err)
	}
	if err := c.setUp(); err != nil {
		c.Close()
		return nil, translate(err)
	}
	return c, nil
}

func (c *conn) setUp() error {
	ctx, cancel := context.WithCancel(context.Background())
	c.interrupt = cancel
	c.db.SetInterrupt(ctx)
	// The library turns these off, but the views and triggers in users' files rely on SQLite's usual settings.
	for _, setting := range []sqlite3.DBConfig{sqlite3.DBCONFIG_DQS_DML, sqlite3.DBCONFIG_DQS_DDL, sqlite3.DBCONFIG_TRUSTED_SCHEMA} {
		if _, err := c.db.Config(setting, true); err != nil {
			return err
		}
	}
	if err := c.db.BusyTimeout(busyTimeout); err != nil {
		return err
	}
	c.extend = sync.OnceValue(func() error {
		if err := fts5.Register(c.db); err != nil {
			return err
		}
		return rtree.Register(c.db)
	})
	if c.writes {
		return c.db.Exec("PRAGMA foreign_keys = ON")
	}
	return c.db.Exec("PRAGMA query_only = ON; BEGIN")
}

// translate returns an error of the library in SQLite's own words. The library adds its name, the result code and the system's error.
func translate(err error) error {
	if err == nil {
		return nil
	}
	message := err.Error()
	if failure, ok := errors.AsType[*sqlite3.Error](err); ok {
		if system := failure.Unwrap(); system != nil {
			message = strings.TrimSuffix(message, ": "+system.Error())
		}
		if code := failure.Code(); code == sqlite3.ERROR || code == sqlite3.CONSTRAINT {
			message = strings.TrimPrefix(message, code.Error()+": ")
		}
	}
	return driver.ServerError{Message: strings.TrimPrefix(message, "sqlite3: "), Cause: err}
}

func (c *conn) Exec(sql string) error {
	if err := c.extend(); err != nil {
		return translate(err)
	}
	return translate(c.db.Exec(sql))
}

// prepare compiles one statement, which lasts as long as the connection. It returns nil if sql has only comments.
func (c *conn) prepare(sql string) (*sqlite3.Stmt, error) {
	if err := c.extend(); err != nil {
		return nil, translate(err)
	}
	statement, rest, err := c.db.Prepare(sql)
	if err != nil || rest == "" {
		return statement, translate(err)
	}
	second, _, err := c.db.Prepare(rest)
	if second != nil {
		return nil, diag.Usagef("the query holds more than one statement")
	}
	return statement, translate(err)
}

func (c *conn) Interrupt() { c.interrupt() }

// Close ignores errors, since what has not been committed is undone either way.
func (c *conn) Close() {
	c.interrupt()
	c.db.SetInterrupt(context.Background())
	for _, statement := range slices.Collect(c.db.Stmts()) {
		_ = statement.Close()
	}
	if c.writes {
		// After a full disk, SQLite leaves the undoing to the next reader. Until then the file is not whole without its journal.
		_ = c.db.BusyTimeout(0)
		_ = c.db.Exec("PRAGMA schema_version")
	}
	_ = c.db.Close()
	if info, err := os.Stat(c.created); err == nil && info.Size() == 0 {
		_ = os.Remove(c.created) // an empty file is an empty database, and no loss
	}
}
