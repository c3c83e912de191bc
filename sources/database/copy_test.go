package database_test

import (
	"fmt"
	"strings"
	"testing"

	"decant/sources/database/dbtest"
)

// copyTable copies a table through some steps to an output with some more fields.
func copyTable(t *testing.T, from dbtest.Database, source, steps string, to dbtest.Database, fields string) {
	t.Helper()
	reads(t, from.URL, source, "", "steps: ["+steps+"]", "output: {database: '"+to.URL+"', "+fields+"}")
}

func primaryKey(t *testing.T, kind string, db dbtest.Database, table string) string {
	t.Helper()
	query := "SELECT column_name FROM information_schema.key_column_usage WHERE table_schema IN ('public', '" + db.Name +
		"') AND table_name = '" + table + "' ORDER BY ordinal_position"
	if kind == "sqlite" {
		query = "SELECT name FROM pragma_table_info('" + table + "') WHERE pk > 0 ORDER BY pk"
	}
	return strings.ReplaceAll(db.Text(t, query), "\n", ",")
}

func columnTypes(t *testing.T, kind string, db dbtest.Database, table string) string {
	t.Helper()
	query := "SELECT IF(data_type LIKE '%int', CONCAT(data_type, IF(column_type LIKE '%unsigned', ' unsigned', '')), column_type) " +
		"FROM information_schema.columns WHERE table_schema = '" + db.Name + "' AND table_name = '" + table + "' ORDER BY ordinal_position"
	if kind == "postgresql" {
		query = "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = '" + table + "'::regclass AND attnum > 0 ORDER BY attnum"
	}
	return strings.ReplaceAll(db.Text(t, query), "\n", "; ")
}

func TestCopyKeepsTheKeyOnlyWhileRowsStayUnique(t *testing.T) {
	on(t, all, func(t *testing.T, kind string, db dbtest.Database) {
		db.Run(t, `CREATE TABLE t (code varchar(9), id int, qty int, tags varchar(9), PRIMARY KEY (id, code));
			INSERT INTO t VALUES ('a', 1, 5, 'x,y'), ('b', 1, 6, 'z'), ('a', 2, 5, 'x');
			CREATE TABLE one (qty int PRIMARY KEY, word varchar(9)); INSERT INTO one VALUES (5, 'five');
			CREATE TABLE many (n int PRIMARY KEY, qty int); INSERT INTO many VALUES (1, 5), (2, 5)`)
		afterLookup := "id,code"
		if kind == "sqlite" { // only the cells tell that the other table's key is of integers
			afterLookup = ""
		}
		other := func(table string) string { return "{database: '${db}', table: " + table + "}" }
		for i, c := range []struct{ steps, fields, key string }{
			{"", "", "id,code"},
			{"{filter: {where: qty > 1}}, {sort: {by: [qty]}}, {rename: {columns: {id: n}}}", "", "n,code"},
			{"{derive: {name: qty, formula: qty * 2}}, {distinct: {}}", "", "id,code"},
			{"", "mode: upsert", "id,code"},
			{"", "keys: tags", "tags"},
			{"", "mode: append", ""},
			{"{drop: {columns: [code]}}", "", ""},
			{"{derive: {name: id, formula: id * 0}}", "", ""},
			{"{split: {column: tags, separator: ',', rows: true}}", "", ""},
			{"{unpivot: {columns: [tags]}}", "", ""},
			{`{derive: {name: j, formula: "'[1, 2]'"}}, {extract: {column: j, fields: {x: '$[*]'}}}`, "", ""},
			{`{derive: {name: j, formula: "'[1, 2]'"}}, {extract: {column: j, fields: {x: '$[0]'}}}`, "", "id,code"},
			{"{append: {with: " + other("t") + "}}", "", ""},
			{"{join: {with: " + other("many") + ", keys: [qty]}}", "", ""},
			{"{join: {with: " + other("one") + ", keys: [qty]}}", "", afterLookup},
		} {
			table := fmt.Sprint("made", i)
			copyTable(t, db, "table: t", c.steps, db, "table: "+table+", "+c.fields)
			if got := primaryKey(t, kind, db, table); got != c.key {
				t.Errorf("[%s] %s: got the key %q, want %q", c.steps, c.fields, got, c.key)
			}
		}
		copyTable(t, db, "table: t, nulls: {code: [a]}", "", db, "table: nulled")
		same(t, primaryKey(t, kind, db, "nulled"), "")
	})
}

