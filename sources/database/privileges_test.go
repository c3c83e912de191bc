package database_test

import (
	"fmt"
	"strings"
	"testing"

	"decant/sources/database/dbtest"
)

var mysqls = map[string]opener{"mariadb": dbtest.MariaDB, "mysql": dbtest.MySQL}

// accountWith returns the URL of a new account that has only the given rights.
func accountWith(t *testing.T, db dbtest.Database, rights string) string {
	t.Helper()
	name := db.Name + "narrow"
	db.Run(t, "CREATE USER "+name+"@localhost; GRANT "+rights+" TO "+name+"@localhost")
	return strings.Replace(db.URL, db.Name+"@", name+"@", 1)
}

func TestAnOrdinaryAccountWritesInEveryMode(t *testing.T) {
	on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
		for mode, rows := range []string{"1,a", "2,b", "3,c", "3,d"} {
			succeeds(t, write(t, db.URL, "table: t, keys: [id], mode: "+[]string{"create", "replace", "append", "upsert"}[mode], "id,v\n"+rows))
		}
		same(t, db.Text(t, "SELECT * FROM t ORDER BY id"), "2|b\n3|d")
	})
}

func TestReplaceSparesATableThatTheAccountCannotSee(t *testing.T) {
	for _, action := range []string{"CASCADE", "SET NULL", "RESTRICT"} {
		t.Run(action, func(t *testing.T) {
			on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
				db.Run(t, `CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2);
					CREATE TABLE child (id int, FOREIGN KEY (id) REFERENCES t (id) ON DELETE `+action+`); INSERT INTO child VALUES (1)`)
				fails(t, write(t, accountWith(t, db, "SELECT, INSERT, DELETE ON t"), "table: t, mode: replace", "id\n1\n"), "foreign key")
				same(t, db.Text(t, "SELECT * FROM child UNION ALL SELECT COUNT(*) FROM t"), "1\n2")
			})
		})
	}
}

func TestReplaceTakesNoTriggerForAForeignKey(t *testing.T) {
	on(t, mysqls, func(t *testing.T, kind string, db dbtest.Database) {
		db.Run(t, `CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2); CREATE TABLE gone (n int); INSERT INTO gone VALUES (0);
			CREATE TRIGGER counts AFTER DELETE ON t FOR EACH ROW UPDATE gone SET n = n + 1`)
		if kind == "mariadb" { // its counters take the trigger's table for one that a key leads to
			fails(t, write(t, db.URL, "table: t, mode: replace", "id\n7\n"), "GRANT REFERENCES")
			showEveryKey(t, db)
		}
		succeeds(t, write(t, db.URL, "table: t, mode: replace", "id\n7\n"))
		same(t, db.Text(t, "SELECT * FROM t UNION ALL SELECT * FROM gone"), "7\n2")
	})
}

func TestReplaceLosesNoTriggerThatTheAccountCannotSee(t *testing.T) {
	on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, `CREATE TABLE t (id int) ENGINE=MyISAM; CREATE TABLE plain (id int) ENGINE=MyISAM;
			CREATE TRIGGER doubles BEFORE INSERT ON t FOR EACH ROW SET NEW.id = 2 * NEW.id`)
		url := accountWith(t, db, "SELECT, INSERT, DELETE, CREATE, DROP, ALTER ON "+db.Name+".*")
		fails(t, write(t, url, "table: t, mode: replace", "id\n1\n"), "triggers")
		succeeds(t, write(t, db.URL, "table: plain, mode: replace", "id\n1\n"))
	})
}

func TestReplaceSparesATableThatRefersToAPartition(t *testing.T) {
	t.Parallel()
	db := dbtest.PostgreSQL(t)
	db.Run(t, `CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (9);
		CREATE TABLE child (id int REFERENCES low ON DELETE CASCADE); INSERT INTO t VALUES (1); INSERT INTO child VALUES (1)`)
	fails(t, write(t, db.URL, "table: t, mode: replace", "id\n1\n"), "those of child")
}

func TestTheRightsThatTheManualListsWillDo(t *testing.T) {
	on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
		url := accountWith(t, db, "CREATE, INSERT, ALTER, DROP ON "+db.Name+".*")
		succeeds(t, write(t, url, "table: t, keys: [id]", "id,v\n1,a\n"))
		for mode, rights := range map[string]string{"append": "INSERT", "upsert": "SELECT, INSERT, UPDATE, CREATE TEMPORARY TABLES"} {
			db.Run(t, fmt.Sprintf("DELETE FROM t; REVOKE ALL, GRANT OPTION FROM %[1]snarrow@localhost; GRANT %[2]s ON %[1]s.* TO %[1]snarrow@localhost",
				db.Name, rights))
			succeeds(t, write(t, url, "table: t, mode: "+mode, "id,v\n2,b\n"))
		}
	})
}
