package database_test

import (
	"path/filepath"
	"testing"

	"decant/sources/database/dbtest"
)

// The files in these tests are made by another build of SQLite, as users' files are.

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
