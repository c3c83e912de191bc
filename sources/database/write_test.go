package database_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"decant/engine/diag"
	"decant/sources/database"
	"decant/sources/database/dbtest"
)

// counted returns CSV of the ids from 1 to count, and more lines.
func counted(count int, more string) string {
	var text strings.Builder
	text.WriteString("id\n")
	for id := range count {
		fmt.Fprintln(&text, id+1)
	}
	return text.String() + more
}

func TestModes(t *testing.T) {
	on(t, all, testModes)
}

func TestModesWithoutTransactions(t *testing.T) {
	on(t, map[string]opener{"MyISAM": dbtest.MariaDB, "Aria": dbtest.MariaDB}, testModes)
}

func testModes(t *testing.T, kind string, db dbtest.Database) {
	holds := func(want string) {
		t.Helper()
		same(t, db.Text(t, "SELECT id, name FROM t ORDER BY id"), want)
	}
	succeeds(t, write(t, db.URL, "table: t, keys: id", "id,name\n1,a\n"))
	if kind == "MyISAM" || kind == "Aria" {
		db.Run(t, "ALTER TABLE t ENGINE="+kind)
	}
	db.Run(t, "ALTER TABLE t ADD COLUMN code int; CREATE UNIQUE INDEX by_code ON t (code)")
	fails(t, write(t, db.URL, "table: t", "id\n9\n"), "exists already")
	succeeds(t, write(t, db.URL, "table: t, mode: append", "NAME,id,code\nb,2,5\n"))
	succeeds(t, write(t, db.URL, "table: t, mode: upsert", "id,name\n1,新\n3,\n"))
	const before = "1|新\n2|b\n3|NULL"
	holds(before)
	for _, c := range []struct{ fields, input, words string }{
		{"mode: append", "id\n8\n1\n", "unique|duplicate"},
		{"mode: append", "id,names\n8,x\n", `did you mean "name"`},
		{"mode: replace", counted(30_000, "1\n"), "unique|duplicate"},
		{"mode: replace", counted(30_000, "1,2\n"), "in.csv:30002"},
		{"mode: replace", "id\n", "allow_empty"},
		{"mode: upsert", "id,name\n1,x\n1,y\n", "duplicate key"},
		{"mode: upsert", "id,name,code\n1,x,\n8,y,5\n", "unique|duplicate"},
		{"mode: upsert, keys: code", "id,code\n8,\n", "in.csv:2: column \"code\" takes no null"},
		{"mode: upsert, keys: name", "id,name\n1,x\n", "unique indexes"},
	} {
		forSQLite, forOthers, differs := strings.Cut(c.words, "|")
		if differs && kind != "sqlite" {
			forSQLite = forOthers
		}
		fails(t, write(t, db.URL, "table: t, "+c.fields, c.input), forSQLite)
		holds(before)
	}
	succeeds(t, write(t, db.URL, "table: t, mode: replace", "id,name,code\n7,z,1\n"))
	holds("7|z")
	if _, err := db.Exec("INSERT INTO t (id, code) VALUES (8, 1)"); err == nil {
		t.Error("the index is gone")
	}
	succeeds(t, write(t, db.URL, "table: t, mode: replace, allow_empty: true", "id\n"))
	holds("")
}

func TestFailedCreateLeavesNothing(t *testing.T) {
	on(t, all, func(t *testing.T, kind string, db dbtest.Database) {
		if write(t, db.URL, "table: t, keys: id", counted(30_000, "1\n")) == nil {
			t.Fatal("a key was written twice")
		}
		if kind != "sqlite" {
			same(t, db.Text(t, "SELECT table_name FROM information_schema.tables WHERE table_schema IN ('public', '"+db.Name+"')"), "")
		} else if _, err := os.Stat(db.URL); err == nil {
			t.Error("the file is left")
		}
	})
}

