package e2e

import (
	"strings"
	"testing"

	"decant/sources/database/dbtest"
)

// ownConnections counts the connections of the account that decant uses.
const ownConnections = "SELECT count(*) FROM information_schema.processlist WHERE user = DATABASE()"

func TestWorkbenchStaysWithTheFirstPartOfAHugeTable(t *testing.T) {
	t.Parallel()
	db, folder := dbtest.MariaDB(t), t.TempDir()
	db.Run(t, "CREATE TABLE 订单 (id int PRIMARY KEY, shop int) ENGINE=MyISAM SELECT seq AS id, seq MOD 40 AS shop FROM seq_1_to_600000")
	s := openScreen(t, folder, db.URL, "--table", "订单").shows("only the first 10,000 of about 600,000 rows", "A read all")
	db.Await(t, ownConnections, "0")
	s.press("/").shows("Search the first rows").press("599999", enter).shows("no cell in the first rows")
	s.press("gm").shows("only a part has been read")
	s.press("=").shows("1 row × 2 columns · exact", "asked the server", "`id` = 1").lacks("A read all")

	s.press("u", "l=").shows("`shop` = 1", "from a part of 订单 (about 600,000 rows)")
	s.press(ctrlS, enter).shows("saved").press("w", enter).shows("wrote 15,000 rows")
	s.press("A").shows("15,000 rows × 2 columns · exact").press("[").shows("only the first 10,000")
	s.press("A").shows("600,000 rows × 2 columns · exact")
	db.Await(t, ownConnections, "0")
}

func TestWorkbenchStopsATablesQuery(t *testing.T) {
	t.Parallel()
	db, folder := dbtest.MariaDB(t), t.TempDir()
	// A view has no estimate, and this one has no index either.
	db.Run(t, "CREATE VIEW endless AS SELECT seq + 0 AS n FROM seq_1_to_99999999999; CREATE TABLE small SELECT 1 AS n")
	s := openScreen(t, folder, db.URL, "--table", "endless").shows("only the first 10,000 rows of a huge table")
	db.Await(t, ownConnections, "0")

	s.press("A").shows("reading…", "SELECT * FROM").press(escape).shows("the query was stopped", "only the first 10,000 rows")
	db.Await(t, ownConnections, "0")

	s.press("=").shows("asking the server", "`n` = 1", "esc stops").press(escape)
	s.shows("step 1: the query was stopped", "showing the rows before the fault", "A read all")
	db.Await(t, ownConnections, "0")

	s.press("x").shows("a part of endless").press("x").shows("esc stops")
	s.press("o").shows("table").press("table", enter).shows("2 tables").press("small", enter).shows("1 row × 1 column")
	db.Await(t, ownConnections, "0")
}

// Only the cells tell the scale of a numeric, and the first part has none with decimals.
func TestWorkbenchTrustsNoTypeThatAPartOfATableSuggests(t *testing.T) {
	t.Parallel()
	db := dbtest.PostgreSQL(t)
	db.Run(t, "CREATE TABLE t WITH (autovacuum_enabled = off) AS "+
		"SELECT id, CASE id WHEN 500100 THEN 1.255 WHEN 1 THEN 1.5 ELSE 2 END AS price FROM generate_series(1, 500100) id")
	folder := folderWith(t, "r.yaml", "version: 1\nparams: {id: 500100}\nsource: {database: '"+db.URL+"', table: t}\n"+
		"steps: [{filter: {where: 'id = ${id}'}}, {filter: {where: price * 2 > 0}}]\n")
	openScreen(t, folder, "r.yaml", "--set", "id=7").shows("step 2 of 2", "1 row × 2 columns · exact").press("w", enter).shows("wrote 1 row")
	s := openScreen(t, folder, "r.yaml").shows("step 2 of 2", "A read all").press(ctrlS).shows("saved")
	if saved := readFile(t, folder, "r.yaml"); strings.Contains(saved, "types") {
		t.Errorf("a guess was pinned:\n%s", saved)
	}
	s.press("A").shows("1 row × 2 columns · exact", "1.255")
}
