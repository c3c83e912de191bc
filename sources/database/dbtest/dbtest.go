// Package dbtest starts private database servers for tests.
package dbtest

import (
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	_ "modernc.org/sqlite" // another build of SQLite than the one under test
)

// Database is an empty database of one test's own.
type Database struct {
	// URL reaches it as a user who needs no password.
	URL string
	// Address and Socket are where its server listens, and Name is its name there.
	Address, Socket, Name string
	*sql.DB
}

// Run runs statements, and fails the test if they fail.
func (d Database) Run(t testing.TB, statements string) {
	t.Helper()
	if _, err := d.Exec(statements); err != nil {
		t.Fatal(err)
	}
}

// Text returns a query's rows, one on a line, with | between cells and NULL for null.
func (d Database) Text(t testing.TB, query string) string {
	t.Helper()
	rows, err := d.Query(query)
	need(t, err)
	names, err := rows.Columns()
	need(t, err)
	var lines []string
	for rows.Next() {
		values := make([]any, len(names))
		texts := make([]string, len(names))
		for i := range values {
			values[i] = new(sql.NullString)
		}
		need(t, rows.Scan(values...))
		for i, value := range values {
			texts[i] = "NULL"
			if value.(*sql.NullString).Valid {
				texts[i] = value.(*sql.NullString).String
			}
		}
		lines = append(lines, strings.Join(texts, "|"))
	}
	need(t, rows.Err())
	return strings.Join(lines, "\n")
}

// Await waits until a query gives some Text.
func (d Database) Await(t testing.TB, query, want string) {
	t.Helper()
	Await(t, func() error {
		if got := d.Text(t, query); got != want {
			return fmt.Errorf("%s gives %q, want %q", query, got, want)
		}
		return nil
	})
}

// Await waits until try succeeds.
func Await(t testing.TB, try func() error) {
	t.Helper()
	need(t, await(try))
}

// SQLite returns a new database file.
func SQLite(t testing.TB) Database {
	path := filepath.Join(t.TempDir(), "test.db")
	return Database{URL: path, DB: open(t, "sqlite", path+"?_pragma=busy_timeout(10000)")}
}

func open(t testing.TB, driver, source string) *sql.DB {
	db, err := sql.Open(driver, source)
	need(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

var (
	stopping  sync.Mutex
	stops     []func()
	databases atomic.Int64
)

func newName() string { return fmt.Sprint("test", databases.Add(1)) }

func atStop(stop func()) {
	stopping.Lock()
	defer stopping.Unlock()
	stops = append(stops, stop)
}

// Stop ends the servers that were started. TestMain calls it.
func Stop() {
	for _, stop := range slices.Backward(stops) {
		stop()
	}
}

var errNotInstalled = errors.New("not installed")

// need skips a test whose server is not installed, except in CI, where that is a failure.
func need(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, errNotInstalled) && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
}

// server is where a server keeps its files and listens.
type server struct{ folder, port string }

func newServer() (s server, err error) {
	s.folder, err = os.MkdirTemp("", "database-test")
	if err != nil {
		return s, err
	}
	atStop(func() { _ = os.RemoveAll(s.folder) })
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return s, err
	}
	_, s.port, _ = net.SplitHostPort(listener.Addr().String())
	return s, listener.Close()
}

func (s server) address() string { return "127.0.0.1:" + s.port }

// start runs a server's two commands, and waits until a driver can connect.
func start(install, serve *exec.Cmd, stop os.Signal, driver, source string) error {
	if out, err := install.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", install.Path, err, out)
	}
	if err := serve.Start(); err != nil {
		return err
	}
	atStop(func() {
		_ = serve.Process.Signal(stop)
		_ = serve.Wait()
	})
	db, err := sql.Open(driver, source)
	if err != nil {
		return err
	}
	return errors.Join(await(db.Ping), db.Close())
}

func await(try func() error) (err error) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		err = try()
		if err == nil {
			break
		}
	}
	return err
}
