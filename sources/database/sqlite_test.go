package database_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"decant/sources/database/dbtest"
)

func TestSQLiteSchemaMayUseTheUsualFeatures(t *testing.T) {
	t.Parallel()
	db := dbtest.SQLite(t)
	db.Run(t, `CREATE TABLE t (name TEXT); CREATE VIEW lee AS SELECT name FROM t WHERE name = "Lee";
		CREATE VIRTUAL TABLE words USING fts5(body); CREATE VIRTUAL TABLE boxes USING rtree(id, low, high);
		CREATE TRIGGER indexed AFTER INSERT ON t BEGIN INSERT INTO words VALUES ("hello " || new.name); END;
		INSERT INTO boxes VALUES (1, 2, 3); PRAGMA journal_mode = WAL`)
	succeeds(t, write(t, db.URL, "table: t, mode: append", "name\nLee\nKim\n"))
	reads(t, db.URL, "table: lee", "name\nLee")
	reads(t, db.URL, `query: "SELECT body FROM words('kim')"`, "body\nhello Kim")
	reads(t, db.URL, "table: boxes", "id,low,high\n1,2.0,3.0")
	reads(t, db.URL, "query: 'SELECT 1 a, 2 a'", "a,a_2\n1,2")
}

func TestSQLitePathIsNoURI(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	path := filepath.Join(folder, "a b?mode=ro#%41 茶.db")
	succeeds(t, write(t, path, "table: t", "id\n1\n"))
	reads(t, path, "table: t", "id\n1")
	if made, err := filepath.Glob(filepath.Join(folder, "*")); err != nil || len(made) != 1 || made[0] != path {
		t.Errorf("made %q, %v; want %q", made, err, path)
	}
}

func TestSQLiteErrorsKeepTheirOwnWords(t *testing.T) {
	t.Parallel()
	db := dbtest.SQLite(t)
	db.Run(t, "CREATE TABLE t (id INTEGER PRIMARY KEY)")
	for query, words := range map[string]string{
		"SELECT x FROM t":            "test.db: no such column: x",
		"SELECT 1; SELECT 2":         "test.db: the query holds more than one statement",
		"-- nothing":                 "test.db: the query gives no columns",
		"DELETE FROM t RETURNING id": "after row 0: attempt to write a readonly database",
	} {
		_, err := read(t, db.URL, "query: '"+query+"'")
		fails(t, err, words)
	}
	fails(t, write(t, db.URL, "table: t, mode: append", "id\n1\n1\n"), "in.csv:3: UNIQUE constraint failed: t.id")
}

func TestSQLiteGivesDatesAsTheyAreStored(t *testing.T) {
	t.Parallel()
	db := dbtest.SQLite(t)
	db.Run(t, `CREATE TABLE t (id INTEGER, at datetime, code TEXT);
		INSERT INTO t VALUES (1, '2025-01-02T03:04:05.10+08:00', '007'), (2, '2025-01-01', ';'), (3, 1700000000, '1.50')`)
	reads(t, db.URL, `query: "SELECT at, code FROM t ORDER BY id DESC; -- it's all; of it"`,
		"at,code\n1700000000,1.50\n2025-01-01,;\n2025-01-02T03:04:05.10+08:00,007")
	reads(t, db.URL, `query: "WITH u AS (SELECT * FROM t) SELECT at FROM u WHERE code = ';' UNION ALL SELECT code FROM u UNION ALL SELECT '08'"`,
		"at\n2025-01-01\n007\n;\n1.50\n08")
	reads(t, db.URL, `query: "SELECT at FROM t WHERE id = 2 UNION SELECT '007' UNION SELECT 2.0 ORDER BY 1 LIMIT 5"`, "at\n2.0\n007\n2025-01-01")
}

func TestSQLiteTakesLongQueries(t *testing.T) {
	t.Parallel()
	db := dbtest.SQLite(t)
	db.Run(t, "CREATE TABLE t (id)")
	reads(t, db.URL, "query: 'SELECT "+strings.Repeat("1+", 900)+"1 AS n, floor(log10(1e15)) AS digits'", "n,digits\n901,15.0")
}

