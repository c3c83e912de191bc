package database_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/database"
	"decant/sources/database/dbtest"
)

const inUTC = "timezone: UTC"

const asJSON = "output: {file: '-', format: jsonl}"

const mariaDBValues = `SET sql_mode = '', time_zone = '+00:00';
	CREATE TABLE t (id int PRIMARY KEY, z int(5) ZEROFILL, f float, d double, m decimal(60, 10), u bigint unsigned, day date, s tinyint(1),
		b bit(10), j json, x varbinary(9), at timestamp(3) NULL, y year, e enum('a', 'b'), w time);
	INSERT INTO t VALUES (1, 42, 1.2345678, 1e20, 12345678901234567890123456789012345678901234.5, 18446744073709551615, '0000-00-00', 2,
		513, '{"a": 1.10}', X'00ff0a', '2025-07-01 12:00:00.5', 2025, 'b', '-100:00:00');
	INSERT INTO t (id, f, x, at) VALUES (2, 1.1, '', '2025-01-01 12:00:00')`

const mariaDBText = `id,z,f,d,m,u,day,s,b,j,x,at,y,e,w
1,00042,1.2345678,1e20,12345678901234567890123456789012345678901234.5000000000,18446744073709551615,0000-00-00,2,513,"{""a"": 1.10}",\x00ff0a,2025-07-01 12:00:00.500,2025,b,-100:00:00
2,,1.1,,,,,,,,\x,2025-01-01 12:00:00.000,,,`

func TestMariaDBValuesArriveAsHeld(t *testing.T) {
	t.Parallel()
	db := dbtest.MariaDB(t)
	db.Run(t, mariaDBValues)
	reads(t, db.URL, "table: t", mariaDBText, inUTC)
	reads(t, db.URL, "query: 'SELECT z, j, d, b, MAX(b) most FROM t WHERE id < ${n}'",
		`{"z":"00042","j":{"a":1.10},"d":1e20,"b":513,"most":513}`, asJSON)
	reads(t, db.URL, "query: SELECT at FROM t", "at\n2025-07-01 14:00:00.500\n2025-01-01 13:00:00.000", "timezone: Europe/Berlin")
	_, err := read(t, db.URL, "table: t", "steps: [derive: {name: more, formula: m + 1}]")
	fails(t, err, "t:1")
}

func TestRowLargerThanOnePacket(t *testing.T) {
	t.Parallel()
	const size = 1<<24 + 5
	got, err := read(t, dbtest.MariaDB(t).URL, fmt.Sprintf(`query: "SELECT REPEAT('a', %d) a, 7 b UNION ALL SELECT '', 8"`, size))
	if want := "a,b\n" + strings.Repeat("a", size) + ",7\n\"\",8\n"; err != nil || got != want {
		t.Errorf("got %d bytes and %v, want %d", len(got), err, len(want))
	}
}

const postgresValues = `CREATE TABLE t (id int PRIMARY KEY, n numeric, m numeric(50, 2), f real, ok bool, x bytea,
		a int[], j json, at timestamptz, day date);
	INSERT INTO t VALUES (2, 7, NULL, 'NaN', false, '', '{}', 'null', NULL, 'infinity'),
		(1, 1.100, 123456789012345678901234567890123456789012.5, 1.2345678, true, '\x00ff0a',
		'{1,NULL}', '{"a": 1.10}', '2025-07-01 12:00:00.5+00', '2025-01-02')`

const postgresText = `id,n,m,f,ok,x,a,j,at,day
1,1.100,123456789012345678901234567890123456789012.50,1.2345678,true,\x00ff0a,"{1,NULL}","{""a"": 1.10}",2025-07-01 12:00:00.5+00,2025-01-02
2,7,,NaN,false,\x,{},null,,infinity`

func TestPostgresValuesArriveAsHeld(t *testing.T) {
	t.Parallel()
	db := dbtest.PostgreSQL(t)
	db.Run(t, postgresValues)
	reads(t, db.URL, "table: public.t", postgresText, inUTC)
	reads(t, db.URL, "query: SELECT at FROM t WHERE id = 1", "at\n2025-07-01 20:00:00.5+08", "timezone: Asia/Shanghai")
	reads(t, db.URL, "table: t", "sum\n8.1", "steps: [group: {aggregates: [{name: sum, op: sum, column: n}]}]")
	_, err := read(t, db.URL, "table: t", "steps: [group: {aggregates: [{name: sum, op: sum, column: f}]}]")
	fails(t, err, "NaN")
}

const sqliteValues = `CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER, at DATETIME, r REAL, x BLOB, s TEXT);
	INSERT INTO t VALUES (1, 'many', '2025-01-02T03:04:05.100Z', 2, X'00ff0a', '12'),
		(2, 1.5, '2025-01-02', 0.1 + 0.2, X'', ''), (3, 4, NULL, NULL, NULL, '007')`

const sqliteText = `id,n,at,r,x,s
1,many,2025-01-02T03:04:05.100Z,2.0,\x00ff0a,12
2,1.5,2025-01-02,0.30000000000000004,\x,""
3,4,,,,007`

