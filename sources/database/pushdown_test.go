package database_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"decant/sources/database/dbtest"
)

// sampled is a column of the table that conditions are tried on. None may have a type that is found from
// its cells: so small a table would then be read whole for that, and never be sent a condition.
type sampled struct {
	name, mysql, postgresql string
	// stored holds the values that the table has, and asked some more that conditions name.
	stored, asked []string
	isText        bool
}

var (
	someTexts = []string{"'a'", "'A'", "'a '", "'ab'", "'é'", "'e'", "'ss'", "'ß'", "''", "'O''Hara'", "'5%'", "'5_'", "'5!'", "'5!x'", "'7'", "'07'"}
	wideTexts = append([]string{"'李'", "'\uf9e1'", "'K'", "'\u212a'", "'e\u0301'", "'😀'", "'😁'"}, someTexts...)
	someTimes = append(everyHour(), "'2025-03-01 23:30:00'", "'2025-03-09 12:00:00'")
	someDays  = []string{"'2025-03-01'", "'2025-03-02'", "'2024-02-29'"}
	moreTimes = append([]string{"'2025-03-01T16:00:00Z'", "'2025-03-01 23:30:00.0000001'", "date '2025-03-03' - 1", "now()"}, someDays...)
	samples   = []sampled{
		{"n", "int", "int", []string{"0", "7", "-7", "70"}, []string{"7.0", "6.5", "1e1", "3 + 4", "99999999999999999999"}, false},
		{"big", "bigint", "bigint", []string{"9007199254740992", "9007199254740993", "7"}, []string{"9007199254740992.5"}, false},
		{"price", "decimal(9,2)", "numeric(9,2)", []string{"1.10", "1.11", "7", "-0.01"}, []string{"1.1", "1.105"}, false},
		{"ratio", "float", "real", []string{"0.1", "7", "1.1"}, nil, false},
		{"born", "year", "smallint", []string{"1970", "2007"}, []string{"70", "7"}, false},
		{"day", "date", "date", someDays, append(someTimes, moreTimes[0], moreTimes[2]), false},
		{"seen", "datetime(6)", "timestamp", someTimes, moreTimes, false},
		{"stamp", "timestamp null", "timestamptz", someTimes, moreTimes, false},
		{"word", "varchar(9)", "text", wideTexts, []string{`'a\'`, "'%'"}, true},
		{"latin", "varchar(9) character set latin1", "char(9)", someTexts, wideTexts, true},
		{"han", "varchar(9) character set gbk", "varchar(9)", []string{"'李'", "'李四'", "'a'", "'A'"}, wideTexts, true},
		{"state", "enum('1', 'a', 'b')", "state", []string{"'1'", "'a'", "'b'"}, []string{"'2'", "'A'"}, true},
	}
)

// everyHour has a time on each side of any bound that a wrong zone would move.
func everyHour() (times []string) {
	for hour := range 48 {
		times = append(times, time.Date(2025, 3, 1, hour, 0, 0, 0, time.UTC).Format("'"+time.DateTime+"'"))
	}
	return times
}

