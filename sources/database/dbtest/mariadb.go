// Package dbtest starts private database servers for tests.
package dbtest

import (
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql" // the driver for setting tables up
)

// Database is an empty database of one test's own.
type Database struct {
	// URL reaches it as a user who needs no password.
	URL string
	*sql.DB
}

// Run runs statements, and fails the test if they fail.
func (d Database) Run(t testing.TB, statements string) {
	t.Helper()
	if _, err := d.Exec(statements); err != nil {
		t.Fatal(err)
	}
}

var (
	stops     []func()
	databases atomic.Int64
)

// Stop ends the servers that were started. TestMain calls it.
func Stop() {
	for _, stop := range stops {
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

// MariaDB returns a new database on a server that the tests of this process share.
func MariaDB(t testing.TB) Database {
	t.Helper()
	address, err := mariaDB()
	need(t, err)
	name := fmt.Sprint("test", databases.Add(1))
	open := func(name string) Database {
		db, err := sql.Open("mysql", "root@tcp("+address+")/"+name+"?multiStatements=true")
		need(t, err)
		t.Cleanup(func() { _ = db.Close() })
		return Database{URL: "mysql://root@" + address + "/" + name, DB: db}
	}
	open("").Run(t, "CREATE DATABASE "+name+" CHARACTER SET utf8mb4")
	return open(name)
}

var mariaDB = sync.OnceValues(func() (address string, err error) {
	server, err := exec.LookPath("mariadbd")
	if err != nil {
		if server, err = exec.LookPath("/usr/sbin/mariadbd"); err != nil {
			return "", fmt.Errorf("the package mariadb-server is %w", errNotInstalled)
		}
	}
	folder, err := os.MkdirTemp("", "mariadb-test")
	if err != nil {
		return "", err
	}
	defer func() { stops = append(stops, func() { _ = os.RemoveAll(folder) }) }()
	me, err := user.Current()
	if err != nil {
		return "", err
	}
	common := []string{"--no-defaults", "--user=" + me.Username, "--datadir=" + filepath.Join(folder, "data"), "--innodb-log-file-size=16M"}
	if out, err := exec.Command("mariadb-install-db", append(common, "--auth-root-authentication-method=normal", "--skip-test-db")...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("mariadb-install-db: %w: %s", err, out)
	}
	port, err := freePort()
	if err != nil {
		return "", err
	}
	command := exec.Command(server, append(common, "--socket="+filepath.Join(folder, "socket"), "--port="+port, "--bind-address=127.0.0.1")...)
	if err := command.Start(); err != nil {
		return "", err
	}
	stops = append(stops, func() { _, _ = command.Process.Kill(), command.Wait() })
	return "127.0.0.1:" + port, awaitPort(port)
})

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port, listener.Close()
}

func awaitPort(port string) (err error) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		var conn net.Conn
		if conn, err = net.Dial("tcp", "127.0.0.1:"+port); err == nil {
			return conn.Close()
		}
	}
	return fmt.Errorf("the server did not start: %w", err)
}
