package e2e

import (
	"cmp"
	"strings"
	"testing"

	"decant/sources/database/dbtest"
)

// night is a change to a table, and the rows that --once then gives.
type night struct{ change, want string }

var engines = map[string]func(testing.TB) dbtest.Database{
	"mariadb": dbtest.MariaDB, "mysql": dbtest.MySQL, "postgresql": dbtest.PostgreSQL, "sqlite": dbtest.SQLite,
}

// followNights runs a recipe with --once after each change. source is the rest of the source's fields.
func followNights(t *testing.T, db dbtest.Database, source, steps string, nights ...night) {
	t.Helper()
	folder := folderWith(t, "r.yaml", "version: 1\nsource: {database: '"+db.URL+"', "+source+"}\nsteps: ["+steps+"]\n")
	for _, n := range nights {
		db.Run(t, n.change)
		_, rows, _ := strings.Cut(replay(t, folder, nil, "r.yaml", "--once"), "\n")
		if got := strings.Join(strings.Fields(rows), " "); got != n.want {
			t.Errorf("%s after %q: got %q, want %q", source, n.change, got, n.want)
		}
	}
	db.Run(t, "drop table t")
}

func TestOnceLosesNoRowThatTies(t *testing.T) {
	t.Parallel()
	const onlyV = "{select: {columns: [v]}}"
	for name, open := range engines {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := open(t)
			for _, from := range []string{"table: t", "query: select * from t"} {
				followNights(t, db, from+", cursor: c", onlyV,
					night{"create table t (c int, v int); insert into t values (5, 1), (5, 2)", "1 2"},
					night{"delete from t where v = 1; insert into t values (5, 3)", "3"})
				followNights(t, db, from+", cursor: c", onlyV,
					night{"create table t (id int primary key, c int, v int); insert into t values (1, 5, 1)", "1"},
					night{"update t set v = 2", "2"},
					night{"alter table t add w int; insert into t values (2, 5, 3, 0)", "3"},
					night{"alter table t drop column w; insert into t values (3, 5, 4)", "4"})
			}
			followNights(t, db, `query: "select t.*, ${window_end} as at from t", cursor: c`, onlyV,
				night{"create table t (id int, c int, v int); insert into t values (1, 5, 1)", "1"},
				night{"update t set v = 9; insert into t values (2, 5, 2)", "2"})
			followNights(t, db, "table: t, cursor: c", onlyV,
				night{"create table t (c float, v int); insert into t values (0.7, 1), (1.1, 2)", "1 2"},
				night{"insert into t values (1.1, 3)", "3"})
			caseless := map[string]string{"sqlite": "text collate nocase", "postgresql": "text collate caseless"}[name]
			if name == "postgresql" {
				db.Run(t, "create collation caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
			}
			followNights(t, db, "table: t, cursor: c", onlyV,
				night{"create table t (v int primary key, c " + cmp.Or(caseless, "varchar(9) collate utf8mb4_general_ci") + ");" +
					"insert into t values (1, 'a'), (2, 'b'), (3, 'B')", "1 2 3"},
				night{"insert into t values (4, 'b')", "4"},
				night{"insert into t values (5, 'B'), (6, 'c')", "5 6"})
		})
	}
}

func TestOnceCountsAnEditedRowOnce(t *testing.T) {
	t.Parallel()
	const sum = "{group: {aggregates: [{op: sum, column: v}]}}"
	for name, open := range engines {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := open(t)
			followNights(t, db, "table: t, cursor: c, lookback: 100000", sum,
				night{"create table t (k int primary key, c smallint, v int); insert into t values (1, 5, 10)", "10"},
				night{"update t set v = 15, c = 6; insert into t values (2, 4, 1)", "1"},
				night{"update t set v = 16 where k = 1", ""})
			followNights(t, db, "query: select * from t, cursor: c, lookback: 2.5", sum,
				night{"create table t (c int, v int); insert into t values (1, 1), (5, 10)", "11"},
				night{"update t set v = 15 where c = 5; insert into t values (3, 2)", "2"})
		})
	}
}

func TestOnceStopsAtANullCursor(t *testing.T) {
	t.Parallel()
	db := dbtest.SQLite(t)
	db.Run(t, "create table t (id int, c int); insert into t values (1, 1), (2, null)")
	run := startLive(t, folderWith(t, "r.yaml", "version: 1\nsource: {database: '"+db.URL+"', table: t, cursor: c}\n"), "r.yaml")
	if status, said := run.stop(nil), run.file("stderr"); status != 1 || !strings.Contains(said, `"c" is null in 1 row`) {
		t.Errorf("exit status %d: %s", status, said)
	}
}
