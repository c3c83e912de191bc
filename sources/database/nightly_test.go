package database_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"decant/sources"
	"decant/sources/database"
	"decant/sources/database/dbtest"
	"decant/sources/database/driver"
	"decant/sources/database/postgres"
)

var everyDialect = map[string]opener{
	"mariadb": dbtest.MariaDB, "mysql": dbtest.MySQL, "postgresql": dbtest.PostgreSQL, "sqlite": dbtest.SQLite,
}

func TestReplaceWhere(t *testing.T) {
	on(t, everyDialect, func(t *testing.T, _ string, db dbtest.Database) {
		const fields = "table: t, mode: replace, where: 'day = ${day} AND who <> ${who} -- one day'"
		holds := func(want string) {
			t.Helper()
			same(t, db.Text(t, "SELECT n FROM t ORDER BY n"), want)
		}
		fails(t, write(t, db.URL, fields, "day,who,n\n2025-01-01,a,1\n"), "exactly the new rows")
		succeeds(t, write(t, db.URL, fields, "day,who,n\n2025-01-02,a,2\n"))
		succeeds(t, write(t, db.URL, "table: t, mode: append", "day,who,n\n2025-01-01,a,1\n2025-01-02,O'Hara\\,3\n,a,4\n"))
		succeeds(t, write(t, db.URL, fields, "day,who,n\n2025-01-02,a,8\n2025-01-02,b,9\n"))
		holds("1\n3\n4\n8\n9")
		for _, stray := range []string{"2025-01-03", ""} {
			fails(t, write(t, db.URL, fields, "day,who,n\n2025-01-02,a,5\n"+stray+",a,6\n"), "exactly the new rows")
		}
		fails(t, write(t, db.URL, fields, "day,who,n\n"), "allow_empty")
		fails(t, write(t, db.URL, "table: t, mode: append, where: n = 1", "n\n1\n"), "only with mode: replace")
		holds("1\n3\n4\n8\n9")
		succeeds(t, write(t, db.URL, fields+", allow_empty: true", "day,who,n\n"))
		holds("1\n3\n4")
	})
}

func testSyncAndDelete(t *testing.T, db dbtest.Database, options string) {
	holds := func(want string) {
		t.Helper()
		same(t, db.Text(t, "SELECT * FROM t ORDER BY a, b"), want)
	}
	fails(t, write(t, db.URL, "table: t, mode: delete, keys: [a]", "a\n1\n"), "doesn't exist")
	db.Run(t, "CREATE TABLE t (a int, b varchar(9), v int UNIQUE, PRIMARY KEY (a, b))"+options+
		"; INSERT INTO t VALUES (1, 'x', 1), (1, 'y', 2), (2, 'x', 3)")
	succeeds(t, write(t, db.URL, "table: t, mode: sync", "a,b,v\n1,x,7\n2,x,3\n2,y,2\n"))
	const synced = "1|x|7\n2|x|3\n2|y|2"
	holds(synced)
	fails(t, write(t, db.URL, "table: t, mode: sync", "a,b,v\n"), "allow_empty")
	fails(t, write(t, db.URL, "table: t, mode: sync", "a,b,v\n8,x,5\n9,x,5\n"), "cannot write")
	succeeds(t, write(t, db.URL, "table: t, mode: delete", "a,b\n"))
	holds(synced)
	succeeds(t, write(t, db.URL, "table: t, mode: delete", "why,b,a\nold,x,2\ntwice,x,2\nabsent,y,1\n"))
	holds("1|x|7\n2|y|2")
	succeeds(t, write(t, db.URL, "table: t, mode: sync, allow_empty: true", "a,b,v\n"))
	holds("")
}

func TestSyncAndDelete(t *testing.T) {
	on(t, everyDialect, func(t *testing.T, _ string, db dbtest.Database) { testSyncAndDelete(t, db, "") })
}

