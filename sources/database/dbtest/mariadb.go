package dbtest

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"sync"
	"testing"
)

// MariaDB returns a new database on a server that the tests of this process share. Its zone is +08:00.
func MariaDB(t testing.TB) Database {
	t.Helper()
	return onMySQL(t, mariaDB)
}

// StrictMariaDB is MariaDB on a server that forbids LOAD DATA LOCAL and offers TLS. Its certificate is for 127.0.0.1.
// Its zone is its system's, Europe/Berlin.
func StrictMariaDB(t testing.TB) (db Database, certificate string) {
	t.Helper()
	db = onMySQL(t, strictMariaDB)
	return db, filepath.Join(filepath.Dir(db.Socket), certificateFile)
}

var (
	mariaDB       = sync.OnceValues(func() (server, error) { return startMariaDB(false) })
	strictMariaDB = sync.OnceValues(func() (server, error) { return startMariaDB(true) })
)

func startMariaDB(strict bool) (s server, err error) {
	program, err := exec.LookPath("mariadbd")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/mariadbd")
	}
	if err != nil {
		return s, fmt.Errorf("the package mariadb-server is %w", errNotInstalled)
	}
	me, err := user.Current()
	if err != nil {
		return s, err
	}
	s, err = newServer()
	if err != nil {
		return s, err
	}
	common := []string{
		"--no-defaults", "--user=" + me.Username, "--datadir=" + filepath.Join(s.folder, "data"),
		"--tmpdir=" + s.folder, "--innodb-log-file-size=16M",
	}
	install := exec.Command("mariadb-install-db", append(common, "--auth-root-authentication-method=normal", "--skip-test-db")...)
	serve := exec.Command(program, append(common,
		"--socket="+filepath.Join(s.folder, "socket"), "--port="+s.port, "--bind-address=127.0.0.1", "--max-allowed-packet=64M")...)
	if strict {
		pem := filepath.Join(s.folder, certificateFile)
		if err := writeCertificate(pem); err != nil {
			return s, err
		}
		serve.Args = append(serve.Args, "--local-infile=0", "--ssl-cert="+pem, "--ssl-key="+pem)
		serve.Env = append(os.Environ(), "TZ=Europe/Berlin")
	} else {
		serve.Args = append(serve.Args, "--default-time-zone=+08:00")
	}
	return s, start(install, serve, os.Kill, "mysql", administrator(s, ""))
}
