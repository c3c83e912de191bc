package database_test

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"decant/sources/database/dbtest"
	"decant/sources/database/driver"
	"decant/sources/database/postgres"
)

// hideChild makes a table in another database, on which the test's account has no rights, and returns its name.
func hideChild(t *testing.T, db dbtest.Database, key string, value int) string {
	t.Helper()
	db.Run(t, fmt.Sprintf("CREATE DATABASE %[1]sother; CREATE TABLE %[1]sother.child (k int, FOREIGN KEY (k) REFERENCES %[1]s.%[2]s); "+
		"INSERT INTO %[1]sother.child VALUES (%[3]d)", db.Name, key, value))
	return db.Name + "other.child"
}

func showEveryKey(t *testing.T, db dbtest.Database) {
	t.Helper()
	db.Run(t, "GRANT REFERENCES ON *.* TO "+db.Name+"@localhost")
}

// keepBusy has another session update rows until the test ends.
func keepBusy(t *testing.T, db dbtest.Database) {
	t.Helper()
	db.Run(t, "CREATE TABLE busy (n int); INSERT INTO busy VALUES (0)")
	var working sync.WaitGroup
	working.Go(func() {
		for t.Context().Err() == nil {
			_, _ = db.ExecContext(context.Background(), "UPDATE busy SET n = n + 1")
		}
	})
	t.Cleanup(working.Wait)
}

func TestNoDeletionChangesOrOrphansATableInAnotherDatabase(t *testing.T) {
	for name, more := range map[string]string{
		"alone":     "DO 0",
		"trigger":   "CREATE TRIGGER counts AFTER DELETE ON t FOR EACH ROW UPDATE gone SET n = n + 1",
		"idle":      "CREATE TRIGGER idles AFTER DELETE ON t FOR EACH ROW UPDATE gone SET n = n",
		"cascading": "ALTER TABLE t ADD FOREIGN KEY (up) REFERENCES t (id) ON DELETE CASCADE",
		"holding":   "ALTER TABLE t ADD FOREIGN KEY (up) REFERENCES t (id)",
	} {
		t.Run(name, func(t *testing.T) {
			on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
				db.Run(t, `CREATE TABLE t (id int PRIMARY KEY, up int); INSERT INTO t VALUES (1, NULL), (2, 1);
					CREATE TABLE gone (n int); INSERT INTO gone VALUES (0); `+more)
				child := hideChild(t, db, "t (id) ON DELETE CASCADE", 2)
				fails(t, write(t, db.URL, "table: t, mode: replace", "id\n1\n"), "foreign key")
				for fields, input := range deletingTwo {
					fails(t, write(t, db.URL, fields, input), "foreign key")
				}
				same(t, db.Text(t, "SELECT k FROM "+child+" JOIN t ON id = k"), "2")
				showEveryKey(t, db)
				fails(t, write(t, db.URL, "table: t, mode: replace", "id\n1\n"), "those of child")
			})
		})
	}
}

// It disturbs the whole server's counters, so it runs before the parallel tests.
func TestReplaceOnABusyMySQL(t *testing.T) {
	db := dbtest.MySQL(t)
	db.Run(t, `CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE free LIKE t; CREATE TABLE bare (id int);
		INSERT INTO t WITH RECURSIVE n AS (SELECT 1 i UNION SELECT i + 1 FROM n WHERE i < 100) SELECT 100 * a.i + b.i FROM n a, n b;
		INSERT INTO free TABLE t; INSERT INTO bare TABLE t`)
	child := hideChild(t, db, "t (id) ON DELETE CASCADE", 101)
	keepBusy(t, db)
	fails(t, write(t, db.URL, "table: t, mode: replace", "id\n1\n"), "foreign key")
	same(t, db.Text(t, "SELECT k FROM "+child+" JOIN t ON id = k"), "101")
	for _, table := range []string{"free", "bare"} {
		succeeds(t, write(t, db.URL, "mode: replace, table: "+table, "id\n1\n"))
		same(t, db.Text(t, "SELECT id FROM "+table), "1")
	}
}

