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
// Its zone is Asia/Shanghai. The URL is that of an account named like the database, which is no superuser
// and shares the tables that the test makes. Accounts that a test adds need a password.
func PostgreSQL(t testing.TB) Database {
	t.Helper()
	s, err := postgres()
	need(t, err)
	name := newName()
	first := Database{DB: open(t, "pgx", postgresURL(s, "postgres", "postgres"))}
	first.Run(t, fmt.Sprintf("CREATE ROLE %[1]sowner SUPERUSER; CREATE USER %[1]s IN ROLE %[1]sowner", name))
	first.Run(t, fmt.Sprintf("CREATE DATABASE %[1]s OWNER %[1]sowner", name))
	return Database{
		URL: postgresURL(s, name, name), Address: s.address(), Socket: s.folder, Name: name,
		DB: open(t, "pgx", postgresURL(s, "postgres", name)+"?role="+name+"owner"),
	}
}

func postgresURL(s server, user, name string) string {
	return "postgresql://" + user + "@" + s.address() + "/" + name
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
	const access = "local all all trust\nhost all postgres all trust\nhost sameuser all all trust\nhost all all all scram-sha-256\n"
	if err := os.WriteFile(rules, []byte(access), 0o644); err != nil {
		return s, err
	}
	install := exec.Command(filepath.Join(programs, "initdb"), "-D", data, "-U", "postgres", "-E", "UTF8", "--locale=C", "--no-sync")
	serve := exec.Command(filepath.Join(programs, "postgres"),
		"-D", data, "-k", s.folder, "-h", "127.0.0.1", "-p", s.port, "-F", "-c", "hba_file="+rules, "-c", "timezone=Asia/Shanghai")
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
	return s, start(install, serve, syscall.SIGQUIT, "pgx", postgresURL(s, "postgres", "postgres"))
})