func TestCopyKeepsSizes(t *testing.T) {
	on(t, map[string]opener{"mariadb": dbtest.MariaDB, "mysql": dbtest.MySQL}, func(t *testing.T, kind string, my dbtest.Database) {
		pg := dbtest.PostgreSQL(t)
		my.Run(t, `CREATE TABLE t (id int unsigned PRIMARY KEY, a tinyint, b bigint unsigned, c varchar(2), d char(3), e decimal(9,2), f datetime(3),
			g binary(2), h time(1), i bit(3));
			INSERT INTO t VALUES (4294967295, -128, 18446744073709551615, '茶😀', 'a', -9999999.99, '2025-01-02 03:04:05.678', 'ab', '-100:00:00.5', 5)`)
		copyTable(t, my, "table: t", "", my, "table: twin")
		same(t, columnTypes(t, kind, my, "twin"), columnTypes(t, kind, my, "t"))
		same(t, my.Text(t, "SELECT * FROM twin"), my.Text(t, "SELECT * FROM t"))

		copyTable(t, my, "table: t", "{drop: {columns: [g, h, i]}}", pg, "table: t")
		same(t, columnTypes(t, "postgresql", pg, "t"),
			"bigint; smallint; numeric(20,0); character varying(2); character varying(3); numeric(9,2); timestamp(3) without time zone")
		copyTable(t, pg, "table: t", "", pg, "table: twin")
		same(t, columnTypes(t, "postgresql", pg, "twin"), columnTypes(t, "postgresql", pg, "t"))
		copyTable(t, pg, "table: t", "{derive: {name: c, formula: \"c || 'long'\"}}", my, "table: back")
		same(t, columnTypes(t, kind, my, "back"), "bigint; smallint; decimal(20,0); longtext; varchar(3); decimal(9,2); datetime(3)")
		same(t, primaryKey(t, kind, my, "back"), "id")

		for _, length := range []int{60, 255, 20_000} { // together they pass the limits of a page and of a row
			table := fmt.Sprint("wide", length)
			var columns, values []string
			for i := range 80 {
				columns = append(columns, fmt.Sprintf("c%d varchar(%d)", i, length))
				values = append(values, "repeat('😀', 60)")
			}
			pg.Run(t, "CREATE TABLE "+table+" ("+strings.Join(columns, ", ")+"); INSERT INTO "+table+" VALUES ("+strings.Join(values, ", ")+")")
			copyTable(t, pg, "table: "+table, "", my, "table: "+table)
		}
	})
}

func TestCopyGivesUpAKeyThatWouldRefuseRows(t *testing.T) {
	t.Parallel()
	pg, my, file := dbtest.PostgreSQL(t), dbtest.MariaDB(t), dbtest.SQLite(t)
	for i, c := range []struct {
		from       dbtest.Database
		setUp, key string
	}{
		{pg, "CREATE TABLE @ (k text PRIMARY KEY); INSERT INTO @ VALUES ('a'), ('A')", "k"},
		{pg, "CREATE TABLE @ (k varchar(2000) PRIMARY KEY); INSERT INTO @ VALUES ('a'), ('á')", "k"},
		{pg, "CREATE TABLE @ (k varchar(9) PRIMARY KEY); INSERT INTO @ VALUES ('a'), ('a ')", ""},
		{pg, "CREATE TABLE @ (k text PRIMARY KEY); INSERT INTO @ VALUES ('a'), (repeat('a', 256))", ""},
		{pg, "CREATE TABLE @ (k timestamptz PRIMARY KEY); INSERT INTO @ VALUES ('2025-10-26 00:30Z'), ('2025-10-26 01:30Z')", ""},
		{pg, "CREATE TABLE @ (k int PRIMARY KEY); CREATE TABLE @_heir () INHERITS (@); INSERT INTO @_heir VALUES (1), (1)", ""},
		{file, "CREATE TABLE @ (k INTEGER PRIMARY KEY); INSERT INTO @ VALUES (1), (2)", "k"},
		{file, "CREATE TABLE @ (k TEXT PRIMARY KEY); INSERT INTO @ VALUES ('a'), (NULL)", ""},
		{file, "CREATE TABLE @ (k PRIMARY KEY); INSERT INTO @ VALUES (1), ('1')", ""},
		{file, "CREATE TABLE @ (k DATE PRIMARY KEY); INSERT INTO @ VALUES ('2025-01-02'), ('2025/1/2')", ""},
	} {
		table := fmt.Sprint("t", i)
		c.from.Run(t, strings.ReplaceAll(c.setUp, "@", table))
		copyTable(t, c.from, "table: "+table, "", my, "table: "+table)
		same(t, c.setUp+primaryKey(t, "mariadb", my, table), c.setUp+c.key)
		same(t, my.Text(t, "SELECT count(*) FROM "+table), "2")
	}
}