func TestSQLiteValuesArriveAsHeld(t *testing.T) {
	t.Parallel()
	db := dbtest.SQLite(t)
	db.Run(t, sqliteValues)
	reads(t, db.URL, "table: t", sqliteText)
	reads(t, db.URL, "query: 'SELECT n, s FROM t WHERE id < 3; -- two'", `{"n":"many","s":"12"}`+"\n"+`{"n":1.5,"s":""}`, asJSON)
	_, err := read(t, db.URL, "table: t", "steps: [group: {aggregates: [{name: sum, op: sum, column: n}]}]")
	fails(t, err, `t:1: "many"`)
	_, err = read(t, db.URL, "query: SELECT CAST(x AS TEXT) x FROM t")
	fails(t, err, "not UTF-8")
	_, err = read(t, db.URL+"-absent.db", "table: t")
	fails(t, err, "no such file")
}

func TestParametersAreBound(t *testing.T) {
	on(t, all, func(t *testing.T, kind string, db dbtest.Database) {
		succeeds(t, write(t, db.URL, "table: t", "id,name,day\n1,O'Hara\\,2025-01-01\n2,it's O'Hara\\!,2025-01-02\n3,Lee,2025-01-03\n"))
		cases := map[string]string{
			"name = ${who}":                       "1",
			"name = '${who}' /* ${n}' */":         "1",
			"name = 'it''s ${who}!' -- it's ${n}": "2",
			"name LIKE '%${n}%' OR id > ${n}":     "3",
			"id + 0 > ${n}":                       "3",
			"day = '${day}'":                      "2",
			"name <> '?$${x}' LIMIT ${n}":         "1\n2",
		}
		if kind != "sqlite" {
			cases["day > DATE '${day}'"] = "3"
		}
		for condition, want := range cases {
			reads(t, db.URL, fmt.Sprintf("query: %q", "SELECT id FROM t WHERE "+condition), "id\n"+want)
		}
	})
}

func TestSourceOnlyReads(t *testing.T) {
	on(t, all, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (id int); INSERT INTO t VALUES (1)")
		for _, query := range []string{"DELETE FROM t RETURNING id", "DROP TABLE t", "COMMIT; DELETE FROM t"} {
			if _, err := read(t, db.URL, "query: "+query); err == nil {
				t.Errorf("%s was let through", query)
			}
		}
		same(t, db.Text(t, "SELECT id FROM t"), "1")
	})
}

func TestTablesAreListedAndReadInKeyOrder(t *testing.T) {
	on(t, all, func(t *testing.T, kind string, db dbtest.Database) {
		succeeds(t, write(t, db.URL, "table: '订单 \"a`', keys: [b, a]", "a,b\n2,1\n1,2\n1,1\n"))
		tables, err := database.Tables(t.Context(), resolve(t, db.URL))
		succeeds(t, err)
		same(t, strings.Join(tables, ","), map[string]string{"postgresql": "public."}[kind]+"订单 \"a`")
		reads(t, db.URL, "table: '"+tables[0]+"'", "a,b\n1,1\n2,1\n1,2")
		_, err = read(t, db.URL, "table: absent")
		fails(t, err, "doesn't exist")
	})
}

func TestCursorResumesAtItsLastValue(t *testing.T) {
	on(t, all, func(t *testing.T, kind string, db dbtest.Database) {
		instant := map[bool]string{true: "timestamptz", false: "timestamp"}[kind == "postgresql"]
		db.Run(t, "CREATE TABLE t (id bigint, at "+instant+" NULL)")
		zone, err := time.LoadLocation("Asia/Shanghai")
		succeeds(t, err)
		selections := []*database.Selection{
			{Origins: origins, Table: "t", Cursor: "id"},
			{Origins: origins, Query: "SELECT * FROM t;", Cursor: "at", Zone: zone},
		}
		poll := func(want string) {
			t.Helper()
			for _, selection := range selections {
				rows, err := database.Read(t.Context(), resolve(t, db.URL), *selection)
				succeeds(t, err)
				got := ""
				succeeds(t, engine.Each(t.Context(), rows.Stream, func(b *engine.Batch) error {
					for row := range b.Rows {
						got += string(b.Columns[0].Bytes(row)) + " "
					}
					return nil
				}))
				same(t, got, want)
				selection.After = rows.Next
			}
		}
		poll("")
		db.Run(t, "INSERT INTO t VALUES (9007199254740992, '2025-01-01 00:00:02'), (9, '2025-01-01 00:00:01')")
		poll("9 9007199254740992")
		poll("9007199254740992")
		db.Run(t, "INSERT INTO t VALUES (9007199254740993, '2025-01-01 00:00:03')")
		poll("9007199254740992 9007199254740993")
		poll("9007199254740993")
	})
}

