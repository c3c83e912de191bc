package database_test

import (
	"strings"
	"testing"

	"decant/engine"
	"decant/engine/spec"
	"decant/sources"
	"decant/sources/database"
	"decant/sources/database/dbtest"
)

func instantType(kind string) string {
	if kind == "postgresql" {
		return "timestamptz"
	}
	return "timestamp(3) NULL"
}

func TestTimesAreTheServersOwn(t *testing.T) {
	on(t, servers, func(t *testing.T, kind string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (id int PRIMARY KEY, at "+instantType(kind)+"); INSERT INTO t VALUES (1, '2025-06-01 02:00:00.125')")
		succeeds(t, write(t, db.URL, "table: t, mode: append", "id,at\n2,2025-06-01 02:00:00.125\n3,\n"))
		succeeds(t, write(t, db.URL, "table: t, mode: upsert", "id,at\n4,2025-05-31T18:00:00.125Z\n"))
		got, err := read(t, db.URL, "query: 'SELECT at, COUNT(*) n FROM t WHERE at IS NOT NULL GROUP BY at'")
		succeeds(t, err)
		same(t, strings.ReplaceAll(got, "+08", ""), "at,n\n2025-06-01 02:00:00.125,3")
	})
}

func TestDefaultsKeepTheServersClock(t *testing.T) {
	on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (at timestamp NULL, loaded datetime DEFAULT CURRENT_TIMESTAMP)")
		for _, zone := range []string{"", "timezone: America/New_York"} {
			succeeds(t, write(t, db.URL, "table: t, mode: append", "at\n2025-01-01 00:00\n", zone))
		}
		same(t, db.Text(t, "SELECT at, TIMESTAMPDIFF(HOUR, loaded, NOW()) FROM t ORDER BY at"), "2025-01-01 00:00:00|0\n2025-01-01 13:00:00|0")
	})
}

// readAfter returns the first column of the rows after a cursor, and the next cursor, for a recipe with no timezone.
func readAfter(t *testing.T, url string, s database.Selection) (firsts, last string) {
	t.Helper()
	address, err := database.Connection{Database: spec.Template(url)}.Resolve(sources.Env{ZoneUnset: true})
	succeeds(t, err)
	s.Origins = origins
	rows, err := database.Read(t.Context(), address, s)
	succeeds(t, err)
	succeeds(t, engine.Each(t.Context(), rows.Stream, func(b *engine.Batch) error {
		for row := range b.Rows {
			firsts += string(b.Columns[0].Bytes(row)) + " "
		}
		return nil
	}))
	return firsts, rows.Next
}

func TestServerWhoseClocksChange(t *testing.T) {
	t.Parallel()
	db, _ := dbtest.StrictMariaDB(t)
	db.Run(t, "CREATE TABLE t (id int, at timestamp NULL, KEY (at))")
	const fields = "table: t, mode: append"
	succeeds(t, write(t, db.URL, fields, "id,at\n1,2025-07-01 14:00\n2,2025-10-26T00:45:00Z\n3,2025-10-26T01:15:00Z\n4,2025-12-01 13:00\n"))
	reads(t, db.URL, "query: SELECT at FROM t", "at\n2025-07-01 12:00:00\n2025-10-26 00:45:00\n2025-10-26 01:15:00\n2025-12-01 12:00:00", inUTC)
	fails(t, write(t, db.URL, fields, "id,at\n5,2025-03-30 02:30\n"), "2025-03-30 02:30")
	ids, _ := readAfter(t, db.URL, database.Selection{Table: "t", Cursor: "at", After: "2025-10-26 00:45:00"})
	same(t, ids, "3 4")
}

func TestCursorThatWasSavedInUTCResumes(t *testing.T) {
	on(t, servers, func(t *testing.T, kind string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (id int, at "+instantType(kind)+"); INSERT INTO t VALUES (1, '2025-01-01 08:00'), (2, '2025-01-01 08:00:01.5'), (3, '2025-01-01 08:00:02')")
		computed, offset := "CAST(at AS datetime(3))", ""
		if kind == "postgresql" {
			computed, offset = "at::timestamp", "+00"
		}
		const saved = "2025-01-01 00:00:00"
		query := "SELECT id, " + computed + " AS seen FROM t"
		for _, s := range []database.Selection{
			{Table: "t", Cursor: "at", After: saved + offset},
			{Query: "SELECT * FROM t", Cursor: "at", After: saved + offset},
			{Query: query, Cursor: "seen", After: saved},
			{Query: query + " WHERE id > 1", Cursor: "seen"},
		} {
			for _, want := range []string{"2 3", "3", "3"} {
				var ids string
				ids, s.After = readAfter(t, db.URL, s)
				same(t, ids, want)
			}
		}
	})
}