func pickOne[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// fillSamples makes the table keyed, and the same rows with no primary key as heap. Each has an index that gives another order.
func fillSamples(t *testing.T, kind string, db dbtest.Database, random *rand.Rand) {
	var columns, rows []string
	for _, column := range samples {
		columns = append(columns, column.name+" "+map[bool]string{false: column.mysql, true: column.postgresql}[kind == "postgresql"])
	}
	for id := range 120 {
		row := []string{fmt.Sprint(id * 37 % 120)}
		for _, column := range samples {
			values := append([]string{"null"}, column.stored...)
			if id < len(values) { // so that the table has every one
				row = append(row, values[id])
			} else {
				row = append(row, pickOne(random, values))
			}
		}
		rows = append(rows, "("+strings.Join(row, ", ")+")")
	}
	if kind == "postgresql" {
		db.Run(t, "create type state as enum ('1', 'a', 'b')")
	}
	for name, id := range map[string]string{"keyed": "id int primary key", "heap": "id int"} {
		db.Run(t, "create table "+name+" ("+id+", "+strings.Join(columns, ", ")+")")
		db.Run(t, "insert into "+name+" values "+strings.Join(rows, ", "))
		for _, column := range []string{"n", "day", "word", "stamp"} {
			db.Run(t, fmt.Sprintf("create index %[1]s_%[2]s on %[1]s (%[2]s, id)", name, column))
		}
	}
}

func randomCondition(random *rand.Rand, depth int) string {
	if depth > 0 && random.IntN(2) == 0 {
		form := pickOne(random, []string{"(%s and %s)", "(%s or %s)", "not (%s and %s)", "not (%s or %s)"})
		return fmt.Sprintf(form, randomCondition(random, depth-1), randomCondition(random, depth-1))
	}
	column := pickOne(random, samples)
	forms := []string{"C = V", "C = V", "C <> V", "C < V", "C >= V", "V < C", "C in (V, W)", "C not in (V, W)", "C between V and W",
		"C is null", "C is not null", "C in (V, null)"}
	if column.isText {
		forms = append(forms, "starts_with(C, V)", "contains(C, V)", "contains(V, C)", "not contains(C, V)", "lower(C) = V")
	}
	value := func() string {
		return pickOne(random, append(column.asked[:len(column.asked):len(column.asked)], column.stored...))
	}
	return strings.NewReplacer("C", column.name, "V", value(), "W", value()).Replace(pickOne(random, forms))
}

// comparePushed runs steps, in which SOURCE stands for the source, on a table and on a query of it, and returns what the query gives.
// A query is sent as it is written, so nothing is pushed down into it.
func comparePushed(t *testing.T, db dbtest.Database, table, extra, steps, zone string) (want string, refusal error) {
	t.Helper()
	run := func(source string) (string, error) {
		return read(t, db.URL, source+extra, "steps: ["+strings.ReplaceAll(steps, "SOURCE", source)+"]", zone)
	}
	want, refusal = run("query: select * from " + table + map[string]string{"keyed": " order by id"}[table])
	got, err := run("table: " + table)
	if refusal == nil && (err != nil || got != want) {
		t.Errorf("%s of %s%s, %s:\ngot %s%v\nwant %s", steps, table, extra, zone, got, err, want)
	}
	return want, refusal
}

// Each condition has rows at its edge, which the server would leave out if it were sent less carefully. Random ones seldom have.
func TestPushedConditionsKeepTheRowsAtTheirEdges(t *testing.T) {
	const east, west, midnight = "timezone: Etc/GMT-13", "timezone: Etc/GMT+12", "'2025-03-02 00:00:00'"
	cases := []struct {
		extra, zone string
		conditions  []string
	}{
		{"", "", []string{
			"n <= 0", "n >= 7", "not (n < 7)", "not (n > 0)", "not (n <> 7)", "0 < n", "7 > n", "0 <= n", "7 >= n",
			"n = 7 or lower(word) = 'a'", "not (n = 7 and price = 7)", "n < 6.5 and n not in (0, 0.5)",
			"big <> 9007199254740992", "ratio = 0.1", "born < 70 or born > 69",
			"day < timestamp '2025-03-01 00:00:01'", "cast(day as text) = '2025-03-01'", "cast(seen as text) <> '2025-03-01'",
			"word <> 'a'", "word not in ('e', 'ss', '😀')", "word < 'a'", "word > 'Z'", "not contains(word, 'a')", "not starts_with(word, 'a')",
			"contains(word, 'b')", "starts_with(word, '5!')", `word in ('O''Hara', 'a\')`, "latin in ('李', 'a', 'a        ')",
			"han in ('😀', '李')", "state <> 'A'",
		}},
		{", nulls: {n: ['7']}", "", []string{"n is null"}},
		{", types: {n: text}", "", []string{"n <> '07'"}},
		{"", east, []string{"stamp >= " + midnight, "stamp <= " + midnight, "stamp = " + midnight, "stamp <> " + midnight, "seen <= '2025-03-01T12:00:00Z'"}},
		{"", west, []string{"stamp >= " + midnight, "stamp <= " + midnight, "stamp = " + midnight, "seen >= '2025-03-02T00:00:00Z'"}},
	}
	on(t, servers, func(t *testing.T, kind string, db dbtest.Database) {
		fillSamples(t, kind, db, rand.New(rand.NewPCG(15, 0)))
		for _, c := range cases {
			for _, condition := range c.conditions {
				steps := fmt.Sprintf("{filter: {where: %q}}, {select: {columns: [id]}}", condition)
				if want, err := comparePushed(t, db, "heap", c.extra, steps, c.zone); strings.Count(want, "\n") < 2 {
					t.Errorf("%s keeps no row, and so tests nothing: %v", condition, err)
				}
			}
		}
		_, err := comparePushed(t, db, "heap", "", `{filter: {where: "word in ('李', 'K')"}}, `+
			"{join: {with: {database: '${db}', SOURCE}, columns: [id], keys: [word]}}", "")
		succeeds(t, err)
	})
}

// An index takes U+FFFF for the last character, and a space for the first.
func TestAPrefixKeepsRareCharactersThatAnIndexMisses(t *testing.T) {
	on(t, map[string]opener{"mariadb": dbtest.MariaDB, "mysql": dbtest.MySQL}, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "create table t (name varchar(9) collate utf8mb4_bin primary key); insert into t values ('王𠮷'), ('王\t'), ('李')")
		reads(t, db.URL, "table: t", "name\n王\t\n王𠮷", `steps: [{filter: {where: "starts_with(name, '王')"}}]`)
	})
}

