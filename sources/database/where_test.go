package database_test

import (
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
