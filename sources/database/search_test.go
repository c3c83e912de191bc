package database_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"decant/sessions/planner"
	"decant/sessions/recipe"
	replaying "decant/sessions/replay"
	"decant/sources/database/dbtest"
)

const guarded = `CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (1);
	CREATE TABLE t (id int PRIMARY KEY, name varchar(3) NOT NULL CHECK (length(name) < 4), qty smallint CHECK (qty BETWEEN 0 AND 32767),
	parent int, code int UNIQUE, FOREIGN KEY (parent) REFERENCES parent (id)); INSERT INTO t VALUES (-1, 'old', 1, 1, 7)`

// badRows each break one rule of that table, or repeat the id of the first good row.
var badRows = []string{"-2,long,1,1,", "-3,a,40000,1,", "-4,,1,1,", "-5,a,-1,1,", "1,dup,1,1,", "-6,a,1,9,"}

// among returns CSV for that table, with good rows whose ids count from 1, and some others at their lines.
func among(lines int, others map[int]string) string {
	var text strings.Builder
	text.WriteString("id,name,qty,parent,code\n")
	for line := 2; line <= lines; line++ {
		row, ok := others[line]
		if !ok {
			row = fmt.Sprintf("%d,a,1,1,", line-1)
		}
		text.WriteString(row + "\n")
	}
	return text.String()
}

// reject writes CSV with on_bad_row: reject, and returns the records of the rejects file and the count of written rows.
func reject(t *testing.T, url, fields, input string, strict bool) (rejects [][]string, written int64, err error) {
	t.Helper()
	folder := t.TempDir()
	text := "version: 1\nsource: {file: in.csv, header: 1}\noutput: {database: '" + url + "', on_bad_row: reject, " + fields + "}\n"
	for name, content := range map[string]string{"r.yaml": text, "in.csv": input} {
		succeeds(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	r, err := recipe.Load(filepath.Join(folder, "r.yaml"))
	succeeds(t, err)
	p := planner.New(t.Context(), planner.Options{})
	defer p.Close()
	var report replaying.Report
	options := replaying.Options{Rejects: filepath.Join(folder, "rejects.csv"), Strict: strict}
	if err := replaying.Run(t.Context(), p, r, options, &report); err != nil {
		return nil, 0, err
	}
	content, err := os.ReadFile(options.Rejects)
	succeeds(t, err)
	rejects, err = csv.NewReader(strings.NewReader(string(content))).ReadAll()
	succeeds(t, err)
	return rejects[1:], report.Rows.Load(), nil
}

func TestRefusedRowIsNamed(t *testing.T) {
	on(t, all, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, guarded)
		for _, mode := range []string{"append", "replace", "upsert", "sync"} {
			for _, row := range badRows {
				fails(t, write(t, db.URL, "table: t, mode: "+mode, among(40, map[int]string{23: row})), "in.csv:23: ")
			}
		}
		fails(t, write(t, db.URL, "table: t, mode: append", among(60_000, map[int]string{50_123: "-6,a,1,9,"})), "in.csv:50123: ")
		fails(t, write(t, db.URL, "table: t, mode: upsert", among(9, map[int]string{5: "-1,a,1,9,"})), "foreign key")
		fails(t, write(t, db.URL, "table: made, keys: id", "id\n1\n2\n1\n3\n"), "in.csv:4: ")
		db.Run(t, "CREATE TABLE other (id int PRIMARY KEY, name varchar(3), code int); INSERT INTO other VALUES (1, 'a', 6), (2, 'a', 7)")
		_, err := read(t, db.URL, "table: other", "output: {database: '${db}', table: t, mode: append}")
		fails(t, err, "other:2: ")
		same(t, db.Text(t, "SELECT id, parent FROM t"), "-1|1")
	})
}

