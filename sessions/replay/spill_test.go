package replay_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay/replaytest"
)

// skewedRows returns a table of several blocks. A third of its rows have one key, some have none, and most other keys come a few times.
func skewedRows(seed uint64, rows int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	text.WriteString("id,k,few,amount,x,note\n")
	for id := range rows {
		key, amount, note := fmt.Sprint("键", random.IntN(rows/4)), fmt.Sprintf("%d.%02d", random.IntN(900)-300, random.IntN(100)), ""
		switch random.IntN(12) {
		case 0, 1, 2, 3:
			key = fmt.Sprint("hot", seed)
		case 4:
			key = ""
		case 5:
			amount = ""
		case 6, 7:
			note = fmt.Sprint(`"a, ""b"" `, random.IntN(50), `"`)
		}
		fmt.Fprintf(&text, "%d,%s,%d,%s,%.3e,%s\n", id, key, random.IntN(7), amount, random.NormFloat64()*1e3, note)
	}
	return text.String()
}

func TestSpillingChangesNoByte(t *testing.T) {
	folder := t.TempDir()
	inputs := map[string]string{
		"in.csv": skewedRows(1, 24_000), "other.csv": skewedRows(2, 24_000) + "0,hot1,0,0.00,0e0,\n" + strings.Repeat("0,键7,0,0.00,0e0,\n", 30_000),
	}
	for name, text := range inputs {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	all := func(ops, column string) (aggregates string) {
		for op := range strings.FieldsSeq(ops) {
			aggregates += "{op: " + op + ", column: " + column + "}, "
		}
		return aggregates
	}
	const byAmount = "order: [{column: amount, descending: true}]"
	recipes := []string{
		"group: {by: [k], aggregates: [" + all("sum mean median stddev min", "x") + all("sum median max count_distinct", "amount") +
			all("first last min concat count", "note") + "{name: once, op: sum, column: few, distinct: true}]}",
		"group: {aggregates: [" + all("median count_distinct concat", "amount") + "]}",
		"distinct: {columns: [k, few]}", "sort: {by: [few, {column: amount, nulls_first: true}]}",
		"sort: {by: [{column: k, descending: true}]}}, {limit: {rows: 9000, offset: 5}",
		"pivot: {by: [k], key: few, value: x, op: sum}", "fill: {columns: [note, amount], by: [k]}", "fill: {columns: [note], by: [k], direction: up}",
		"running: {op: total, column: x, by: [k]}", "running: {op: count, by: [k]}", "running: {op: lag, column: note, offset: 2, by: [k]}",
		"running: {op: lead, column: id, by: [k], " + byAmount + "}", "running: {op: dense_rank, by: [k], " + byAmount + "}",
		"running: {name: n, op: rank, by: [k], order: [few]}}, {filter: {where: n <= 2}",
	}
	for kind := range strings.FieldsSeq("left inner right full semi anti") {
		recipes = append(recipes, "join: {with: {file: other.csv}, keys: [k], kind: "+kind+"}")
	}
	for _, steps := range recipes {
		t.Run(steps[:min(len(steps), 60)], func(t *testing.T) {
			r, err := recipe.Parse([]byte("version: 1\nsource: {file: in.csv}\nsteps: [{"+steps+"}]"), filepath.Join(folder, "r.yaml"))
			if err != nil {
				t.Fatal(err)
			}
			run := func(memory int64) string {
				out, notes, err := replaytest.Run(t.Context(), r, planner.Options{Memory: memory})
				return fmt.Sprint(err, notes, out)
			}
			want := run(1 << 30)
			if !strings.HasPrefix(want, "<nil>") {
				t.Fatalf("%.300s", want)
			}
			if got := run(scarce); got != want {
				t.Errorf("got\n%.500s\nwant\n%.500s", got, want)
			}
			t.Setenv("TMPDIR", filepath.Join(folder, "absent"))
			if got := run(scarce); strings.HasPrefix(got, "<nil>") {
				t.Error("it needed no temporary file")
			}
		})
	}
}

// scarce is so little memory that every operator spills after its first batch.
const scarce = 1 << 10