// numbers holds a query of a billion rows for each kind.
var numbers = map[string]string{
	"mariadb":    "SELECT seq FROM seq_1_to_1000000000",
	"mysql":      "WITH RECURSIVE s(seq) AS (SELECT 1 UNION ALL SELECT seq + 1 FROM s WHERE seq < 1000) SELECT a.seq FROM s a, s b, s c",
	"postgresql": "SELECT generate_series(1, 1000000000) seq",
	"sqlite":     "WITH RECURSIVE s(seq) AS (SELECT 1 UNION ALL SELECT seq + 1 FROM s LIMIT 1000000000) SELECT seq FROM s",
}

func running(kind, words string) string {
	if kind == "postgresql" {
		return "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() " +
			"AND state = 'active' AND query LIKE '%" + words + "%'"
	}
	return "SELECT count(*) FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID() " +
		"AND info LIKE '%" + words + "%'"
}

func TestCancellingStopsTheQueryOnTheServer(t *testing.T) {
	on(t, servers, func(t *testing.T, kind string, db dbtest.Database) {
		silent := "SELECT COUNT(*) FROM (" + numbers[kind] + ") a, generate_series(1, 1000) b"
		if kind != "postgresql" {
			silent = "SELECT BENCHMARK(100000000000, SHA2('seq', 256))"
		}
		ctx, cancel := context.WithCancel(t.Context())
		failed := make(chan error)
		go func() {
			_, err := replay(ctx, t, db.URL, fmt.Sprintf("source: {database: '${db}', query: %q}", silent), "")
			failed <- err
		}()
		db.Await(t, running(kind, "seq"), "1")
		cancel()
		fails(t, <-failed, "canceled")
		db.Await(t, running(kind, "seq"), "0")
	})
}

func TestClosingEarlyStopsTheQuery(t *testing.T) {
	kinds := map[string]opener{"mariadb": dbtest.MariaDB, "postgresql": dbtest.PostgreSQL, "sqlite": dbtest.SQLite}
	on(t, kinds, func(t *testing.T, kind string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (id int)")
		rows, err := database.Read(t.Context(), resolve(t, db.URL), database.Selection{Origins: origins, Query: numbers[kind]})
		succeeds(t, err)
		succeeds(t, engine.Each(t.Context(), engine.Take(rows.Stream, 0, 1), func(b *engine.Batch) error {
			same(t, string(b.Columns[0].Bytes(0)), "1")
			return nil
		}))
		if kind != "sqlite" {
			db.Await(t, running(kind, "seq"), "0")
		}
	})
}

func TestConnectionCutDuringRead(t *testing.T) {
	on(t, servers, func(t *testing.T, kind string, db dbtest.Database) {
		other := dbtest.SQLite(t)
		other.Run(t, "CREATE TABLE t (seq int); INSERT INTO t VALUES (7)")
		_, err := read(t, db.CutAfter(t, 300_000), fmt.Sprintf("query: %q", numbers[kind]),
			"output: {database: "+other.URL+", table: t, mode: replace}")
		fails(t, err, "broke off after row")
		fails(t, err, "connection to the server was lost")
		if diag.AsUsage(err) != nil {
			t.Error("a lost connection is no fault of the call")
		}
		same(t, other.Text(t, "SELECT * FROM t"), "7")
	})
}

func TestMariaDBQueryGivesAllDigitsOfAFloat(t *testing.T) {
	t.Parallel()
	db := dbtest.MariaDB(t)
	db.Run(t, "CREATE TABLE t (id int PRIMARY KEY, f float, j json)")
	db.Run(t, "INSERT INTO t VALUES (1, 1234567.5, '[1]'), (2, 16777216, NULL), (3, 0.1, NULL)")
	for query, want := range map[string]string{
		"SELECT f FROM t;": "f\n1234567.5\n16777216\n0.1",
		"SELECT id, f FROM t ORDER BY f DESC -- most first":      "id,f\n2,16777216\n1,1234567.5\n3,0.1",
		"SELECT f FROM t WHERE id >= ${n} ORDER BY f LIMIT ${n}": "f\n0.1\n16777216",
		"WITH a AS (SELECT f FROM t) SELECT MAX(f) FROM a":       "MAX(f)\n16777216",
	} {
		reads(t, db.URL, "query: '"+query+"'", want)
	}
	reads(t, db.URL, "query: 'SELECT f, j FROM t LIMIT 1'", `{"f":1234567.5,"j":[1]}`, asJSON)
	_, err := read(t, db.URL, "query: SELECT f FROM t", "output: {database: '${db}', table: t, mode: replace}")
	fails(t, err, "also an input")
}

func TestParameterIsNotTakenForAnotherValue(t *testing.T) {
	on(t, servers, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (id int, day date); INSERT INTO t VALUES (2, '2025-01-02')")
		reads(t, db.URL, `query: "SELECT id FROM t WHERE id IN ('${n}') AND day = ${day}"`, "id\n2")
		for condition, value := range map[string]string{"id IN ('${n},3')": "2,3", "day > '2025-${n}0-01'": "2025-20-01"} {
			_, err := read(t, db.URL, `query: "SELECT id FROM t WHERE `+condition+`"`)
			fails(t, err, value)
		}
	})
}

var origins = &engine.Origins{}
