package database_test

import (
	"fmt"
	"strings"
	"testing"

	"decant/sources/database/dbtest"
)

func TestWhereThatComesToNothingIsRefused(t *testing.T) {
	t.Setenv("DECANT_TEST_MONTH", "")
	db := dbtest.SQLite(t)
	db.Run(t, "CREATE TABLE t (day text); INSERT INTO t VALUES ('2025-01-01')")
	for where, words := range map[string]string{
		"''": "where is empty", "": "where is empty", "' '": "where is empty", "null": "where is empty",
		`"day LIKE '${env:DECANT_TEST_MONTH}%'"`: "DECANT_TEST_MONTH is empty", "'${n}'": "the whole of where",
	} {
		fails(t, write(t, db.URL, "table: t, where: "+where+", mode: replace", "day\n2025-02-02\n"), words)
	}
	same(t, db.Text(t, "SELECT day FROM t"), "2025-01-01")
}

func TestLongNumberIsNotItsNeighbour(t *testing.T) {
	t.Setenv("DECANT_TEST_ID", "12345678901234567890")
	for kind, open := range servers {
		db := open(t)
		db.Run(t, "CREATE TABLE t (id decimal(20,0), code varchar(20), n int)")
		for _, where := range []string{
			"id = @", "id IN (@, 1)", "id IN ('@', ${n})", "id BETWEEN ${n} AND @", "id = @ + 0", "/* ? */ id - ${n} = @ - 2",
			"code = @", "code IN (@, ${n})", "code BETWEEN @ AND @",
		} {
			where = strings.ReplaceAll(where, "@", "${env:DECANT_TEST_ID}")
			if kind == "postgresql" && strings.ContainsAny(where, "+-") {
				continue // it takes the parameter for an int, and refuses it
			}
			db.Run(t, "DELETE FROM t; INSERT INTO t VALUES (12345678901234567890, '12345678901234567890', 1), (12345678901234567891, '12345678901234567891', 2)")
			reads(t, db.URL, fmt.Sprintf("query: %q", "SELECT n FROM t WHERE "+where), "n\n1")
			succeeds(t, write(t, db.URL, fmt.Sprintf("table: t, mode: replace, where: %q", where), "id,code,n\n12345678901234567890,12345678901234567890,3\n"))
			same(t, kind+where+db.Text(t, "SELECT n FROM t ORDER BY n"), kind+where+"2\n3")
		}
	}
}

// replaceWhere replaces rows by a condition in which @ is a parameter. The one new row is the second of March.
func replaceWhere(t *testing.T, db dbtest.Database, where, value string) error {
	t.Helper()
	db.Run(t, `DELETE FROM t; INSERT INTO t VALUES (1, '2024-02-01', '2024-02-01 10:00:00', '2024-02-01', '01.02.24', '1.1'),
		(2, '2025-03-02', '2025-03-02 10:00:00', '2025-03-02', '02.03.25', '1.10')`)
	t.Setenv("DECANT_TEST_VALUE", value)
	fields := fmt.Sprintf("table: t, mode: replace, where: %q", strings.ReplaceAll(where, "@", "${env:DECANT_TEST_VALUE}"))
	return write(t, db.URL, fields, "n,day,seen,iso,label,version\n3,2025-03-02,2025-03-02 10:00:00,2025-03-02,02.03.25,1.10\n")
}

