package trace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/stages"
)

// open works out some steps over in.csv. files alternates names and contents.
func open(t *testing.T, steps []string, files ...string) (*Table, error) {
	t.Helper()
	folder := t.TempDir()
	text := "version: 1\nsource: {file: in.csv, header: 1, blank_rows: keep}\nsteps:\n- " + strings.Join(steps, "\n- ") + "\n"
	for pair := range slices.Chunk(append(files, "r.yaml", text), 2) {
		if err := os.WriteFile(filepath.Join(folder, pair[0]), []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r, err := recipe.Load(filepath.Join(folder, "r.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	p := planner.New(t.Context(), planner.Options{KeepRows: true})
	t.Cleanup(p.Close)
	scope, err := p.Scope(r)
	if err != nil {
		t.Fatal(err)
	}
	return Open(t.Context(), p, scope.Builder(stages.Exact), r.Main())
}

// lines returns the traced lines of each file.
func lines(t *testing.T, table *Table, cells Cells) map[string][]int64 {
	t.Helper()
	found := map[string][]int64{}
	err := table.SourceRows(t.Context(), table.Last(), cells, func(place diag.Place, _ string) error {
		name := filepath.Base(place.Name)
		found[name] = append(found[name], place.Line)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// texts returns a plan's cells.
func texts(t *testing.T, table *Table, plan rel.Node) (rows [][]string) {
	t.Helper()
	err := table.scan(t.Context(), plan, func(b *engine.Batch, row, _ int) {
		var cells []string
		for _, column := range b.Columns {
			cells = append(cells, string(column.Bytes(row)))
		}
		rows = append(rows, cells)
	})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

const (
	sales = "shop,day,qty,note\nA,1,5,x;y\nB,1,9,\nA,2,,z\nA,4,7,w\nB,2,9,v\n"
	shops = "shop,region,rent\nC,East,1\nA,North,10\nA,West,20\n"
)

func TestACellComesFromTheCellsThatCounted(t *testing.T) {
	byShop := func(op string) string {
		return "group: {by: [shop], aggregates: [{name: v, op: " + op + ", column: qty}]}"
	}
	running := func(fields string) string { return "running: {name: v, column: qty, by: [shop], " + fields + "}" }
	for _, c := range []struct {
		step   string
		row    int64
		column string
		want   string // the marked cells of the sources
	}{
		{byShop("sum"), 0, "v", "in:2:qty in:5:qty"},
		{byShop("sum"), 0, "shop", "in:2:shop in:4:shop in:5:shop"},
		{byShop("max"), 0, "v", "in:5:qty"},
		{byShop("min"), 1, "v", "in:3:qty in:6:qty"},
		{byShop("last"), 1, "v", "in:6:qty"},
		{byShop("list"), 0, "v", "in:2:qty in:4:qty in:5:qty"},
		{"group: {by: [qty], aggregates: [{name: v, op: count}]}", 1, "v", "in:3 in:6"},
		{"derive: {name: v, formula: qty * day}", 3, "v", "in:5:day in:5:qty"},
		{"derive: {name: v, formula: '1'}", 3, "v", "in:5"},
		{"sort: {by: [{column: qty, descending: true}]}", 2, "day", "in:5:day"},
		{"distinct: {columns: [qty]}", 3, "note", "in:5:note"},
		{"limit: {rows: 1, by: [shop], order: [{column: day, descending: true}]}", 1, "day", "in:6:day"},
		{"fill: {columns: [qty], direction: down, by: [shop]}", 2, "qty", "in:2:qty"},
		{"fill: {columns: [note], direction: up}", 1, "note", "in:4:note"},
		{running("op: lag"), 4, "v", "in:3:qty"},
		{running("op: total"), 2, "v", "in:2:qty in:4:qty"},
		{running("op: share"), 1, "v", "in:3:qty in:6:qty"},
		{running("op: change"), 4, "v", "in:3:qty in:6:qty"},
		{running("op: mean, rows: 2"), 3, "v", "in:4:qty in:5:qty"},
		{"split: {column: note, separator: ';', rows: true}", 1, "note", "in:2:note"},
		{"unpivot: {columns: [day, qty], drop_nulls: true}", 5, "value", "in:5:day"},
		{"unpivot: {columns: [day, qty]}", 3, "key", "in:3:qty"},
		{"pivot: {by: [day], key: shop, value: [qty]}", 1, "B", "in:6:qty"},
		{"pivot: {by: [day], key: shop, value: [qty]}", 2, "B", "in:5:day"},
		{"pivot: {by: [], key: shop, value: [qty], op: sum}", 0, "A", "in:2:qty in:5:qty"},
		{"transpose: {header: note}", 1, "z", "in:4:day"},
		{"join: {with: {file: shops.csv}, keys: [shop]}", 1, "rent", "shops:4:rent"},
		{"join: {with: {file: shops.csv}, keys: [shop]}", 2, "rent", "in:3:shop"},
		{"join: {with: {file: shops.csv}, keys: [shop], kind: full}", 8, "qty", "shops:2:shop"},
		{"join: {with: {file: shops.csv}, keys: [shop], kind: anti}", 1, "day", "in:6:day"},
		{"join: {with: {file: shops.csv}, keys: [{left: qty, right: rent, match: nearest}]}", 3, "region", "shops:3:region"},
		{"append: {with: {file: shops.csv}}", 6, "shop", "shops:3:shop"},
		{"append: {with: {file: shops.csv}}", 6, "qty", "shops:3"},
		{"complete: {column: day, every: 1, by: [shop]}", 3, "qty", "in:5:qty"},
		{"complete: {column: day, every: 1, by: [shop]}", 2, "qty", ""},
		{"edit: {delete: [{row: {note: z}}]}", 2, "qty", "in:5:qty"},
		{"cast: {columns: [qty], to: text, on_error: reject}", 4, "qty", "in:6:qty"},
	} {
		table, err := open(t, []string{c.step}, "in.csv", sales, "shops.csv", shops)
		if err != nil {
			t.Errorf("%s: %v", c.step, err)
			continue
		}
		layers, err := table.Back(t.Context(), table.Last(), Cell(table.Last(), c.row, table.Last().Schema().Index(c.column)))
		var got []string
		for _, layer := range slices.DeleteFunc(layers, func(layer Layer) bool { return !layer.IsSource }) {
			for row := range each(layer.Rows()) {
				place, before := fmt.Sprintf("%s:%d", strings.TrimSuffix(filepath.Base(layer.Name), ".csv"), row+2), len(got)
				for i, column := range layer.Node.Schema() {
					if layer.Has(uint(row), i) {
						got = append(got, place+":"+column.Name)
					}
				}
				if len(got) == before {
					got = append(got, place)
				}
			}
		}
		if strings.Join(got, " ") != c.want || err != nil {
			t.Errorf("%s, %s of row %d: got %v, %v; want %s", c.step, c.column, c.row, got, err, c.want)
		}
	}
}

func TestAGroupThatCountsNothingStillWeighsInAMean(t *testing.T) {
	table, err := open(t, []string{
		"group: {by: [shop, day], aggregates: [{name: n, op: count, column: qty}]}", "group: {aggregates: [{op: mean, column: n}]}",
	}, "in.csv", sales)
	if err != nil {
		t.Fatal(err)
	}
	if got := lines(t, table, Cell(table.Last(), 0, 0))["in.csv"]; !slices.Equal(got, []int64{2, 3, 4, 5, 6}) {
		t.Errorf("got the lines %v", got)
	}
}

func TestAFileThatAPatternReadsAgainGivesItsRowsOnce(t *testing.T) {
	table, err := open(t, []string{"append: {with: {file: 'in*.csv'}}", "group: {by: [shop]}"}, "in.csv", sales, "in2.csv", sales)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(lines(t, table, Row(table.Last(), 1))); got != "map[in.csv:[3 6] in2.csv:[3 6]]" {
		t.Errorf("got the lines %v", got)
	}
}

func TestSQLIsNeverGuessedAt(t *testing.T) {
	table, err := open(t, []string{"sql: {query: from input}", "limit: {rows: 1}"}, "in.csv", sales)
	if err != nil {
		t.Fatal(err)
	}
	layers, err := table.Back(t.Context(), table.Last(), Row(table.Last(), 0))
	if opaque, ok := errors.AsType[*Opaque](err); !ok || opaque.Step.Name != "sql" || len(layers) != 2 {
		t.Errorf("got %d layers, %v", len(layers), err)
	}
	if _, err := table.Effects(t.Context(), table.Stages[1], table.Stages[0]); err == nil {
		t.Error("the step tells what it dropped")
	}
}

func TestEffectsOfAStep(t *testing.T) {
	const join = "join: {with: {file: shops.csv}, keys: [shop], kind: "
	for step, want := range map[string]string{
		"filter: {where: qty > 5}":    "dropped {0,2}",
		"distinct: {columns: [shop]}": "dropped {2,3,4}",
		"sort: {by: [qty]}":           "",
		"group: {by: [shop]}":         "",
		"use: {recipe: sorts.yaml}":   "changed [A,2,,7,z,z B,1,9,9,,x;y]",
		"use: {recipe: joins.yaml}":   "dropped {1,4} unmatched {1,4} unused {0} unmatched {0,2}",
		"pivot: {by: [day], key: shop, value: [qty], keys: [A], drop_others: true}": "dropped {1,4}",
		join + "left}":                      "repeated {0,2,3} unmatched {1,4} unused {0}",
		join + "semi}":                      "dropped {1,4} unmatched {1,4} unused {0}",
		join + "right}":                     "dropped {1,4} repeated {0,2,3} added {6} unmatched {1,4} unused {0}",
		"append: {with: {file: shops.csv}}": "added {5,6,7}",
		"split: {column: note, separator: ';', rows: true}":                                            "repeated {0} changed [A,1,5,x;y,x A,1,5,x;y,y]",
		"fill: {columns: [qty, note], direction: down}":                                                "changed [B,1,9,9,,x;y A,2,,9,z,z]",
		"edit: {delete: [{row: {note: z}}], cells: [{row: {note: w}, column: qty, was: 7, value: 8}]}": "dropped {2} changed [A,4,7,8,w]",
	} {
		table, err := open(t, []string{step}, "in.csv", sales, "shops.csv", shops,
			"sorts.yaml", "version: 1\nsteps: [{sort: {by: [{column: day, descending: true}]}}, {fill: {columns: [qty, note]}}]",
			"joins.yaml", "version: 1\nsteps:\n- "+join+"semi}\n- join: {with: {inline: [{day: 2}]}, keys: [day]}")
		if err != nil {
			t.Fatalf("%s: %v", step, err)
		}
		e, err := table.Effects(t.Context(), table.Stages[1], table.Stages[0])
		if err != nil {
			t.Fatalf("%s: %v", step, err)
		}
		var got []string
		layers, names := []Layer{e.Dropped, e.Repeated, e.Added}, []string{"dropped", "repeated", "added"}
		for _, join := range e.Joins {
			layers, names = append(layers, join.Unmatched, join.Unused), append(names, "unmatched", "unused")
		}
		for i, layer := range layers {
			if rows := layer.Rows(); rows.Any() {
				got = append(got, names[i]+" "+rows.String())
			}
		}
		changed, err := table.Changed(t.Context(), e)
		if rows := changed.Rows(); rows.Any() {
			var lines []string
			for row := range each(rows) {
				lines = append(lines, strings.Join(texts(t, table, changed.Node)[row], ","))
			}
			got = append(got, fmt.Sprint("changed ", lines))
		}
		if strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: got %v, %v; want %s", step, got, err, want)
		}
	}
}