func TestUpdateAddsNoRow(t *testing.T) {
	test := func(t *testing.T, db dbtest.Database, engine string) {
		db.Run(t, "CREATE TABLE t (id int PRIMARY KEY, a varchar(9), b int NOT NULL)"+engine+"; INSERT INTO t VALUES (1, 'x', 5), (2, 'y', 6)")
		fails(t, write(t, db.URL, "table: t, mode: update", "id,a\n1,new\n3,z\n"), `no row with the key "3"`)
		same(t, db.Text(t, "SELECT * FROM t ORDER BY id"), "1|x|5\n2|y|6")
		succeeds(t, write(t, db.URL, "table: t, mode: update, on_missing: skip", "id,a\n1,new\n3,z\n"))
		succeeds(t, write(t, db.URL, "table: t, mode: update", "id\n2\n"))
		same(t, db.Text(t, "SELECT * FROM t ORDER BY id"), "1|new|5\n2|y|6")
		fails(t, write(t, db.URL, "table: absent, mode: update, keys: [id]", "id\n2\n"), "absent")
	}
	on(t, everyDialect, func(t *testing.T, _ string, db dbtest.Database) {
		test(t, db, "")
		succeeds(t, write(t, db.URL, "table: t, mode: update, on_bad_row: reject", "id,b\n1,\n2,7\n"))
		same(t, db.Text(t, "SELECT b FROM t ORDER BY id"), "5\n7")
	})
	t.Run("MyISAM", func(t *testing.T) {
		on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) { test(t, db, " ENGINE=MyISAM") })
	})
}

func TestNightlyModesOnMyISAM(t *testing.T) {
	on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
		testSyncAndDelete(t, db, " ENGINE=MyISAM")
		fails(t, write(t, db.URL, "table: t, mode: replace, where: a = 1", "a,b\n1,x\n"), "no transactions")
	})
}

// deletingTwo are outputs that delete the row 2 of a table that has 1 and 2, and their inputs.
var deletingTwo = map[string]string{
	"table: t, mode: sync":                         "id\n1\n",
	"table: t, mode: delete":                       "id\n2\n",
	"table: t, mode: replace, where: 'id >= ${n}'": "id\n3\n",
}

func TestNoDeletionCascades(t *testing.T) {
	on(t, everyDialect, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, `CREATE TABLE t (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES t (id) ON DELETE CASCADE);
			INSERT INTO t VALUES (2, NULL), (1, 2)`)
		for fields, input := range deletingTwo {
			fails(t, write(t, db.URL, fields, input), "foreign key")
		}
		succeeds(t, write(t, db.URL, "table: t, mode: replace", "id\n1\n2\n"))
		db.Run(t, "CREATE TABLE child (id int, FOREIGN KEY (id) REFERENCES t (id) ON DELETE SET NULL)")
		for fields, input := range deletingTwo {
			fails(t, write(t, db.URL, fields, input), "child")
		}
	})
}

func TestNoDeletionChangesOrOrphansAHiddenTable(t *testing.T) {
	for name, more := range map[string]string{
		"alone":     "DO 0",
		"trigger":   "CREATE TRIGGER counts AFTER DELETE ON t FOR EACH ROW UPDATE gone SET n = n + 1",
		"cascading": "ALTER TABLE t ADD FOREIGN KEY (up) REFERENCES t (id) ON DELETE CASCADE",
		"holding":   "ALTER TABLE t ADD FOREIGN KEY (up) REFERENCES t (id)",
	} {
		t.Run(name, func(t *testing.T) {
			on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
				db.Run(t, `CREATE TABLE t (id int PRIMARY KEY, up int); INSERT INTO t VALUES (1, NULL), (2, 1);
					CREATE TABLE gone (n int); INSERT INTO gone VALUES (0);
					CREATE TABLE child (id int, FOREIGN KEY (id) REFERENCES t (id) ON DELETE CASCADE); INSERT INTO child VALUES (2); `+more)
				url := accountWith(t, db, "SELECT, INSERT, UPDATE, DELETE ON t")
				db.Run(t, fmt.Sprintf("GRANT CREATE TEMPORARY TABLES ON %[1]s.* TO %[1]snarrow@localhost", db.Name))
				fails(t, write(t, url, "table: t, mode: replace", "id\n1\n"), "foreign key")
				for fields, input := range deletingTwo {
					fails(t, write(t, url, fields, input), "foreign key")
				}
				same(t, db.Text(t, "SELECT id FROM child JOIN t USING (id)"), "2")
				db.Run(t, fmt.Sprintf("GRANT REFERENCES ON %[1]s.* TO %[1]snarrow@localhost", db.Name))
				fails(t, write(t, url, "table: t, mode: replace", "id\n1\n"), "those of child")
			})
		})
	}
}

func TestTheRightsForTheNightlyModesWillDo(t *testing.T) {
	on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1), (2, 2)")
		url := accountWith(t, db, "SELECT, DELETE ON "+db.Name+".*")
		fails(t, write(t, url, "table: t, mode: delete", "id\n1\n"), "grant it CREATE TEMPORARY TABLES")
		db.Run(t, fmt.Sprintf("GRANT CREATE TEMPORARY TABLES ON %[1]s.* TO %[1]snarrow@localhost", db.Name))
		succeeds(t, write(t, url, "table: t, mode: delete", "id\n1\n"))
		db.Run(t, "GRANT INSERT, UPDATE ON t TO "+db.Name+"narrow@localhost")
		succeeds(t, write(t, url, "table: t, mode: sync", "id,v\n3,3\n"))
		same(t, db.Text(t, "SELECT * FROM t"), "3|3")
	})
}