func TestWhereReadsValuesAsDecantDoes(t *testing.T) {
	type condition struct{ where, value, refusal string }
	const refused = "in where, "
	everywhere := []condition{
		{"day >= @", "01.03.25", refused},
		{"day >= @", "01.03.2025", refused},
		{"day >= @", "01/03/2025", refused},
		{"day >= @", "010325", refused},
		{"@ <= t.day", "1-3-25", refused},
		{"n > 0 AND (day BETWEEN @ AND '2026-01-01')", "01.03.25", refused},
		{"day NOT IN ('2020-01-01', @)", "01.02.24", refused},
		{"DATE(seen) >= @", "01.03.25", refused},
		{"day >= DATE(@)", "01.03.25", refused},
		{"day >= '01.03.25'", "", refused},
		{"day >= 2025-03-01", "", "arithmetic"},
		{"iso >= @", "01.03.25", refused},
		{"iso >= @", "2025-3-1", refused},
		{"iso < @", "2025-03-03 00:00:00", refused},
		{"label >= @", "01.01.25", "order is not that of the dates"},
		{"seen >= @", "2024-02-01T12:00:00+09:00", refused},
		{"n >= @", "1,5", "1,5"},
		{"label = @", "2025-03-02", "compared as text"},
		{"day >= @", "2025-03-01", ""},
		{"day BETWEEN @ AND '2025-12-31' -- it's 01.03.25", "2025-03-01", ""},
		{"seen >= @ AND seen < '2025-03-02 12:00'", "2025-03-01", ""},
		{"iso >= @", "2025-03", ""},
		{"label = @", "02.03.25", ""},
		{"label LIKE @", "02.03.25", ""},
		{"substr(iso, 1, 4) >= @", "2025", ""},
		{"version = @", "1.10", ""},
		{"n + 2 >= '@'", "4", ""},
		{"n IN (SELECT 2 UNION SELECT @)", "3", ""},
	}
	servers := []condition{
		{"CAST(seen AS time) >= @", "1030", "another time"}, {"day >= @", "2024-02-01 12:00", "time of day"}, {"day >= DATE '@'", "01.03.25", refused}, {"day >= @", "20250301", ""},
	}
	mysql := append([]condition{
		{"day >= STR_TO_DATE(@, '%d.%m.%y')", "01.03.25", ""},
		{"version = 1.10", "", "put it in quotes"},
		{"n IN (2, 3, '12345678901234567890')", "", "take the quotes away"},
	}, servers...)
	own := map[string][]condition{
		"mariadb": mysql, "mysql": mysql,
		"postgresql": append([]condition{{"day >= to_date(@, 'DD.MM.YY')", "01.03.25", ""}, {"day >= @", "1 Mar 2025", ""}}, servers...),
		"sqlite": {
			{"day >= @", "20250301", refused},
			{"day >= @", "2025", refused},
			{"seen >= @", "2024-02-01 12:00:00+09:00", refused},
			{"n <= @", "2025-03-01", "no number"},
			{"strftime('%Y', day) >= 2025", "", "put it in quotes"},
			{"n + 0 <= '9'", "", "take the quotes away"},
		},
	}
	for kind, open := range everyDialect {
		db := open(t)
		timestamp := map[bool]string{true: "timestamp", false: "datetime"}[kind == "postgresql"]
		db.Run(t, "CREATE TABLE t (n int, day date, seen "+timestamp+", iso varchar(20), label varchar(9), version varchar(9))")
		for _, c := range append(own[kind], everywhere...) {
			t.Run(kind+" "+c.where+" "+c.value, func(t *testing.T) {
				err, want := replaceWhere(t, db, c.where, c.value), "1\n3"
				if c.refusal == "" {
					succeeds(t, err)
				} else {
					fails(t, err, c.refusal)
					want = "1\n2"
				}
				same(t, db.Text(t, "SELECT n FROM t ORDER BY n"), want)
			})
		}
	}
}

func TestWhereDropsNoZ(t *testing.T) {
	on(t, mysqls, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "CREATE TABLE t (at timestamp NULL); INSERT INTO t VALUES ('2025-03-01 04:00')") // 20:00 in UTC, the day before
		fails(t, write(t, db.URL, `table: t, mode: replace, where: "at >= '2025-03-01T00:00:00Z'"`, "at\n2025-03-02 00:00\n"), "leave the Z out")
	})
}

func TestQueryTakesNoDateInDoubt(t *testing.T) {
	t.Setenv("DECANT_TEST_DAY", "01.03.25")
	for kind, open := range servers {
		db := open(t)
		db.Run(t, "CREATE TABLE t (day date, seen "+instantType(kind)+", label varchar(9)); INSERT INTO t VALUES ('2025-03-01', NULL, '01.03.25')")
		query := func(where string) string {
			return fmt.Sprintf("query: %q", "SELECT day FROM t WHERE "+strings.ReplaceAll(where, "@", "${env:DECANT_TEST_DAY}"))
		}
		for _, where := range []string{"day = @", "seen >= @", "label <> ${who} AND DATE(day) >= '@'", "day IN (@, ${day})", "day BETWEEN @ AND ${day}", "day = DATE '@'"} {
			t.Run(kind+" "+where, func(t *testing.T) {
				_, err := read(t, db.URL, query(where))
				fails(t, err, "as another date")
			})
		}
		formatted := "day = STR_TO_DATE(@, '%d.%m.%y')"
		if kind == "postgresql" {
			formatted = "day = to_date(@, 'DD.MM.YY')"
		}
		for _, where := range []string{"label = @", "label IN (@, ${who}) AND day > ${day}", formatted} {
			reads(t, db.URL, query(where), "day\n2025-03-01")
		}
	}
}
