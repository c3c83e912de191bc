package trace

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// randomSteps returns a chain of steps, each of which takes and gives the columns k, g and n. None goes by the places of other rows.
func randomSteps(random *rand.Rand) (steps []string) {
	const tidy = "select: {columns: [k, g, n]}"
	op := func() string {
		return []string{"sum", "min", "max", "first", "last", "count", "median"}[random.IntN(7)]
	}
	for range 1 + random.IntN(4) {
		kind := []string{"left", "inner", "semi", "anti"}[random.IntN(4)]
		join := "join: {with: {file: other.csv, header: 1, types: {m: integer}}, keys: [k], kind: " + kind + "}"
		choices := [][]string{
			{fmt.Sprintf("filter: {where: g <> 'g%d'}", random.IntN(3))},
			{"derive: {name: n, formula: n * 2 + length(g)}"},
			{"sort: {by: [{column: g, descending: true}]}"},
			{"group: {by: [k, g], aggregates: [{name: n, op: " + op() + ", column: n}]}"},
			{"group: {by: [g], aggregates: [{name: n, op: " + op() + ", column: n}]}", "derive: {name: k, formula: \"'k' || right(g, 1)\"}", tidy},
			{"derive: {name: twice, formula: n * 2}", "unpivot: {keep: [k, g], value: v}", "rename: {columns: {v: n}}", tidy},
			{"pivot: {by: [k], key: g, value: [n], op: sum, keys: [g0, g1, g2]}", "unpivot: {keep: [k], key: g, value: n, drop_nulls: true}"},
			{"running: {name: all, op: group_total, column: n, by: [g]}", "derive: {name: n, formula: '\"all\"'}", tidy},
			{"append: {with: {file: more.csv, header: 1, types: {n: integer}}}"},
			{join, tidy},
		}
		steps = append(steps, choices[random.IntN(len(choices))]...)
	}
	return steps
}

func randomFile(random *rand.Rand, header string, rows int) []string {
	file := []string{header}
	for range rows {
		n := fmt.Sprint(random.IntN(1000))
		if random.IntN(8) == 0 {
			n = ""
		}
		file = append(file, fmt.Sprintf("k%d,g%d,%s", random.IntN(4), random.IntN(3), n))
	}
	return file
}

// A row is worked out again from only its traced rows. For a cell, the other side of a join stays whole, since the cell may not come from it.
func TestTracedRowsGiveTheCellAgain(t *testing.T) {
	traced, cut := 0, 0
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 19))
		steps := append([]string{"cast: {columns: [n], to: integer}"}, randomSteps(random)...)
		files := map[string][]string{
			"in.csv": randomFile(random, "k,g,n", 30), "more.csv": randomFile(random, "k,g,n", 6), "other.csv": randomFile(random, "k,h,m", 3),
		}
		run := func(keep func(name string, line int64) bool) (*Table, [][]string) {
			var contents []string
			for name, file := range files {
				text := file[0] + "\n"
				for i, line := range file[1:] {
					if keep(name, int64(i+2)) {
						text += line + "\n"
					}
				}
				contents = append(contents, name, text)
			}
			table, err := open(t, steps, contents...)
			if err != nil {
				t.Fatalf("seed %d, %q: %v", seed, steps, err)
			}
			return table, texts(t, table, only(table.Last(), table.Last().Schema().Index("k"), table.Last().Schema().Index("g"), table.Last().Schema().Index("n")))
		}
		table, rows := run(func(string, int64) bool { return true })
		if len(rows) == 0 {
			continue
		}
		row := random.IntN(len(rows))
		whole := lines(t, table, Row(table.Last(), int64(row)))
		// An anti join goes by rows that are not there.
		keepsOther := strings.Contains(strings.Join(steps, ""), "anti")
		_, again := run(func(name string, line int64) bool {
			return slices.Contains(whole[name], line) || keepsOther && name == "other.csv"
		})
		if !slices.ContainsFunc(again, func(other []string) bool { return slices.Equal(other, rows[row]) }) {
			t.Errorf("seed %d, %q: the lines %v give %v, and not the row %v", seed, steps, whole, again, rows[row])
		}
		cell := lines(t, table, Cell(table.Last(), int64(row), table.Last().Schema().Index("n")))
		_, again = run(func(name string, line int64) bool { return slices.Contains(cell[name], line) || name == "other.csv" })
		if !slices.ContainsFunc(again, func(other []string) bool { return slices.Equal(other, rows[row]) }) {
			t.Errorf("seed %d, %q: the lines %v give %v, and not the last cell of %v", seed, steps, cell, again, rows[row])
		}
		traced++
		if len(cell["in.csv"]) < 15 {
			cut++
		}
	}
	if traced < 80 || cut < traced*3/4 {
		t.Errorf("%d cells were traced, and %d of them to under half of the rows", traced, cut)
	}
}