func TestUpsertTouchesOnlyRowsThatDiffer(t *testing.T) {
	on(t, everyDialect, func(t *testing.T, kind string, db dbtest.Database) {
		columns, trigger := "v varchar(9), f float, j json", "INSERT INTO touched VALUES (NEW.id)"
		switch kind {
		case "sqlite":
			columns, trigger = "v text COLLATE NOCASE, f real, j json text", "BEGIN "+trigger+"; END"
		case "postgresql":
			db.Run(t, "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN "+trigger+"; RETURN NEW; END'")
			trigger = "EXECUTE FUNCTION note()"
		}
		db.Run(t, "CREATE TABLE t (id int PRIMARY KEY, "+columns+"); CREATE TABLE touched (id int)")
		db.Run(t, "CREATE TRIGGER notes AFTER UPDATE ON t FOR EACH ROW "+trigger)
		const unchanged = "id,v,f,j\n1,a,0.1,[1]\n2,,,\n"
		succeeds(t, write(t, db.URL, "table: t, mode: upsert", unchanged+"3,a,1,\n4,a,1,\n5,a,1234567,\n6,a,,\n7,a,1,[1]\n"))
		succeeds(t, write(t, db.URL, "table: t, mode: upsert", unchanged+"3,A,1,\n4,\"a \",1,\n5,a,1234568,\n6,a,0,\n7,a,1,[2]\n"))
		same(t, db.Text(t, "SELECT id FROM touched ORDER BY id"), "3\n4\n5\n6\n7")
	})
}

func TestKeysRepeatByTheirIndexInSQLite(t *testing.T) {
	for _, table := range []string{"(k text COLLATE NOCASE PRIMARY KEY, v)", "(k text, v, UNIQUE (k COLLATE NOCASE))"} {
		db := dbtest.SQLite(t)
		db.Run(t, "CREATE TABLE t "+table+"; INSERT INTO t VALUES ('a@x', 0)")
		fails(t, write(t, db.URL, "table: t, mode: upsert, keys: [k]", "k,v\na@x,1\nA@X,2\n"), "duplicate key")
		succeeds(t, write(t, db.URL, "table: t, mode: sync, keys: [k]", "k,v\nA@X,2\n"))
		same(t, db.Text(t, "SELECT * FROM t"), "a@x|2")
	}
}

func TestReplaceOfATableThatRefersToItself(t *testing.T) {
	on(t, everyDialect, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, `CREATE TABLE t (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES t (id));
			INSERT INTO t VALUES (1, NULL), (2, 1), (3, 2); CREATE TABLE child (id int, FOREIGN KEY (id) REFERENCES t (id))`)
		succeeds(t, write(t, db.URL, "table: t, mode: replace", "id,up\n4,\n5,4\n"))
		db.Run(t, "INSERT INTO child VALUES (4)")
		fails(t, write(t, db.URL, "table: t, mode: replace", "id\n6\n"), "foreign key")
		same(t, db.Text(t, "SELECT id FROM t ORDER BY id"), "4\n5")
	})
}

func TestCreateWithoutTheRightToRenameLeavesNothing(t *testing.T) {
	on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
		fails(t, write(t, accountWith(t, db, "CREATE, INSERT ON "+db.Name+".*"), "table: t", "id\n1\n"), "ALTER and DROP")
		same(t, db.Text(t, "SHOW TABLES"), "")
	})
}

func TestNewTableOfManyTextColumns(t *testing.T) {
	on(t, mysqls, func(t *testing.T, kind string, db dbtest.Database) {
		header := "id"
		for i := range 400 {
			header += fmt.Sprint(",c", i)
		}
		input := header + "\n1" + strings.Repeat(",x", 400) + "\n"
		const fields = "table: t, mode: upsert, keys: [id]"
		url := accountWith(t, db, "ALL ON "+db.Name+".*")
		if kind == "mysql" {
			fails(t, write(t, url, fields, input), "SESSION_VARIABLES_ADMIN")
			db.Run(t, "GRANT SESSION_VARIABLES_ADMIN ON *.* TO "+db.Name+"narrow@localhost")
		}
		succeeds(t, write(t, url, fields, input))
		succeeds(t, write(t, url, fields, strings.ReplaceAll(input, "x", "y")))
		same(t, db.Text(t, "SELECT c399 FROM t"), "y")
	})
}

