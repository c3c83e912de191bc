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