func TestSQLiteMatchesKeysInAnySpelling(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ declared, held, key string }{
		{"DATE", "'2025-03-01'", "01.03.2025"},
		{"DATE", "'01.03.2025'", "01.03.2025"},
		{"DATE", "'2025/3/1'", "2025-03-01"},
		{"DATE", "'13/03/2025'", "13/03/2025"},
		{"TEXT", "'2025-03-01 00:00:00'", "2025-03-01"},
		{"TEXT", "'2025-03-01'", "1 Mar 2025"},
		{"DATETIME", "'2025-03-01T10:00:00.000Z'", "2025-03-01 10:00"},
		{"DATETIME", "'2025-03-01 10:00:00'", "2025-03-01T12:00:00+02:00"},
		{"", "'7'", "7"},
		{"", "7", "7.0"},
		{"", "'1.10'", "1.10"},
		{"BLOB", "'1.5'", "1.5"},
	} {
		db := dbtest.SQLite(t)
		db.Run(t, "CREATE TABLE t (k "+c.declared+", shop TEXT COLLATE NOCASE, v, PRIMARY KEY (k, shop)); "+
			"INSERT INTO t VALUES ("+c.held+", 'a', 0), ("+c.held+", 'b', 0)")
		for i, mode := range []string{"upsert", "update", "upsert, on_bad_row: reject", "sync"} {
			succeeds(t, write(t, db.URL, "table: t, mode: "+mode, fmt.Sprintf("k,shop,v\n%s,A,%d\n", c.key, i+1)))
			same(t, db.Text(t, "SELECT quote(k), v FROM t WHERE shop = 'a'"), fmt.Sprint(c.held, "|", i+1))
		}
		succeeds(t, write(t, db.URL, "table: t, mode: delete", "k,shop\n"+c.key+",a\n"))
		same(t, db.Text(t, "SELECT count(*) FROM t"), "0")
	}
}

func TestSQLiteTakesUnclearDatesAsText(t *testing.T) {
	t.Parallel()
	db := dbtest.SQLite(t)
	db.Run(t, "CREATE TABLE t (k TEXT PRIMARY KEY); INSERT INTO t VALUES ('01/03/2025')")
	succeeds(t, write(t, db.URL, "table: t, mode: upsert", "k\n01/03/2025\n03/01/2025\n"))
	same(t, db.Text(t, "SELECT k FROM t ORDER BY k"), "01/03/2025\n03/01/2025")
}

func TestSQLiteRefusesKeysInDoubt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ declared, held, key, words string }{
		{"DATE", "('01/03/2025')", "2025-03-01", "does not tell which date"},
		{"DATETIME", "(1740787200)", "2025-03-01", "does not tell which date"},
		{"DATE", "('2025/03/01'), ('01.03.2025')", "2025-03-01", "more than once"},
		{"", "(1.1)", "1.10", "may be versions"},
		{"", "('1.10')", "1.1", "may be versions"},
		{"NUMERIC", "(1.1)", "1.10\n1.2.3\n1.2.4", "other digits"},
	} {
		db := dbtest.SQLite(t)
		db.Run(t, "CREATE TABLE t (k "+c.declared+" PRIMARY KEY); INSERT INTO t VALUES "+c.held)
		fails(t, write(t, db.URL, "table: t, mode: upsert", "k\n"+c.key+"\n"), c.words)
	}
}

func TestSQLiteKeepsVersionsApart(t *testing.T) {
	t.Parallel()
	db := dbtest.SQLite(t)
	db.Run(t, "CREATE TABLE t (k PRIMARY KEY, name STRING, price DECIMAL)")
	for range 2 {
		succeeds(t, write(t, db.URL, "table: t, mode: upsert", "k\n1.1\n1.10\n"))
	}
	succeeds(t, write(t, db.URL, "table: t, mode: upsert", "k,name,price\n1.1,a,12.50\n1.100,b,ask\nx,c,ask\ny,d,ask\nz,e,ask\n"))
	same(t, db.Text(t, "SELECT k, price FROM t WHERE k < 'a' ORDER BY k"), "1.1|12.5\n1.10|NULL\n1.100|ask")
	fails(t, write(t, db.URL, "table: t, mode: append", "k,name\n7,1.10\n8,beta\n9,gamma\n"), "other digits")
	fails(t, write(t, db.URL, "table: t, mode: append", "k,name\n7,1.10\n"), "other digits")
}