// It changes the whole server's settings, so it runs before the parallel tests.
func TestUpsertOnAStrictlyReplicatedMySQL(t *testing.T) {
	db := dbtest.MySQL(t)
	db.Run(t, `CREATE TABLE t (k text, v int, id int PRIMARY KEY DEFAULT 1, UNIQUE (k(9)));
		SET GLOBAL sql_require_primary_key = 1, GLOBAL enforce_gtid_consistency = ON, GLOBAL binlog_format = STATEMENT`)
	defer db.Run(t, "SET GLOBAL sql_require_primary_key = 0, GLOBAL enforce_gtid_consistency = DEFAULT, GLOBAL binlog_format = ROW")
	succeeds(t, write(t, db.URL, "table: t, mode: upsert, keys: [k]", "k,v\na,1\n"))
	succeeds(t, write(t, db.URL, "table: t, mode: sync, keys: [k]", "k,v\nb,2\n"))
	same(t, db.Text(t, "SELECT k, v FROM t"), "b|2")
}

// It changes the whole server's settings, so it runs before the parallel tests.
func TestReplaceLosesNoTriggerThatAPartialRevokeHides(t *testing.T) {
	db := dbtest.MySQL(t)
	db.Run(t, `SET GLOBAL partial_revokes = ON; CREATE TABLE t (id int) ENGINE=MyISAM;
		CREATE TRIGGER doubles BEFORE INSERT ON t FOR EACH ROW SET NEW.id = 2 * NEW.id`)
	url := accountWith(t, db, "SELECT, INSERT, DELETE, CREATE, DROP, ALTER, TRIGGER ON *.*")
	defer db.Run(t, "DROP USER "+db.Name+"narrow@localhost; SET GLOBAL partial_revokes = OFF")
	db.Run(t, fmt.Sprintf("REVOKE TRIGGER ON %[1]s.* FROM %[1]snarrow@localhost", db.Name))
	fails(t, write(t, url, "table: t, mode: replace", "id\n1\n"), "triggers")
}

func TestStagedRowsEndWithTheTransaction(t *testing.T) {
	t.Parallel()
	db := dbtest.PostgreSQL(t)
	db.Run(t, "CREATE TABLE t (id int)")
	// One connection serves two writes in turn, as behind a pool.
	endpoint, err := postgres.Dialect{}.Complete(endpointOf(t, db.URL))
	succeeds(t, err)
	c, err := postgres.Dialect{}.Dial(t.Context(), endpoint, driver.Options{Writes: true, Zone: time.UTC})
	succeeds(t, err)
	defer c.Close()
	for range 2 {
		succeeds(t, c.Exec("BEGIN"))
		succeeds(t, postgres.Dialect{}.CreateStaging(c, driver.Staging{
			Name: "staged", Like: driver.TableName{Name: "t"}, Columns: []driver.ColumnDefinition{{Name: "id"}},
		}))
		succeeds(t, c.Exec("COMMIT"))
	}
}

func endpointOf(t *testing.T, address string) driver.Endpoint {
	t.Helper()
	u, err := url.Parse(address)
	succeeds(t, err)
	password, _ := u.User.Password()
	return driver.Endpoint{User: u.User.Username(), Password: password, Host: u.Hostname(), Port: u.Port(), Database: u.Path[1:]}
}

func TestWriteUnderRowSecurity(t *testing.T) {
	t.Parallel()
	db := dbtest.PostgreSQL(t)
	db.Run(t, fmt.Sprintf(`CREATE TABLE t (id int); INSERT INTO t VALUES (10); ALTER TABLE t ENABLE ROW LEVEL SECURITY;
		CREATE POLICY small ON t USING (id < 10); CREATE ROLE %[1]sguest LOGIN PASSWORD 'guest'; GRANT ALL ON t TO %[1]sguest`, db.Name))
	guest, err := url.Parse(db.URL)
	succeeds(t, err)
	guest.User = url.UserPassword(db.Name+"guest", "guest")
	succeeds(t, write(t, guest.String(), "table: t, mode: replace", "id\n1\n"))
	succeeds(t, write(t, guest.String(), "table: t, mode: append", "id\n2\n"))
	fails(t, write(t, guest.String(), "table: t, mode: append", "id\n11\n"), "row-level security policy")
	same(t, db.Text(t, "SELECT id FROM t ORDER BY id"), "1\n2\n10")
}

