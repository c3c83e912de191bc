package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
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
			for _, signal := range endingSignals {
				run := startReplacing(t, db.URL, "SELECT "+endless, db.URL)
				db.Await(t, c.loading, "1")
				endBy(t, run, signal)
				db.Await(t, c.loading, "0")
				if got := db.Text(t, "SELECT * FROM t"); got != "-7" {
					t.Errorf("after %s the table holds %.40q", signal, got)
				}
			}
		})
	}
}

var endingSignals = []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL}

// startReplacing starts a run that replaces the table t with the rows of a query.
func startReplacing(t *testing.T, from, query, to string) *exec.Cmd {
	t.Helper()
	run := exec.Command(binary, "run", "r.yaml")
	run.Dir = folderWith(t, "r.yaml", fmt.Sprintf("version: 1\nsource: {database: %q, query: %q}\noutput: {database: %q, table: t, mode: replace}\n", from, query, to))
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = run.Process.Kill(), run.Wait() })
	return run
}

func endBy(t *testing.T, run *exec.Cmd, signal syscall.Signal) {
	t.Helper()
	_, _ = run.Process.Signal(signal), run.Wait()
	if status := run.ProcessState.ExitCode(); status != 130 && signal != syscall.SIGKILL {
		t.Errorf("%s gave exit status %d", signal, status)
	}
}

func TestSQLiteFileIsReadableAfterAKilledWrite(t *testing.T) {
	t.Parallel()
	source := dbtest.MariaDB(t)
	for _, signal := range endingSignals {
		db := dbtest.SQLite(t)
		db.Run(t, "CREATE TABLE t (id int); INSERT INTO t VALUES (-7)")
		run := startReplacing(t, source.URL, "SELECT seq id FROM seq_1_to_1000000000", db.URL)
		dbtest.Await(t, func() error {
			if info, err := os.Stat(db.URL); err != nil || info.Size() < 1<<20 {
				return errors.New("no rows have reached the file")
			}
			return nil
		})
		endBy(t, run, signal)
		if got := replay(t, run.Dir, nil, db.URL, "--table", "t"); got != "id\n-7\n" {
			t.Errorf("after %s the table holds %.40q", signal, got)
		} else if entries, _ := os.ReadDir(filepath.Dir(db.URL)); len(entries) != 1 {
			t.Errorf("after %s the folder holds %v", signal, entries)
		}
	}
}

func TestAFullOrReadOnlyDiskLeavesTheOldTable(t *testing.T) {
	t.Parallel()
	const replacing = "version: 1\nsource: {file: '-'}\noutput: {database: disk/shop.db, table: t, mode: replace}\n"
	for fault, cause := range map[string]string{"true": "disk is full", "fill": "disk is full", "freeze": "readonly database"} {
		folder := folderWith(t, "old.csv", "a,b\nold,1\n", "new.csv", rowsOf("x"), "r.yaml", replacing)
		out, err := onSmallDisk(t, folder, `decant run r.yaml <old.csv; `+fault+`
			decant run r.yaml <new.csv; echo "exit $?"; ls -A disk | grep shop; decant run disk/shop.db --table t`).CombinedOutput()
		if want := cause + "\nexit 1\nshop.db\na,b\nold,1\n"; err != nil || !strings.HasSuffix(string(out), want) || !strings.Contains(string(out), "disk/shop.db") {
			t.Errorf("got %.300q, %v; want it to name the file and end in %q", out, err, want)
		}
	}
}

func TestRunAsksForThePasswordOnATerminal(t *testing.T) {
	t.Parallel()
	db := dbtest.PostgreSQL(t)
	db.Run(t, "DROP USER IF EXISTS asked; CREATE USER asked PASSWORD 'marker-19'")
	command := exec.Command(binary, "run", strings.Replace(db.URL, db.Name+"@", "asked@", 1), "--query", "SELECT 6 * 7 answer")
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
