package database_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"decant/sessions/planner"
	"decant/sessions/recipe"
	replaying "decant/sessions/replay"
	"decant/sources/database/dbtest"
)

// ordersAndLines reads lines from in.csv, and has their orders as a table. ${db} is the database.
func ordersAndLines(t *testing.T, url, input string, outputs ...string) (*planner.Planner, *recipe.Recipe) {
	t.Helper()
	folder := t.TempDir()
	text := "version: 1\nparams: {db: '" + url + "'}\ntables: {orders: {from: main, steps: [{select: {columns: [id]}}, {distinct: {}}]}}\n" +
		"source: {file: in.csv, delimiter: ',', header: 1}\noutput:\n"
	for _, output := range outputs {
		if strings.HasPrefix(output, "table") {
			output = "database: '${db}', " + output
		}
		text += "  - {" + output + "}\n"
	}
	succeeds(t, os.WriteFile(filepath.Join(folder, "r.yaml"), []byte(text), 0o600))
	succeeds(t, os.WriteFile(filepath.Join(folder, "in.csv"), []byte("id,sku\n"+input), 0o600))
	r, err := recipe.Load(filepath.Join(folder, "r.yaml"))
	succeeds(t, err)
	p := planner.New(t.Context(), planner.Options{})
	t.Cleanup(p.Close)
	return p, r
}

func writeAll(t *testing.T, url, input string, outputs ...string) error {
	t.Helper()
	p, r := ordersAndLines(t, url, input, outputs...)
	return replaying.Run(t.Context(), p, r, replaying.Options{}, &replaying.Report{})
}

func makeOrders(t *testing.T, db dbtest.Database, keyOptions string) {
	t.Helper()
	db.Run(t, "CREATE TABLE orders (id int PRIMARY KEY, CHECK (id < 90))")
	db.Run(t, "CREATE TABLE parts (id int NOT NULL, sku varchar(9) PRIMARY KEY, CHECK (sku <> 'bad'), FOREIGN KEY (id) REFERENCES orders (id) "+keyOptions+")")
}

func holds(t *testing.T, db dbtest.Database, orders, parts string) {
	t.Helper()
	same(t, strings.ReplaceAll(db.Text(t, "SELECT id FROM orders ORDER BY 1"), "\n", " "), orders)
	same(t, strings.ReplaceAll(db.Text(t, "SELECT id, sku FROM parts ORDER BY 2"), "\n", " "), parts)
}

func TestParentAndChildCommitTogetherInEveryMode(t *testing.T) {
	on(t, all, func(t *testing.T, _ string, db dbtest.Database) {
		makeOrders(t, db, "")
		both := func(mode, input string) error { // the child is listed first
			return writeAll(t, db.URL, input, "table: parts, mode: "+mode, "table: orders, from: orders, mode: "+mode)
		}
		succeeds(t, both("append", "1,a\n1,b\n"))
		for _, mode := range []string{"append", "replace", "upsert", "sync"} {
			err := both(mode, "2,c\n2,bad\n")
			fails(t, err, "in.csv:3")
			fails(t, err, "cannot write parts")
			holds(t, db, "1", "1|a 1|b")
		}
		succeeds(t, both("upsert", "2,b\n3,c\n"))
		holds(t, db, "1 2 3", "1|a 2|b 3|c")
		succeeds(t, both("sync", "3,c\n4,d\n"))
		holds(t, db, "3 4", "3|c 4|d")
		succeeds(t, both("replace", "5,e\n5,f\n6,g\n"))
		fails(t, both("delete", "5,e\n"), "cannot write orders")
		holds(t, db, "5 6", "5|e 5|f 6|g")
		succeeds(t, both("replace, where: id = 6", "6,h\n"))
		succeeds(t, both("delete", "5,e\n5,f\n"))
		holds(t, db, "6", "6|h")
	})
}

func TestCascadeToATableThatIsReplacedToo(t *testing.T) {
	on(t, all, func(t *testing.T, _ string, db dbtest.Database) {
		makeOrders(t, db, "ON DELETE CASCADE")
		for _, input := range []string{"1,a\n", "2,b\n"} {
			succeeds(t, writeAll(t, db.URL, input, "table: orders, from: orders, mode: replace", "table: parts, mode: replace"))
		}
		fails(t, writeAll(t, db.URL, "3,c\n", "table: orders, from: orders, mode: replace", "table: parts, mode: append"), "would change those of parts")
		holds(t, db, "2", "2|b")
	})
}

func TestNewTablesComeWithTheOthers(t *testing.T) {
	on(t, all, func(t *testing.T, kind string, db dbtest.Database) {
		makeOrders(t, db, "")
		outputs := []string{"table: orders, from: orders, mode: upsert", "table: one, keys: [sku]", "table: parts, mode: append", "table: two, keys: [sku]"}
		fails(t, writeAll(t, db.URL, "1,a\n1,bad\n", outputs...), "in.csv:3")
		fails(t, writeAll(t, db.URL, "1,a\n", outputs[0], "table: "+strings.Repeat("long", 20)+", keys: [sku]", "table: parts"), "cannot write")
		tables := "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema IN ('public', '" + db.Name + "')"
		if kind == "sqlite" {
			tables = "SELECT COUNT(*) FROM sqlite_schema WHERE type = 'table'"
		} else {
			fails(t, writeAll(t, db.URL, "1,a\n", outputs[0], "table: "+strings.Repeat("long", 20)+", keys: [sku]"), "cannot write long")
		}
		same(t, db.Text(t, tables), "2")
		holds(t, db, "", "")
		succeeds(t, writeAll(t, db.URL, "1,a\n", outputs...))
		same(t, db.Text(t, tables), "4")
		holds(t, db, "1", "1|a")
		same(t, db.Text(t, "SELECT * FROM one, two"), "1|a|1|a")
	})
}