func TestUpsertCarriesAnIdentityThatIsNotTheKey(t *testing.T) {
	t.Parallel()
	db := dbtest.PostgreSQL(t)
	db.Run(t, "CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY, k text UNIQUE, v int); INSERT INTO t (k, v) VALUES ('a', 1)")
	succeeds(t, write(t, db.URL, "table: t, mode: upsert, keys: [k]", "id,k,v\n1,a,2\n7,b,3\n"))
	fails(t, write(t, db.URL, "table: t, mode: upsert, keys: [k]", "id,k,v\n5,a,4\n"), "is an identity")
	same(t, db.Text(t, "SELECT * FROM t ORDER BY id"), "1|a|2\n7|b|3")
}

func TestAPartitionAndItsParentAreOneInput(t *testing.T) {
	t.Parallel()
	db := dbtest.PostgreSQL(t)
	db.Run(t, `CREATE TABLE t (id int) PARTITION BY RANGE (id); CREATE TABLE high PARTITION OF t DEFAULT;
		CREATE TABLE middle PARTITION OF t FOR VALUES FROM (0) TO (9) PARTITION BY RANGE (id);
		CREATE TABLE low PARTITION OF middle DEFAULT; INSERT INTO t VALUES (1), (20)`)
	for source, output := range map[string]string{"table: low": "t", "query: SELECT * FROM low": "t", "table: t": "low"} {
		_, err := read(t, db.URL, source, "output: {database: '${db}', mode: replace, table: "+output+"}")
		fails(t, err, "also an input")
	}
	_, err := read(t, db.URL, "table: low", "steps: [{derive: {name: id, formula: id + 10}}]",
		"output: {database: '${db}', mode: append, table: high}")
	succeeds(t, err)
	same(t, db.Text(t, "SELECT id FROM t ORDER BY id"), "1\n11\n20")
}

func TestSyncIsRefusedForWindows(t *testing.T) {
	_, err := (&database.Output{Table: "t", Mode: "sync"}).Appending(sources.Env{})
	fails(t, err, "each window would replace")
}

func TestSyncCascadesNoUpdate(t *testing.T) {
	on(t, everyDialect, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, `CREATE TABLE t (id int PRIMARY KEY, code int UNIQUE, v int); INSERT INTO t VALUES (1, 5, 0);
			CREATE TABLE child (code int, FOREIGN KEY (code) REFERENCES t (code) ON UPDATE CASCADE); INSERT INTO child VALUES (5)`)
		succeeds(t, write(t, db.URL, "table: t, mode: sync", "id,code,v\n1,5,1\n2,6,1\n"))
		fails(t, write(t, db.URL, "table: t, mode: sync", "id,code,v\n1,7,1\n"), "would change with it")
		fails(t, write(t, db.URL, "table: t, mode: sync", "id,code,v\n2,6,1\n"), "foreign key")
		same(t, db.Text(t, "SELECT * FROM child"), "5")
	})
}

func TestRowsThatLackARequiredColumnOnlyUpdate(t *testing.T) {
	test := func(t *testing.T, db dbtest.Database, engine string) {
		db.Run(t, "CREATE TABLE t (id int PRIMARY KEY, a int, needed int NOT NULL)"+engine+"; INSERT INTO t VALUES (1, 0, 7), (2, 0, 8)")
		succeeds(t, write(t, db.URL, "table: t, mode: upsert", "id,a\n1,1\n"))
		succeeds(t, write(t, db.URL, "table: t, mode: sync", "id\n1\n"))
		for _, mode := range []string{"upsert", "sync", "append", "replace"} {
			fails(t, write(t, db.URL, "table: t, mode: "+mode, "id,a\n3,3\n"), "needed")
		}
		same(t, db.Text(t, "SELECT * FROM t"), "1|1|7")
	}
	on(t, all, func(t *testing.T, _ string, db dbtest.Database) {
		test(t, db, "")
		rejects, _, err := reject(t, db.URL, "table: t, mode: upsert", "id,a\n3,3\n1,2\n", false)
		succeeds(t, err)
		same(t, fmt.Sprint(len(rejects), " ", db.Text(t, "SELECT * FROM t")), "1 1|2|7")
	})
	t.Run("MyISAM", func(t *testing.T) {
		on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) { test(t, db, " ENGINE=MyISAM") })
	})
}

func TestTriggerMaySetARequiredColumn(t *testing.T) {
	on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, `CREATE TABLE t (id int, twice int NOT NULL); CREATE TRIGGER doubles BEFORE INSERT ON t FOR EACH ROW SET NEW.twice = 2 * NEW.id`)
		succeeds(t, write(t, db.URL, "table: t, mode: append", "id\n4\n"))
		same(t, db.Text(t, "SELECT * FROM t"), "4|8")
	})
}
