package database_test

import (
	"testing"

	"decant/engine/spec"
	"decant/sources/database"
	"decant/sources/database/dbtest"
)

func TestBitsOfAnExpressionAreANumber(t *testing.T) {
	on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (id int, b bit(8)); INSERT INTO t VALUES (1, 49)")
		for _, query := range []string{
			"SELECT b FROM t", "SELECT MAX(b) b FROM t", "SELECT MAX(b) b FROM t GROUP BY id", "SELECT b FROM t UNION SELECT b FROM t",
			"SELECT IFNULL(b, b) b FROM t", "SELECT CASE WHEN id = 1 THEN b END b FROM t", "SELECT (SELECT b FROM t) b",
			"SELECT IFNULL(b, b) b FROM t ORDER BY id", "SELECT COALESCE(b, b) b FROM t LIMIT 1",
		} {
			reads(t, db.URL, "query: '"+query+"'", "b\n49")
		}
		_, err := read(t, db.URL, "query: 'SELECT b, b FROM t UNION SELECT b, b FROM t'")
		fails(t, err, "digits or as bytes")
	})
}

func TestYearZeroAndInvisibleColumnsAreKept(t *testing.T) {
	on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (id int PRIMARY KEY, hidden int INVISIBLE, y year)")
		succeeds(t, write(t, db.URL, "table: t, mode: append", "id,hidden,y\n1,7,0\n2,8,0000\n"))
		reads(t, db.URL, "table: t", "id,hidden,y\n1,7,0000\n2,8,0000")
	})
}

func TestParameterInArithmeticKeepsItsDigits(t *testing.T) {
	on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (n int); INSERT INTO t VALUES (3)")
		params := spec.Params{Values: map[string]spec.Param{"a": {Value: "1.1"}}}
		got, _ := readAfter(t, db.URL, database.Selection{Query: "SELECT n * ${a} FROM t", Params: params})
		same(t, got, "3.3")
	})
}

func TestOptionsOfAURLReachTheServer(t *testing.T) {
	t.Parallel()
	db := dbtest.PostgreSQL(t)
	url := db.URL + "?connect_timeout=30&channel_binding=prefer&application_name=nightly&currentSchema=sales&options=-c%20work_mem%3D7MB"
	reads(t, url, `query: "SELECT current_setting('application_name') a, current_setting('search_path') b, current_setting('work_mem') c"`,
		"a,b,c\nnightly,sales,7MB")
	_, err := read(t, db.URL+"?channel_binding=require", "query: SELECT 1")
	fails(t, err, "channel")
}