func TestSyncCascadesNoUpdateThroughAGeneratedColumn(t *testing.T) {
	on(t, all, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, `CREATE TABLE t (id int PRIMARY KEY, n int, v int, code int GENERATED ALWAYS AS (n + 1) STORED UNIQUE);
			CREATE TABLE child (k int, FOREIGN KEY (k) REFERENCES t (code) ON UPDATE CASCADE);
			INSERT INTO t (id, n) VALUES (1, 4); INSERT INTO child VALUES (5)`)
		succeeds(t, write(t, db.URL, "table: t, mode: sync", "id,n,v\n1,4,1\n2,9,1\n"))
		fails(t, write(t, db.URL, "table: t, mode: sync", "id,n,v\n1,6,1\n2,9,1\n"), "foreign key")
		same(t, db.Text(t, "SELECT k FROM child"), "5")
	})
}

func TestSyncCascadesNoUpdateThroughAnyIndexToAHiddenTable(t *testing.T) {
	for changed, columns := range map[string]string{"n": "code int AS (n) STORED, UNIQUE (code)", "code": "code int DEFAULT 5, KEY (code)"} {
		t.Run(changed, func(t *testing.T) {
			on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
				db.SetMaxOpenConns(1)
				db.Run(t, "SET @a = 0 /*!80400 , restrict_fk_on_non_standard_key = OFF */; "+
					"CREATE TABLE t (id int PRIMARY KEY, n int, "+columns+"); INSERT INTO t (id, n) VALUES (1, 5)")
				child := hideChild(t, db, "t (code) ON UPDATE CASCADE", 5)
				fails(t, write(t, db.URL, "table: t, mode: sync", "id,"+changed+"\n1,7\n"), "foreign key")
				same(t, db.Text(t, "SELECT k FROM "+child), "5")
			})
		})
	}
}

func TestSyncCascadesNoUpdateToAHiddenTable(t *testing.T) {
	on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, `CREATE TABLE t (id int PRIMARY KEY, code int UNIQUE, v int); INSERT INTO t VALUES (1, 5, 0);
			CREATE TABLE free LIKE t; INSERT INTO free SELECT * FROM t`)
		child := hideChild(t, db, "t (code) ON UPDATE CASCADE", 5)
		succeeds(t, write(t, db.URL, "table: t, mode: sync", "id,code,v\n1,5,1\n"))
		fails(t, write(t, db.URL, "table: t, mode: sync", "id,code,v\n1,7,1\n"), "foreign key")
		same(t, db.Text(t, "SELECT k FROM "+child), "5")
		showEveryKey(t, db)
		succeeds(t, write(t, db.URL, "table: free, mode: sync", "id,code,v\n1,7,1\n"))
		same(t, db.Text(t, "SELECT code FROM free"), "7")
	})
}

func TestWhereGoesByTheRecipesZone(t *testing.T) {
	on(t, servers, func(t *testing.T, kind string, db dbtest.Database) {
		// In UTC, the first is on the day before and the second on the day itself.
		db.Run(t, "CREATE TABLE t (id int, at "+instantType(kind)+"); INSERT INTO t VALUES (1, '2025-01-02 07:00'), (2, '2025-01-03 07:00')")
		const fields, input = "table: t, mode: replace, where: 'DATE(at) = ${day}'", "id,at\n3,2025-01-02 12:00\n"
		succeeds(t, write(t, db.URL, fields, input, inUTC))
		same(t, db.Text(t, "SELECT id FROM t ORDER BY id"), "1\n3")
		if kind != "postgresql" {
			fails(t, write(t, db.URL, fields, input, "timezone: Europe/Berlin"), "does not know the time zone")
			succeeds(t, write(t, db.URL, fields, input, "timezone: Asia/Kathmandu"))
		}
	})
}

