package database_test

import (
	"fmt"
	"strings"
	"testing"

	"decant/sources/database/dbtest"
)

func TestWhereThatComesToNothingIsRefused(t *testing.T) {
	t.Setenv("DECANT_TEST_MONTH", "")
	db := dbtest.SQLite(t)
	db.Run(t, "CREATE TABLE t (day text); INSERT INTO t VALUES ('2025-01-01')")
	for where, words := range map[string]string{
		"''": "where is empty", "": "where is empty", "' '": "where is empty", "null": "where is empty",
		`"day LIKE '${env:DECANT_TEST_MONTH}%'"`: "DECANT_TEST_MONTH is empty", "'${n}'": "the whole of where",
	} {
		fails(t, write(t, db.URL, "table: t, where: "+where+", mode: replace", "day\n2025-02-02\n"), words)
	}
	same(t, db.Text(t, "SELECT day FROM t"), "2025-01-01")
}

func TestLongNumberIsNotItsNeighbour(t *testing.T) {
	t.Setenv("DECANT_TEST_ID", "12345678901234567890")
	for kind, open := range servers {
		db := open(t)
		db.Run(t, "CREATE TABLE t (id decimal(20,0), code varchar(20), n int)")
		for _, where := range []string{
			"id = @", "id IN (@, 1)", "id IN ('@', ${n})", "id BETWEEN ${n} AND @", "id = @ + 0", "/* ? */ id - ${n} = @ - 2",
			"code = @", "code IN (@, ${n})", "code BETWEEN @ AND @",
		} {
			where = strings.ReplaceAll(where, "@", "${env:DECANT_TEST_ID}")
			if kind == "postgresql" && strings.ContainsAny(where, "+-") {
				continue // it takes the parameter for an int, and refuses it
			}
			db.Run(t, "DELETE FROM t; INSERT INTO t VALUES (12345678901234567890, '12345678901234567890', 1), (12345678901234567891, '12345678901234567891', 2)")
			reads(t, db.URL, fmt.Sprintf("query: %q", "SELECT n FROM t WHERE "+where), "n\n1")
			succeeds(t, write(t, db.URL, fmt.Sprintf("table: t, mode: replace, where: %q", where), "id,code,n\n12345678901234567890,12345678901234567890,3\n"))
			same(t, kind+where+db.Text(t, "SELECT n FROM t ORDER BY n"), kind+where+"2\n3")
		}
	}
}
