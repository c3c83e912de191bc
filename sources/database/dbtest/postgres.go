package dbtest

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver for setting tables up
)

// PostgreSQL returns a new database on a server that the tests of this process share.
// Every user but postgres needs a password.
func PostgreSQL(t testing.TB) Database {
	t.Helper()
	s, err := postgres()
	need(t, err)
	name := newName()
	Database{DB: open(t, "pgx", postgresURL(s, "postgres"))}.Run(t, "CREATE DATABASE "+name)
	return Database{URL: postgresURL(s, name), Address: s.address(), Socket: s.folder, Name: name, DB: open(t, "pgx", postgresURL(s, name))}
}

func postgresURL(s server, name string) string {
	return "postgresql://postgres@" + s.address() + "/" + name
}

var postgres = sync.OnceValues(func() (s server, err error) {
	installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin") // the pattern is well formed
	if len(installed) == 0 {
		return s, fmt.Errorf("the package postgresql is %w", errNotInstalled)
	}
	s, err = newServer()
	if err != nil {
		return s, err
	}
	programs := installed[len(installed)-1]
	data, rules := filepath.Join(s.folder, "data"), filepath.Join(s.folder, "hba.conf")
	const access = "local all all trust\nhost all postgres all trust\nhost all all all scram-sha-256\n"
	if err := os.WriteFile(rules, []byte(access), 0o644); err != nil {
		return s, err
	}
	install := exec.Command(filepath.Join(programs, "initdb"), "-D", data, "-U", "postgres", "-E", "UTF8", "--locale=C", "--no-sync")
	serve := exec.Command(filepath.Join(programs, "postgres"),
		"-D", data, "-k", s.folder, "-h", "127.0.0.1", "-p", s.port, "-F", "-c", "hba_file="+rules)
	install.Dir, serve.Dir = s.folder, s.folder
	if os.Geteuid() == 0 { // it refuses to run as root
		owner, err := user.Lookup("postgres")
		if err != nil {
			return s, err
		}
		uid, _ := strconv.Atoi(owner.Uid)
		gid, _ := strconv.Atoi(owner.Gid)
		if err := os.Chown(s.folder, uid, gid); err != nil {
			return s, err
		}
		install.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
		serve.SysProcAttr = install.SysProcAttr
	}
	return s, start(install, serve, syscall.SIGQUIT, "pgx", postgresURL(s, "postgres"))
})
