package dbtest

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"sync"
	"testing"

	_ "github.com/go-sql-driver/mysql" // the driver for setting tables up
)

// MySQL returns a new database on a server that the tests of this process share. DECANT_TEST_MYSQLD names its program.
func MySQL(t testing.TB) Database {
	t.Helper()
	return onMySQL(t, mySQL)
}

var mySQL = sync.OnceValues(startMySQL)

// onMySQL returns a new database on MySQL or MariaDB. Its URL is an ordinary account's, which has all rights on it and no others.
func onMySQL(t testing.TB, started func() (server, error)) Database {
	t.Helper()
	s, err := started()
	need(t, err)
	name := newName()
	Database{DB: open(t, "mysql", administrator(s, ""))}.Run(t, fmt.Sprintf(
		"CREATE DATABASE %[1]s CHARACTER SET utf8mb4; CREATE USER %[1]s@localhost; GRANT ALL ON %[1]s.* TO %[1]s@localhost", name))
	return Database{
		URL: "mysql://" + name + "@" + s.address() + "/" + name, Address: s.address(), Socket: filepath.Join(s.folder, "socket"), Name: name,
		DB: open(t, "mysql", administrator(s, name)),
	}
}

func administrator(s server, database string) string {
	return "root@tcp(" + s.address() + ")/" + database + "?multiStatements=true"
}

func startMySQL() (s server, err error) {
	program := os.Getenv("DECANT_TEST_MYSQLD")
	if program == "" {
		return s, fmt.Errorf("MySQL, whose server DECANT_TEST_MYSQLD names, is %w", errNotInstalled)
	}
	me, err := user.Current()
	if err != nil {
		return s, err
	}
	s, err = newServer()
	if err != nil {
		return s, err
	}
	common := []string{"--no-defaults", "--user=" + me.Username, "--datadir=" + filepath.Join(s.folder, "data"), "--tmpdir=" + s.folder}
	install := exec.Command(program, append(common, "--initialize-insecure")...)
	serve := exec.Command(program, append(common, "--socket="+filepath.Join(s.folder, "socket"), "--port="+s.port,
		"--bind-address=127.0.0.1", "--mysqlx=0", "--default-time-zone=+08:00")...)
	return s, start(install, serve, os.Kill, "mysql", administrator(s, ""))
}