func TestWhereDeletesNothingByAMisreadValue(t *testing.T) {
	on(t, servers, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (n int, day date); INSERT INTO t VALUES (0, '2025-01-01')")
		for _, where := range []string{"day >= ${who}", "n = ${who}", "day >= 'soon'"} {
			fails(t, write(t, db.URL, `table: t, mode: replace, where: "`+where+`"`, "n,day\n0,2025-01-03\n"), "cannot write")
		}
		same(t, db.Text(t, "SELECT COUNT(*) FROM t WHERE day = '2025-01-01'"), "1")
	})
}

func TestWhereFollowsTheServersClocksThroughTheYear(t *testing.T) {
	t.Parallel()
	db, _ := dbtest.StrictMariaDB(t)
	db.Run(t, "CREATE TABLE t (at timestamp NULL)")
	for _, day := range []string{"2025-01-02", "2025-07-02"} {
		succeeds(t, write(t, db.URL, "table: t, mode: replace, where: DATE(at) = '"+day+"'", "at\n"+day+" 00:30\n"+day+" 23:30\n"))
	}
}

// It changes the whole server's settings, so it runs before the parallel tests.
func TestWhereKeepsTheServersGrammar(t *testing.T) {
	for _, open := range mysqls {
		db := open(t)
		db.Run(t, "CREATE TABLE t (a int, b int); INSERT INTO t VALUES (1, 1), (1, 2), (2, 2); SET GLOBAL sql_mode = 'ANSI'")
		err := write(t, db.URL, `table: t, mode: replace, where: '"a" || b = 12'`, "a,b\n1,2\n")
		db.Run(t, "SET GLOBAL sql_mode = DEFAULT")
		succeeds(t, err)
		same(t, db.Text(t, "SELECT * FROM t ORDER BY a, b"), "1|1\n1|2\n2|2")
	}
}

func TestRowSecuritySparesNoRowInSilence(t *testing.T) {
	t.Parallel()
	db := dbtest.PostgreSQL(t)
	db.Run(t, fmt.Sprintf(`CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 0), (2, 0); ALTER TABLE t ENABLE ROW LEVEL SECURITY;
		CREATE POLICY reads ON t FOR SELECT USING (true); CREATE POLICY own ON t USING (id <> 2);
		CREATE ROLE %[1]sguest LOGIN PASSWORD 'guest'; GRANT ALL ON t TO %[1]sguest`, db.Name))
	guest, err := url.Parse(db.URL)
	succeeds(t, err)
	guest.User = url.UserPassword(db.Name+"guest", "guest")
	fails(t, write(t, guest.String(), "table: t, mode: replace", "id\n3\n"), "account delete")
	for fields, input := range deletingTwo {
		fails(t, write(t, guest.String(), fields, input), "account delete")
	}
	for _, mode := range []string{"upsert", "update"} {
		fails(t, write(t, guest.String(), "table: t, mode: "+mode, "id,v\n1,5\n2,5\n"), "account update")
	}
	succeeds(t, write(t, guest.String(), "table: t, mode: sync", "id,v\n1,7\n2,0\n3,7\n"))
	succeeds(t, write(t, guest.String(), "table: t, mode: delete", "id\n3\n"))
	same(t, db.Text(t, "SELECT * FROM t ORDER BY id"), "1|7\n2|0")
}

func TestAWriteLeavesNoSettingOnAPooledConnection(t *testing.T) {
	t.Parallel()
	db := dbtest.PostgreSQL(t)
	endpoint, err := postgres.Dialect{}.Complete(endpointOf(t, db.URL))
	succeeds(t, err)
	c, err := postgres.Dialect{}.Dial(t.Context(), endpoint, driver.Options{Writes: true, Zone: time.UTC})
	succeeds(t, err)
	defer c.Close()
	succeeds(t, c.Exec(postgres.Dialect{}.Traits().Begin))
	succeeds(t, c.AsReader(func(bool) error { return nil }))
	succeeds(t, c.Exec("COMMIT"))
	left, err := driver.FirstColumn(c, "SELECT name FROM pg_settings WHERE source = 'session'")
	succeeds(t, err)
	same(t, strings.Join(left, " "), "")
}