func TestRefusedRowsAreRejected(t *testing.T) {
	on(t, all, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, guarded)
		const lines = 300
		others := map[int]string{}
		for line := 10; line <= lines; line += 33 {
			others[line], others[line+1] = badRows[line/33%len(badRows)], badRows[line/33%5]
		}
		for mode, old := range map[string]int{"append": 1, "upsert": 1, "replace": 0, "replace, where: id <> -1": 1} {
			db.Run(t, "DELETE FROM t; INSERT INTO t VALUES (-1, 'old', 1, 1, 7)")
			rejects, written, err := reject(t, db.URL, "table: t, mode: "+mode, among(lines, others), false)
			succeeds(t, err)
			var got, want string
			for line := range lines + 1 {
				if row, ok := others[line]; ok {
					want += fmt.Sprintf("output in.csv:%d %s\n", line, row)
				}
			}
			for _, record := range rejects {
				got += record[0] + " " + filepath.Base(record[1]) + " " + record[3] + "\n"
			}
			same(t, got, want)
			good := lines - 1 - len(others)
			same(t, fmt.Sprint(written, " ", db.Text(t, "SELECT count(*) FROM t")), fmt.Sprint(good, " ", good+old))
		}
		rejects, _, err := reject(t, db.URL, "table: made, keys: id", "id,n\n1,1\n2,2\n1,3\n", false)
		succeeds(t, err)
		same(t, fmt.Sprint(len(rejects), " ", db.Text(t, "SELECT sum(n) FROM made")), "1 3")
	})
}

func TestRejectingLosesNoOldRows(t *testing.T) {
	on(t, all, func(t *testing.T, kind string, db dbtest.Database) {
		db.Run(t, guarded)
		for fields, words := range map[string]string{
			"mode: replace": "every row is refused", "mode: append": "every row is refused", "mode: upsert": "every row is refused",
			"mode: sync": "does not go with",
		} {
			_, _, err := reject(t, db.URL, "table: t, "+fields, among(2, map[int]string{2: "-1,a,-1,1,"}), false)
			fails(t, err, words)
		}
		rejects, _, err := reject(t, db.URL, "table: t, mode: append, allow_empty: true", among(2, map[int]string{2: "-1,a,1,1,"}), false)
		succeeds(t, err)
		same(t, fmt.Sprint(len(rejects)), "1")
		_, _, err = reject(t, db.URL, "table: t, mode: replace", among(5, map[int]string{3: badRows[3]}), true)
		fails(t, err, "--strict")
		if kind == "postgresql" { // the source's error is of the same class as a refusal
			_, err := read(t, db.URL, "query: \"SELECT n AS id, 'a' AS name, 1 + 0 / (9000 - n) AS qty FROM generate_series(1, 9999) n\"",
				"output: {database: '${db}', table: t, mode: replace, on_bad_row: reject}")
			fails(t, err, "division by zero")
		}
		if kind == "mariadb" {
			db.Run(t, "CREATE TABLE plain (id int PRIMARY KEY) ENGINE=MyISAM")
			_, _, err := reject(t, db.URL, "table: plain, mode: append", "id\n1\n", false)
			fails(t, err, "no transactions")
		}
		same(t, db.Text(t, "SELECT id, name FROM t"), "-1|old")
	})
}

func TestRefusedRowDoesNotTakeItsKeyWithIt(t *testing.T) {
	on(t, all, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (id int PRIMARY KEY, qty int CHECK (qty > 0))")
		const input = "id,qty\n1,-1\n2,-1\n1,-2\n3,3\n1,5\n2,6\n1,7\n3,-3\n"
		for mode, want := range map[string]string{
			"upsert":                   "3 written, 5 rejected: 1|5\n2|6\n3|3",
			"replace":                  "3 written, 5 rejected: 1|5\n2|6\n3|3",
			"update, on_missing: skip": "1 written, 5 rejected: 1|5",
		} {
			db.Run(t, "DELETE FROM t; INSERT INTO t VALUES (1, 1)")
			rejects, written, err := reject(t, db.URL, "table: t, mode: "+mode, input, false)
			succeeds(t, err)
			same(t, fmt.Sprintf("%d written, %d rejected: %s", written, len(rejects), db.Text(t, "SELECT * FROM t ORDER BY id")), want)
		}
	})
}