func TestCreateKeepsEveryCell(t *testing.T) {
	on(t, all, func(t *testing.T, _ string, db dbtest.Database) {
		const input = "id,code,long,price,at,text\n" +
			"1,007,12345678901234567890,1.25,2025-01-02 03:04:05,\"tab\tline\r\n\\N \\ 😀\"\n" +
			"2,,1,-0.75,,\"\"\n3,1,,,,\\.\n4,2,,,,NULL\n"
		succeeds(t, write(t, db.URL, "table: t, keys: id", input))
		reads(t, db.URL, "table: t", input)
		succeeds(t, write(t, db.URL, "table: spelt", "n,day,ok\n\"1,234.5\",2025年1月2日,true\n"))
		reads(t, db.URL, "query: 'SELECT n, day FROM spelt WHERE ok'", "n,day\n1234.5,2025-01-02")
		succeeds(t, write(t, db.URL, "table: late", counted(200_000, "0.5\n")))
		same(t, db.Text(t, "SELECT count(*), min(id) FROM late"), "200001|0.5")
	})
}

func TestTableToTableCopy(t *testing.T) {
	on(t, all, func(t *testing.T, kind string, db dbtest.Database) {
		setUp, twin, want := mariaDBValues, "CREATE TABLE twin LIKE t", mariaDBText
		switch kind {
		case "postgresql":
			setUp, twin, want = postgresValues, "CREATE TABLE twin (LIKE t INCLUDING ALL)", postgresText
		case "sqlite":
			setUp, twin, want = sqliteValues, "CREATE TABLE twin AS SELECT * FROM t LIMIT 0", sqliteText
		}
		if kind == "mysql" { // its JSON holds floats
			want = strings.Replace(want, "1.10}", "1.1}", 1)
		}
		db.Run(t, setUp+";"+twin)
		reads(t, db.URL, "table: t", "", "output: {database: '${db}', table: twin, mode: append}", "timezone: America/New_York")
		reads(t, db.URL, "table: twin", want, inUTC)
		reads(t, db.URL, "table: t", "", "output: {database: '${db}', table: made}")
		same(t, db.Text(t, "SELECT x FROM made WHERE id = 1"), "\x00\xff\n")
	})
}

func TestValueThatWouldChangeFailsTheWrite(t *testing.T) {
	type refusal struct{ column, fits, changes, words string }
	const repeatedMember = `"{""a"":1,""a"":2}"`
	shared := []refusal{
		{"int", "2.0", "1.5", "rounded"}, {"int", "1e3", "007", "leading zeros"}, {"int", "1", "12abc", "not a number"},
		{"smallint", "32767", "32768", "out of range"}, {"decimal(5, 2)", "1.230", "1.239", "rounded"},
		{"float4", "0.1", "16777217", "rounded"}, {"float8", "0.10000000000000001", "9007199254740993", "rounded"},
		{"varchar(2)", "茶水", "ab ", "cut"}, {"date", "2025-01-02 00:00", "2025-01-02 03:04:05", "cut"},
		{"date", "2025/1/2", "2025-02-30", "2025-02-30|column"},
		{"timestamp(0)", "2025-01-02 03:04:05.0", "2025-01-02 03:04:05.5", "rounded"}, {"time(1)", "03:04:05.1", "03:04:05.12", "rounded"},
		{"timestamp(6)", "2025-01-02T03:04:05.123456+08:00", "2025-01-02 03:04:05.1234567", "rounded"}, {"json", "[1]", "[1", "cannot write"},
	}
	mariaDB := append([]refusal{
		{"char(3)", "a", "a ", "trailing spaces"}, {"enum('a', 'b')", "b", "2", "choices"},
		{"set('a', 'b')", `"a,b"`, "3", "choices"}, {"year", "2025", "25", "year"},
		{"varchar(3) CHARACTER SET latin1", "é", "茶", "incorrect string"},
		{"bit(2)", "3", "4", "column 'v'"}, {"varbinary(1)", `\xff`, `\xffff`, "column 'v'"},
		{"time", "-100:30", "1030", "not a time"}, {"time", "10:00:00", "2025-01-02 10:00:00", "not a time"},
		{"binary(2)", `\x00ff`, `\xff`, "padded"}, {"bit(64)", "18446744073709551615", "-1", "out of range"},
	}, shared...)
	cases := map[string][]refusal{
		"mariadb": mariaDB, "mariadb-strict": mariaDB,
		"mysql": append([]refusal{
			{"json", `"[1.10,18446744073709551615]"`, "[123456789012345678901234]", "rounded"}, {"json", "[1e300]", "[12345678901234567.89]", "rounded"},
			{"json", "{}", repeatedMember, "repeated"}, {"date", "0000-00-00", "2025-00-10", "2025-00-10"},
		}, mariaDB...),
		"postgresql": append([]refusal{
			{"numeric(5, -2)", "1200", "1250", "rounded"}, {"time", "3:04 PM", "2025-01-02 03:04", "cut"},
			{"money", "1.25", "1.255", "rounded"}, {"money", `"$1,500.25"`, `"1,5"`, "another amount"},
			{"jsonb", "[12345678901234567.89]", repeatedMember, "repeated"}, {"price", "1.23", "1.239", "rounded"},
			{"interval day", "1 mon 2 days 00:00", "1 day 03:00", "cut"}, {"interval year to month", "P1Y2M", "1.5 months", "cut"},
			{"timestamptz(0)", "0044-03-15 12:00:00+08:05:43 BC", "0044-03-15 12:00:00.5+00 BC", "rounded"},
		}, shared...),
		"sqlite": {
			{"INTEGER", "9223372036854775807", "12345678901234567891", "rounded"}, {"INTEGER", "word", "007", "leading zeros"},
			{"ANY", "7", "007", "leading zeros"},
			{"REAL", "0.1", "9007199254740993", "rounded"}, {"DECIMAL(30, 2)", "1.10", "1234567890123456789.25", "rounded"},
		},
	}
	on(t, all, func(t *testing.T, kind string, db dbtest.Database) {
		if kind == "postgresql" {
			db.Run(t, "CREATE DOMAIN amount AS numeric(5, 2); CREATE DOMAIN price AS amount")
		}
		for i, c := range cases[kind] {
			table := fmt.Sprint("t", i)
			db.Run(t, "CREATE TABLE "+table+" (v "+c.column+")")
			fields := "mode: append, table: " + table
			if err := write(t, db.URL, fields, "v\n"+c.fits+"\n"); err != nil {
				t.Errorf("%s: %v", c.column, err)
			}
			words, forMariaDB, differs := strings.Cut(c.words, "|")
			if differs && kind != "postgresql" {
				words = forMariaDB
			}
			if kind == "mysql" && words == "incorrect string" {
				words = "latin1"
			}
			fails(t, write(t, db.URL, fields, "v\n"+c.fits+"\n"+c.changes+"\n"), words)
			same(t, db.Text(t, "SELECT count(*) FROM "+table), "1")
		}
	})
}