// Each key has 64 spellings, and all of them together pass the server's max_allowed_packet.
func TestLongJoinKeysAreNotSent(t *testing.T) {
	t.Parallel()
	db, stem, input := dbtest.MariaDB(t), "KKKKKK"+strings.Repeat("𠮷", 300), "name\n"
	db.Run(t, "create table t (name text character set utf8mb4, n int); insert into t values ('"+stem+"7', 1)")
	for i := range 900 {
		input += fmt.Sprint(stem, i, "\n")
	}
	got, err := replay(t.Context(), t, db.URL,
		"source: {file: in.csv, header: 1}\nsteps: [{join: {with: {database: '${db}', table: t}, keys: [name], kind: inner}}]", input)
	succeeds(t, err)
	same(t, got, "name,n\n"+stem+"7,1")
}

func TestPushedAndUnpushedGiveTheSameRows(t *testing.T) {
	on(t, servers, func(t *testing.T, kind string, db dbtest.Database) {
		random := rand.New(rand.NewPCG(15, uint64(len(kind))))
		fillSamples(t, kind, db, random)
		const cases = 40
		withRows := 0
		for range cases {
			table := pickOne(random, []string{"keyed", "heap"})
			key := pickOne(random, samples).name
			steps := fmt.Sprintf("{filter: {where: %q}}", randomCondition(random, 2))
			steps = pickOne(random, []string{
				steps, steps, steps + ", {select: {columns: [id, n]}}", steps + ", {limit: {rows: 3}}", "{limit: {rows: 9, offset: 2}}, " + steps,
				"{select: {columns: [word, id]}}", "{rename: {columns: {n: big, big: n}}}, " + steps,
				"{limit: {rows: 2, offset: " + fmt.Sprint(random.IntN(100)) + "}}, {join: {with: {database: '${db}', SOURCE}, columns: [id], keys: [" +
					pickOne(random, []string{key, key, key + ", n"}) + "], kind: " + pickOne(random, []string{"left", "inner", "right"}) + "}}",
			})
			zone := pickOne(random, []string{"", "timezone: America/Los_Angeles", "timezone: Pacific/Kiritimati"})
			extra := pickOne(random, []string{"", "", ", nulls: {n: ['7']}"})
			want, _ := comparePushed(t, db, table, extra, steps, zone)
			withRows += min(1, max(0, strings.Count(want, "\n")-1))
		}
		if withRows < cases/2 {
			t.Errorf("only %d of %d cases gave rows", withRows, cases)
		}
	})
}

func TestOnlyEqualJoinKeysAreSent(t *testing.T) {
	on(t, servers, func(t *testing.T, _ string, db dbtest.Database) {
		db.Run(t, "create table t (id int primary key, shop int, name varchar(9))")
		db.Run(t, "insert into t values (10, 1, 'Globex'), (20, 1, 'Ini tech'), (30, 2, 'Globex')")
		for key, want := range map[string]string{
			"{left: name, match: loose}": "", "{left: name, match: similar, similarity: 0.8}": "10", "{left: n, right: id, match: nearest}": "10",
		} {
			got, err := replay(t.Context(), t, db.URL, "source: {file: in.csv}\nsteps: [{join: {with: {database: '${db}', table: t}, keys: ["+
				key+", shop]}}, {select: {columns: [n, id]}}]", "shop,name,n\n1,INITECH,29\n1,Globox,11\n")
			succeeds(t, err)
			same(t, got, "n,id\n29,20\n11,"+want)
		}
	})
}

// The view fails if the server works out a row other than those that are wanted.
func TestTheServerIsAskedForOnlyWhatIsNeeded(t *testing.T) {
	on(t, servers, func(t *testing.T, kind string, db dbtest.Database) {
		db.Run(t, "create table t (id int primary key, day date, name varchar(9))")
		db.Run(t, "insert into t values (1, '2025-01-01', '王芳'), (2, '2025-01-02', 'Ada'), (3, '2025-01-03', 'Lin')")
		db.Run(t, "create view v as select id, day, name, (select id from t other where other.id <= t.id) as trap from t")
		_, err := read(t, db.URL, "table: v")
		fails(t, err, "more than")
		const want = "id,day,name,trap\n1,2025-01-01,王芳,1"
		steps := []string{
			"filter: {where: id < 2}", "filter: {where: name = '王芳'}", `filter: {where: "starts_with(name, '王') and length(name) > 1"}`,
			"filter: {where: \"day <= date '2025-01-08' - 7\"}", "filter: {where: not (id > 1 or day is null)}",
			"filter: {where: cast(day as text) = '2025-01-01'}",
		}
		if kind != "mysql" { // it works such a view out whole before it applies a limit
			steps = append(steps, "limit: {rows: 1}")
		}
		for _, step := range steps {
			reads(t, db.URL, "table: v", want, "steps: [{"+step+"}]")
		}
		got, err := replay(t.Context(), t, db.URL,
			"source: {file: in.csv}\nsteps: [{join: {with: {database: '${db}', table: v}, keys: [id]}}]", "id\n1.0\n")
		succeeds(t, err)
		same(t, got, strings.Replace(want, "\n1,", "\n1.0,", 1))
	})
}