func TestZoneBeyondMariaDBsOffsets(t *testing.T) {
	on(t, mysqls, func(t *testing.T, kind string, db dbtest.Database) {
		const zone = "timezone: Pacific/Kiritimati"
		db.Run(t, "CREATE TABLE t (at timestamp NULL); CREATE VIEW v AS SELECT HOUR(at) AS h FROM t")
		succeeds(t, write(t, db.URL, "table: t, mode: append", "at\n2025-01-01 14:00\n", zone))
		same(t, db.Text(t, "SELECT at FROM t"), "2025-01-01 08:00:00")
		reads(t, db.URL, "table: t", "at\n2025-01-01 14:00:00", zone)
		for _, fields := range []string{"table: v", "query: SELECT HOUR(at) AS h FROM t"} {
			if kind == "mysql" {
				reads(t, db.URL, fields, "h\n14", zone)
				continue
			}
			_, err := read(t, db.URL, fields, zone)
			fails(t, err, "load its zone tables")
		}
	})
}

// repeatedHour makes a table with a row before, in each pass of, and after the hour that Berlin's clocks repeat.
const repeatedHour = `CREATE TABLE t (id int PRIMARY KEY, at timestamp(1) NULL); CREATE TABLE twin LIKE t; SET time_zone = '+00:00';
	INSERT INTO t VALUES (1, '2025-10-25 23:30'), (2, '2025-10-26 00:30:00.5'), (3, '2025-10-26 01:30'), (4, '2025-10-26 02:30');
	SET time_zone = DEFAULT`

const shifts = "SELECT GROUP_CONCAT(ROUND(UNIX_TIMESTAMP(twin.at) - UNIX_TIMESTAMP(t.at))) FROM t JOIN twin USING (id)"

func TestCopyMovesNoTimeOfARepeatedHour(t *testing.T) {
	t.Parallel()
	db, _ := dbtest.StrictMariaDB(t)
	db.Run(t, repeatedHour)
	const output = "output: {database: '${db}', table: twin, mode: replace}"
	for _, source := range []string{"table: t", "query: SELECT * FROM t ORDER BY id"} {
		_, err := read(t, db.URL, source, output)
		fails(t, err, `:2: "2025-10-26 02:30:00.5" is a TIMESTAMP from an hour that the clocks show twice`)
		for _, zone := range []string{inUTC, "timezone: Europe/Berlin"} {
			reads(t, db.URL, source, "", output, zone)
			same(t, db.Text(t, shifts), "0,0,0,0")
		}
	}
	reads(t, db.URL, "query: 'SELECT * FROM t WHERE id IN (1, 4)'", "", output)
	same(t, db.Text(t, shifts), "0,0")
	succeeds(t, write(t, db.URL, "table: twin, mode: append", "id,at\n9,2025-10-26 02:30\n")) // it never was an instant

	pg := dbtest.PostgreSQL(t)
	pg.Run(t, "CREATE TABLE twin (id int, at timestamptz); ALTER DATABASE "+pg.Name+" SET timezone = 'Europe/Berlin'")
	_, err := read(t, db.URL, "table: t", "output: {database: '"+pg.URL+"', table: twin, mode: append}")
	fails(t, err, "the clocks show twice")
}

func TestRepeatedHourInAZoneThatTheServerKnows(t *testing.T) {
	on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
		// Other tests need a server that lacks Berlin, so it learns one autumn of Paris.
		db.Run(t, repeatedHour+`; INSERT IGNORE INTO mysql.time_zone VALUES (1, 'N'); INSERT IGNORE INTO mysql.time_zone_name VALUES ('Europe/Paris', 1);
			INSERT IGNORE INTO mysql.time_zone_transition_type VALUES (1, 0, 3600, 0, 'CET'), (1, 1, 7200, 1, 'CEST');
			INSERT IGNORE INTO mysql.time_zone_transition VALUES (1, 1743296400, 1), (1, 1761440400, 0)`)
		const zone, output = "timezone: Europe/Paris", "output: {database: '${db}', table: twin, mode: replace}"
		reads(t, db.URL, "table: t",
			"id,at\n1,2025-10-26 01:30:00.0\n2,2025-10-26 02:30:00.5+02:00\n3,2025-10-26 02:30:00.0+01:00\n4,2025-10-26 03:30:00.0", zone)
		reads(t, db.URL, "table: t", "", output, zone)
		same(t, db.Text(t, shifts), "0,0,0,0")
		_, err := read(t, db.URL, "query: SELECT * FROM t ORDER BY id", output, zone)
		fails(t, err, "the clocks show twice")
	})
}

func TestRepeatedHourWithNoOffsetIsTheLaterOne(t *testing.T) {
	on(t, servers, func(t *testing.T, kind string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (at "+instantType(kind)+")")
		succeeds(t, write(t, db.URL, "table: t, mode: append", "at\n2025-11-02 01:30\n", "timezone: America/New_York"))
		same(t, db.Text(t, "SELECT COUNT(*) FROM t WHERE at = '2025-11-02 14:30'"), "1") // the servers are at +08:00
	})
}