func TestInstantsAreWrittenInTheRecipesZone(t *testing.T) {
	on(t, servers, func(t *testing.T, kind string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (at "+map[string]string{"mariadb": "timestamp", "mysql": "timestamp", "postgresql": "timestamptz"}[kind]+" PRIMARY KEY)")
		const zone = "timezone: Europe/Berlin"
		succeeds(t, write(t, db.URL, "table: t, mode: append", "at\n2025-01-01 13:00\n2025-07-01 14:00\n2025-10-26T00:30:00Z\n", zone))
		got, err := read(t, db.URL, "table: t", inUTC)
		succeeds(t, err)
		same(t, strings.ReplaceAll(got, "+00", ""), "at\n2025-01-01 12:00:00\n2025-07-01 12:00:00\n2025-10-26 00:30:00")
		fails(t, write(t, db.URL, "table: t, mode: append", "at\n2025-03-30 02:30\n", zone), "skip")
	})
}

func TestReplaceSparesOtherTables(t *testing.T) {
	on(t, all, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, `CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1);
			CREATE TABLE child (id int, FOREIGN KEY (id) REFERENCES t (id) ON DELETE CASCADE); INSERT INTO child VALUES (1)`)
		fails(t, write(t, db.URL, "table: t, mode: replace", "id\n1\n"), "those of child")
		same(t, db.Text(t, "SELECT * FROM child"), "1")
	})
}

func TestSourceTableIsNoOutput(t *testing.T) {
	on(t, all, func(t *testing.T, kind string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (id int); INSERT INTO t VALUES (1)")
		other := map[string]string{"postgresql": "public.t", "sqlite": "T"}[kind]
		if other == "" {
			other = db.Name + ".t"
		}
		for source, table := range map[string]string{"table: t": other, "table: " + other: "t", "query: SELECT id FROM t": "t"} {
			byName := strings.Replace(db.URL, "127.0.0.1", "localhost", 1)
			_, err := read(t, db.URL, source, "output: {mode: replace, table: "+table+", database: '"+byName+"'}")
			fails(t, err, "also an input")
			if diag.AsUsage(err) == nil {
				t.Errorf("%v is no fault of the call", err)
			}
		}
	})
}

