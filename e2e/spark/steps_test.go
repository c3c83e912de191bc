package spark

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"decant/engine/steps"
)

// gaps holds why each step that a cluster refuses is refused. One that starts to work fails its test.
var gaps = map[string]string{
	"sql": "DuckDB's SQL", "fetch": "HTTP", "sample": "other rows", "transpose": "all rows into one", "parse": "parse step",
	"edit": "edit step", "complete": "complete step", "compare": "compare step",
}

// exampleOf returns the inputs and the recipe of a step's example.
func exampleOf(kind *steps.Kind) (files, string) {
	inputs := files{"in.csv": kind.Example.Input}
	maps.Copy(inputs, kind.Example.Files)
	return inputs, "source: {file: in.csv}\nsteps:\n" + kind.ExampleStep()
}

func TestStepExamples(t *testing.T) {
	url := clusterURL(t, "1MB")
	for _, kind := range steps.Kinds() {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			inputs, text := exampleOf(kind)
			r := load(t, inputs, text)
			if reason, refused := gaps[kind.Name]; !refused {
				compare(t, must(t, url, r), kind.Example.Output)
			} else {
				fails(t, url, r, "r.yaml:4: "+kind.Name+": cannot run on a cluster", reason)
			}
		})
	}
}

// randomTable has nulls, empty text, quotes, ties and numbers that are spelt in several ways.
func randomTable(random *rand.Rand, rows int) string {
	pick := func(cells ...string) string { return cells[random.IntN(len(cells))] }
	text := "id,k,K,n,d,day,doc\n"
	for id := range rows {
		text += fmt.Sprintf("%d,%s,%s,%s,%s,%s,%s\n", id,
			pick("a", "A", "b", "é", "中", "😀", "", `""`, `"x,""y"""`, " a ", `\N`), pick("007", "7", "x", ""),
			pick("1", "2", "-3", "10", "0", "", "+4"), pick("1.10", "1.1", "-0.25", "2", "", "100.505"),
			pick("2025-01-31", "2025/2/3 10:30", "2024-02-29 23:59:59.5", ""),
			pick(`"{""l"":[1.50,""2"",null]}"`, `"{""l"":[]}"`, `"{""l"":{""z"":{""a"": 1}}}"`, ""))
	}
	return text
}

// Steps of the first kind leave the columns as they are, so any may follow any. One of the second kind ends a recipe.
var (
	middleSteps = []string{
		`filter: {where: "n > 0 or d < 1.1"}`, `filter: {where: "k is distinct from 'a'"}`, `sort: {by: [k]}`,
		`sort: {by: [{column: d, descending: true}, day]}`, `sort: {by: [{column: K, descending: true}]}`,
		`derive: {name: d, formula: "d * n + 0.5"}`, `derive: {name: n, formula: "coalesce(n, 0) - id % 3"}`,
		`derive: {name: k, formula: "upper(k) || K"}`, `distinct: {columns: [k, n, d]}`, `append: {with: {file: other.csv}}`,
		`join: {with: {file: keys.csv}, keys: [k], kind: semi}`, `join: {with: {file: keys.csv}, keys: [k], kind: anti}`,
		`limit: {rows: 150, offset: 3}`, `fill: {columns: [d, k], direction: up}`, `fill: {columns: [n], direction: down}`,
		`clean: {columns: [k], case: lower, empty_to_null: true}`, `cast: {columns: [d], to: decimal}`,
	}
	lastSteps = []string{
		`group: {by: [k], aggregates: [{name: c, op: concat, column: d}, {name: u, op: concat, column: K, distinct: true}, ` +
			`{name: l, op: list, column: d}, ` +
			`{name: f, op: first, column: n}, {name: z, op: last, column: day}, {name: cd, op: count_distinct, column: d}]}`,
		`group: {by: [K, n], aggregates: [{name: s, op: sum, column: d}, {name: m, op: mean, column: d}, {name: md, op: median, column: d}, ` +
			`{name: sd, op: stddev, column: d}, {name: lo, op: min, column: day}, {name: hi, op: max, column: k}, {name: rows, op: count}]}`,
		`group: {window: {column: day, size: 7d}, by: [K], aggregates: [{name: s, op: sum, column: n}]}`,
		`unpivot: {columns: [n, d, K], drop_nulls: true}`, `pivot: {by: [K], key: n, value: d, op: sum, fill: "0"}`,
		`join: {with: {file: keys.csv}, keys: [k], kind: full}`, `join: {with: {file: keys.csv}, keys: [k], kind: right}`,
		`join: {with: {file: keys.csv}, keys: [k], kind: left}`, `extract: {column: doc, fields: {v: "$.l[*]", at: "$.l[*]~", last: "$.l[-2]"}}`,
		`nest: {by: [k], columns: [n, d, K], name: rows}`,
	}
)

func TestRandomRecipes(t *testing.T) {
	url := clusterURL(t, "4KB")
	for seed := range 2 * len(lastSteps) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(7, uint64(seed)))
			var chosen []string
			for range 3 {
				chosen = append(chosen, middleSteps[random.IntN(len(middleSteps))])
			}
			text := "source: {file: in.csv}\nsteps:\n- " + strings.Join(append(chosen, lastSteps[seed%len(lastSteps)]), "\n- ") + "\n"
			t.Log(text)
			agree(t, url, load(t, files{
				"in.csv": randomTable(random, 200), "other.csv": randomTable(random, 20),
				"keys.csv": "k,label\na,first\n中,second\na,third\n,none\n\"\",empty\nq,stray\n",
			}, text))
		})
	}
}

func TestStepsOverManyColumns(t *testing.T) {
	url := clusterURL(t, "4KB")
	inputs := files{"in.csv": randomTable(rand.New(rand.NewPCG(7, 1)), 200)}
	agree(t, url, load(t, inputs, `source: {file: in.csv}
steps:
- classify: {name: band, rules: [{where: n < 0, value: 1.50}, {where: d > 1, value: null}], otherwise: 10}
- classify: {name: blank, rules: [{where: n > 99, value: x}], otherwise: " "}
- classify: {name: late, rules: [{where: id = 199, value: 007}]}
- derive: {columns: [n, d, band], formula: cell * 2 + n}
- drop: {empty: true}
- rename: {style: snake}
`))
}
