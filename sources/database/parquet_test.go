package database_test

import (
	"path/filepath"
	"testing"

	"decant/engine/duck"
	"decant/sources/database/dbtest"
)

func TestParquetGetsTheTablesTypes(t *testing.T) {
	cases := map[string]struct{ table, types, rows string }{
		"mariadb": {
			`SET SESSION sql_mode = ''; CREATE TABLE t (d date, at datetime(6), none date, zero date, b blob, wide decimal(50,2));
			INSERT INTO t VALUES ('2025-01-02', '2025-01-02 03:04:05.123456', NULL, '0000-00-00', x'ff00', 1.5)`,
			"DATE TIMESTAMP DATE VARCHAR BLOB DECIMAL(38,2)",
			"d,at,none,zero,b,wide\n2025-01-02,2025-01-02 03:04:05.123456,,0000-00-00,\\xff00,1.50",
		},
		"postgresql": {
			`CREATE TABLE t (d date, at timestamp, zoned timestamptz, never date, b bytea, wide numeric(50,0));
			INSERT INTO t VALUES ('2025-01-02', '2025-01-02 03:04:05', '2025-01-02 08:00+08', 'infinity', 'ab', 1e40)`,
			"DATE TIMESTAMP TIMESTAMP VARCHAR BLOB VARCHAR",
			"d,at,zoned,never,b,wide\n2025-01-02,2025-01-02 03:04:05,2025-01-02 00:00:00,infinity,\\x6162,10000000000000000000000000000000000000000",
		},
		"sqlite": {
			`CREATE TABLE t (f REAL, word REAL, b BLOB, mixed BLOB); INSERT INTO t VALUES (0.1, 'n/a', x'ff00', 'text')`,
			"DOUBLE VARCHAR BLOB VARCHAR",
			"f,word,b,mixed\n0.1,n/a,\\xff00,text",
		},
	}
	kinds := map[string]opener{"mariadb": dbtest.MariaDB, "postgresql": dbtest.PostgreSQL, "sqlite": dbtest.SQLite}
	on(t, kinds, func(t *testing.T, kind string, db dbtest.Database) {
		db.Run(t, cases[kind].table)
		path := filepath.Join(t.TempDir(), "t.parquet")
		_, err := read(t, db.URL, "table: t", "output: {file: '"+path+"'}")
		succeeds(t, err)
		same(t, parquetTypes(t, path), cases[kind].types)
		rows, err := replay(t.Context(), t, db.URL, "source: {file: '"+path+"'}", "")
		succeeds(t, err)
		same(t, rows, cases[kind].rows)

		_, err = replay(t.Context(), t, db.URL, "source: {file: '"+path+"'}\noutput: {database: '${db}', table: back}", "")
		succeeds(t, err)
		same(t, db.Text(t, "SELECT b FROM back"), db.Text(t, "SELECT b FROM t"))
	})
}

func parquetTypes(t *testing.T, path string) string {
	t.Helper()
	db, err := duck.Open(duck.Options{Memory: 1 << 28, Files: true})
	succeeds(t, err)
	defer db.Close()
	conn, err := db.Connect()
	succeeds(t, err)
	defer conn.Close()
	rows, err := conn.Strings(t.Context(), "SELECT concat_ws(' ', *COLUMNS(*)) FROM (SELECT typeof(COLUMNS(*)) FROM '"+path+"')")
	succeeds(t, err)
	return rows[0][0]
}