func TestConnectionCutDuringWrite(t *testing.T) {
	on(t, servers, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (-7)")
		for _, fields := range []string{"table: made", "table: t, mode: append", "table: t, mode: replace", "table: t, mode: upsert"} {
			fails(t, write(t, db.CutAfter(t, 100_000), fields, counted(100_000, "")), "connection to the server was lost")
			same(t, db.Text(t, "SELECT * FROM t"), "-7")
		}
		tables, err := database.Tables(t.Context(), resolve(t, db.URL))
		succeeds(t, err)
		same(t, strings.TrimPrefix(strings.Join(tables, " "), "public."), "t")
	})
}

func TestTableLeftByKilledWriterIsCleared(t *testing.T) {
	t.Parallel()
	db := dbtest.MariaDB(t)
	db.SetMaxOpenConns(1) // a lock belongs to its connection
	db.Run(t, "CREATE TABLE _decant_unfinished_dead (id int); CREATE TABLE _decant_unfinished_live (id int)")
	db.Run(t, "DO GET_LOCK('_decant_unfinished_live', 0)")
	succeeds(t, write(t, db.URL, "table: t", "id\n1\n"))
	same(t, db.Text(t, "SHOW TABLES"), "_decant_unfinished_live\nt")
}

func TestSourceTableIsNoOutputByItsSocketEither(t *testing.T) {
	on(t, servers, func(t *testing.T, kind string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (id int); INSERT INTO t VALUES (1)")
		host := map[string]string{"mariadb": db.Address, "mysql": db.Address, "postgresql": "127.0.0.1"}[kind]
		socket := strings.Replace(db.URL, host, "", 1) + "?socket=" + db.Socket
		link := filepath.Join(t.TempDir(), "link")
		succeeds(t, os.Symlink(db.Socket, link))
		linked := strings.Replace(socket, db.Socket, link, 1)
		for from, to := range map[string]string{db.URL: socket, socket: db.URL, linked: socket} {
			_, err := read(t, from, "table: t", "output: {mode: append, table: t, database: '"+to+"'}")
			fails(t, err, "also an input")
		}
	})
}

func TestInputWithNoColumnsAddsNothing(t *testing.T) {
	on(t, all, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")
		for _, fields := range []string{"mode: append", "mode: upsert", "mode: upsert, keys: [id]"} {
			_, err := replay(t.Context(), t, db.URL, "source: {file: in.csv, format: json}\noutput: {database: '${db}', table: t, "+fields+"}", "[]")
			succeeds(t, err)
		}
		same(t, db.Text(t, "SELECT * FROM t"), "1")
	})
}

func TestWordAmongNumbersNamesTheCures(t *testing.T) {
	on(t, servers, func(t *testing.T, _ string, db dbtest.Database) {
		fails(t, write(t, db.URL, "table: t", "n\n1\nNA\n2\n"), "the source's nulls")
	})
}

func TestGeneratedColumnTakesNoValue(t *testing.T) {
	on(t, all, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (a int PRIMARY KEY, twice int GENERATED ALWAYS AS (a * 2) STORED)")
		for _, mode := range []string{"append", "upsert"} {
			fails(t, write(t, db.URL, "table: t, mode: "+mode, "a,twice\n1,9\n"), "twice")
		}
		succeeds(t, write(t, db.URL, "table: t, mode: append", "a\n4\n"))
		same(t, db.Text(t, "SELECT * FROM t"), "4|8")
	})
}

func TestNameInAnotherCaseMakesNoSecondTable(t *testing.T) {
	on(t, servers, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE orders (id int)")
		fails(t, write(t, db.URL, "table: Orders, mode: append", "id\n1\n"), `there is "orders"`)
		succeeds(t, write(t, db.URL, "table: Orders", "id\n1\n"))
		succeeds(t, write(t, db.URL, "table: Orders, mode: append", "id\n2\n"))
		same(t, db.Text(t, "SELECT count(*) FROM orders"), "0")
	})
}