func TestSeveralTablesRejectRows(t *testing.T) {
	on(t, all, func(t *testing.T, _ string, db dbtest.Database) {
		makeOrders(t, db, "")
		run := func(mode string, most int64) (*replaying.Report, error) {
			p, r := ordersAndLines(t, db.URL, "1,a\n99,b\n1,bad\n2,c\n2,d\n",
				"table: orders, from: orders, on_bad_row: reject, mode: "+mode, "table: parts, on_bad_row: reject, mode: "+mode)
			var report replaying.Report
			return &report, replaying.Run(t.Context(), p, r, replaying.Options{MaxRejects: &most}, &report)
		}
		_, err := run("append", 2)
		fails(t, err, "rejected 3 rows")
		holds(t, db, "", "")
		for _, mode := range []string{"upsert", "replace"} {
			report, err := run(mode, 3)
			succeeds(t, err)
			if report.Outputs[0].Rows != 2 || report.Outputs[1].Rows != 3 {
				t.Errorf("%s wrote %v", mode, report.Outputs)
			}
			holds(t, db, "1 2", "1|a 2|c 2|d")
		}
	})
}

func TestDeferredConstraintFailsBeforeAnyCommit(t *testing.T) {
	on(t, map[string]opener{"postgresql": dbtest.PostgreSQL, "sqlite": dbtest.SQLite}, func(t *testing.T, _ string, db dbtest.Database) {
		makeOrders(t, db, "DEFERRABLE INITIALLY DEFERRED")
		other := dbtest.SQLite(t)
		outputs := []string{"database: '" + other.URL + "', table: copy", "table: parts, mode: append"}
		fails(t, writeAll(t, db.URL, "1,a\n", outputs...), "foreign key")
		same(t, other.Text(t, "SELECT COUNT(*) FROM sqlite_schema"), "0")
		succeeds(t, writeAll(t, db.URL, "1,a\n", append(outputs, "table: orders, from: orders, mode: append")...))
		same(t, other.Text(t, "SELECT * FROM copy"), "1|a")
	})
}

func TestFailedCommitNamesThoseBefore(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip(err)
	}
	db := dbtest.SQLite(t)
	err := writeAll(t, db.URL, "1,a\n", "file: /dev/full, format: csv", "table: one", "table: two")
	fails(t, err, "committed before that: one in "+db.URL+", two in "+db.URL)
}

func TestWhatCannotShareATransactionIsRefused(t *testing.T) {
	db := dbtest.MariaDB(t)
	makeOrders(t, db, "")
	db.Run(t, "CREATE TABLE plain (id int, sku text) ENGINE=MyISAM")
	const orders = "table: orders, from: orders, mode: append"
	fails(t, writeAll(t, db.URL, "1,a\n", orders, "table: plain, mode: append"), "cannot write plain: its engine has no transactions")
	mark := "?"
	if strings.Contains(db.URL, mark) {
		mark = "&"
	}
	fails(t, writeAll(t, db.URL, "1,a\n", "database: '"+db.URL+mark+"application_name=other', table: copy", orders), "cannot share a transaction")
	holds(t, db, "", "")
	same(t, db.Text(t, "SHOW TABLES"), "orders\nparts\nplain")
}

func TestCheckAsksTheTable(t *testing.T) {
	on(t, all, func(t *testing.T, kind string, db dbtest.Database) {
		makeOrders(t, db, "")
		serial := map[string]string{"postgresql": "int GENERATED ALWAYS AS IDENTITY", "sqlite": "INTEGER NOT NULL"}[kind]
		if serial == "" {
			serial = "int AUTO_INCREMENT"
		}
		db.Run(t, "CREATE TABLE easy (n "+serial+" PRIMARY KEY, id int, sku text, state int NOT NULL DEFAULT 0, twice int GENERATED ALWAYS AS (id * 2) STORED)")
		db.Run(t, "CREATE TABLE needy (id int PRIMARY KEY, sku text, price int NOT NULL)")
		for output, want := range map[string]string{
			"table: orders":                           "exists already",
			"table: orders, mode: append":             `no column "sku"`,
			"table: needy, mode: append":              "lack price",
			"table: parts, mode: upsert, keys: [id]":  "needs keys",
			"table: absent, mode: upsert":             "needs keys",
			"table: absent, mode: delete, keys: [id]": "doesn't exist",
			"table: absent":                           "",
			"table: easy, mode: replace":              "",
			"table: orders, mode: delete":             "",
			"table: needy, mode: upsert":              "",
		} {
			p, r := ordersAndLines(t, db.URL, "1,a\n", output)
			columns, err := replaying.Check(t.Context(), p, r)
			dry := replaying.Run(t.Context(), p, r, replaying.Options{DryRun: true}, &replaying.Report{})
			if want != "" {
				fails(t, err, want)
				fails(t, dry, want)
				continue
			}
			succeeds(t, err)
			succeeds(t, dry)
			if warned := len(columns[0].Notes) > 0; warned != strings.Contains(output, "needy") {
				t.Errorf("%s: the notes are %v", output, columns[0].Notes)
			}
		}
		same(t, db.Text(t, "SELECT COUNT(*) FROM easy"), "0")
		fails(t, writeAll(t, db.URL, "1,a\n", "table: needy, mode: append"), "price")
		succeeds(t, writeAll(t, db.URL, "1,a\n", "table: absent"))
	})
}

func TestCheckMakesNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new.db")
	p, r := ordersAndLines(t, path, "1,a\n", "table: one")
	_, err := replaying.Check(t.Context(), p, r)
	succeeds(t, err)
	if _, err := os.Stat(path); err == nil {
		t.Error("the check made the file")
	}
}
