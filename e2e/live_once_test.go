package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"decant/sources/database/dbtest"
)

func TestOnceTakesEachRowOfATableOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		open   func(testing.TB) dbtest.Database
		column string
	}{
		"mariadb datetime": {dbtest.MariaDB, "datetime"}, "mariadb timestamp": {dbtest.MariaDB, "timestamp null"},
		"mysql": {dbtest.MySQL, "timestamp null"}, "postgresql": {dbtest.PostgreSQL, "timestamptz"}, "sqlite": {dbtest.SQLite, "text"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := c.open(t)
			db.Run(t, "create table t (id int primary key, changed "+c.column+", v int)")
			source := "version: 1\ntimezone: Asia/Kolkata\nsteps: [{select: {columns: [id, v]}}]\nsource: {database: '" + db.URL + "', table: t, "
			folder := folderWith(t, "tied.yaml", source+"cursor: changed}\n", "back.yaml", source+"cursor: changed, lookback: 1m}\n",
				"id.yaml", source+"cursor: id}\n")
			for _, night := range []struct{ change, tied, back, id string }{
				{"insert into t values (1, '2025-03-01 10:00:00', 0), (2, '2025-03-01 10:05:00', 0)", "1,0 2,0", "1,0 2,0", "1,0 2,0"},
				{"insert into t values (3, '2025-03-01 10:05:00', 0)", "3,0", "3,0", "3,0"},
				{"update t set v = 1 where id = 3", "3,1", "3,1", ""},
				{"insert into t values (4, '2025-03-01 10:05:30', 0)", "4,0", "4,0", "4,0"},
				{"insert into t values (5, '2025-03-01 10:04:30', 0)", "", "5,0", "5,0"},
				{"delete from t where id = 4", "", "", ""},
			} {
				db.Run(t, night.change)
				for recipe, want := range map[string]string{"tied.yaml": night.tied, "back.yaml": night.back, "id.yaml": night.id} {
					got := strings.Fields(strings.TrimPrefix(replay(t, folder, nil, recipe, "--once"), "id,v\n"))
					if !slices.Equal(got, strings.Fields(want)) {
						t.Errorf("%s after %q: got %q, want %q", recipe, night.change, got, want)
					}
				}
			}
		})
	}
}

func TestLiveWindowsAreWholeThoughKilled(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "ts,k,v\n", "r.yaml", `version: 1
source: {file: in.csv}
steps:
  - group: {by: [k], window: {column: ts, size: 10s, lateness: 5s}, aggregates: [{op: sum, column: v}, {op: concat, column: v}]}
  - sort: {by: [{column: window_start}, {column: k}]}
`)
	random := rand.New(rand.NewPCG(1, 2))
	for second := 5; second < 125; {
		run := startLive(t, folder, "r.yaml", "-o", "out.csv")
		written := run.file("out.csv")
		for range 20 {
			at := second - random.IntN(5)
			grow(t, folder, "in.csv", fmt.Sprintf("2025-03-01 09:%02d:%02d,%c,%d\n", at/60, at%60, 'a'+random.IntN(2), random.IntN(99)))
			second++
		}
		run.until("out.csv", func(text string) bool { return text != written })
		run.stop(os.Kill)
	}
	want := replay(t, folder, nil, "r.yaml")
	grow(t, folder, "in.csv", "2025-03-01 10:00:00,a,1\n")
	replay(t, folder, nil, "r.yaml", "-o", "out.csv", "--once")
	if got := readFile(t, folder, "out.csv"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	files, _ := filepath.Glob(filepath.Join(folder, ".local/state/decant/live/*.held?")) // the pattern is valid
	held := ""
	for _, file := range files {
		held += readFile(t, file)
	}
	if strings.Count(held, "2025-03-01") != 1 {
		t.Errorf("more or less than the one open row is held: %q", held)
	}
}

// The states are as the first release stored them.
func TestOnceResumesAJournalOfVersion1(t *testing.T) {
	t.Parallel()
	db := dbtest.SQLite(t)
	db.Run(t, "create table t (id int, v text); insert into t values (1, 'a'), (2, 'b')")
	for source, position := range map[string]string{
		"{file: in.csv}": `{"file":{"offset":9,"lines":1,"mark":"f8ccb2f7873d2bff1dee8e710f3e8ce99eda4a3352198c592e5c5017bf59e971"}}`,
		"{database: '" + db.URL + "', table: t, cursor: id}": `{"cursor":"1"}`,
	} {
		folder := folderWith(t, "in.csv", "id,v\n1,a\n2,b\n", "r.yaml", "version: 1\nsource: "+source+"\noutput: {file: out.csv}\n")
		replay(t, folder, nil, "r.yaml", "--once")                                           // which names the journal
		states, _ := filepath.Glob(filepath.Join(folder, ".local/state/decant/live/*.json")) // the pattern is valid
		state := `{"version":1,"source":"in","position":` + position + `,"output_columns":["id","v"]}`
		for path, text := range map[string]string{states[0]: state, filepath.Join(folder, "out.csv"): "id,v\n1,old\n"} {
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		replay(t, folder, nil, "r.yaml", "--once")
		if got := readFile(t, folder, "out.csv"); got != "id,v\n1,old\n2,b\n" {
			t.Errorf("%s: got %q", source, got)
		}
	}
}
