package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"

	"decant/sources/database/dbtest"
)

func init() {
	// mariadb FILE makes a database, runs the statements in FILE on it, and sets $DB to its URL. So does postgresql FILE.
	for name, open := range map[string]func(testing.TB) dbtest.Database{"mariadb": dbtest.MariaDB, "postgresql": dbtest.PostgreSQL} {
		scriptCommands[name] = func(ts *testscript.TestScript, _ bool, args []string) {
			db := open(testOf(ts))
			db.Run(testOf(ts), ts.ReadFile(args[0]))
			ts.Setenv("DB", db.URL)
			ts.Setenv("DB_ADDRESS", db.Address+"/"+db.Name)
		}
	}
}

func TestKilledWriteLeavesTheTableAsItWas(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		open    func(testing.TB) dbtest.Database
		loading string
	}{
		"mariadb":    {dbtest.MariaDB, "SELECT count(*) FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'LOAD DATA%'"},
		"postgresql": {dbtest.PostgreSQL, "SELECT count(*) FROM pg_stat_progress_copy WHERE datname = current_database() AND tuples_processed > 0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := c.open(t)
			db.Run(t, "CREATE TABLE t (id bigint); INSERT INTO t VALUES (-7)")
			endless := map[string]string{"mariadb": "seq id FROM seq_1_to_1000000000", "postgresql": "generate_series(1, 1000000000) id"}[name]
			command := exec.Command(binary, "run", "r.yaml")
			command.Dir = folderWith(t, "r.yaml", fmt.Sprintf(
				"version: 1\nsource: {database: %q, query: 'SELECT %s'}\noutput: {database: %[1]q, table: t, mode: replace}\n", db.URL, endless))
			if err := command.Start(); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() })
			db.Await(t, c.loading, "1")
			if err := command.Process.Kill(); err != nil {
				t.Fatal(err)
			}
			db.Await(t, c.loading, "0")
			if got := db.Text(t, "SELECT * FROM t"); got != "-7" {
				t.Errorf("the table holds %.40q", got)
			}
		})
	}
}

func TestSQLiteFileIsReadableAfterAKilledWrite(t *testing.T) {
	t.Parallel()
	db := dbtest.SQLite(t)
	db.Run(t, "CREATE TABLE t (id int); INSERT INTO t VALUES (-7)")
	source := dbtest.MariaDB(t)
	command := exec.Command(binary, "run", "r.yaml")
	command.Dir = folderWith(t, "r.yaml", fmt.Sprintf(
		"version: 1\nsource: {database: %q, query: SELECT seq id FROM seq_1_to_1000000000}\noutput: {database: %q, table: t, mode: replace}\n", source.URL, db.URL))
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	kill := func() { _, _ = command.Process.Kill(), command.Wait() }
	t.Cleanup(kill)
	dbtest.Await(t, func() error {
		if info, err := os.Stat(db.URL); err != nil || info.Size() < 1<<20 {
			return errors.New("no rows have reached the file")
		}
		return nil
	})
	kill()
	if got := replay(t, command.Dir, nil, db.URL, "--table", "t"); got != "id\n-7\n" {
		t.Errorf("the table holds %.40q", got)
	}
}

func TestRunAsksForThePasswordOnATerminal(t *testing.T) {
	t.Parallel()
	db := dbtest.PostgreSQL(t)
	db.Run(t, "CREATE USER asked PASSWORD 'marker-19'")
	command := exec.Command(binary, "run", strings.Replace(db.URL, "postgres@", "asked@", 1), "--query", "SELECT 6 * 7 answer")
	command.Env = environment(t.TempDir())
	terminal, err := pty.Start(command)
	if err != nil {
		t.Fatal(err)
	}
	screen := bufio.NewReader(terminal)
	if first, _ := screen.ReadString(' '); first != "Password " {
		t.Fatalf("it began with %q", first)
	} else if _, err := terminal.WriteString("marker-19\n"); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(screen) // it ends in an error when the program does
	if err := command.Wait(); err != nil || !strings.Contains(string(rest), "42") {
		t.Errorf("got %q and %v", rest, err)
	}
}
