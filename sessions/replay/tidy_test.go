package replay_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"decant/engine/rel"
	"decant/engine/steps"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay/replaytest"
)

// tidy replays a recipe, given as the inside of its source's braces and the items of its steps, and returns its rows and notes.
func tidy(t *testing.T, files map[string]string, source, items, format string) (rows, notes string, err error) {
	t.Helper()
	r, err := load(t, files, "")
	if err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprintf("version: 1\nsource: {%s}\nsteps: [%s]\noutput: {file: '-', format: %s}", source, items, format)
	r, err = recipe.Parse([]byte(text), r.Path)
	if err != nil {
		return "", "", err
	}
	got, told, err := replaytest.Run(t.Context(), r, planner.Options{})
	return got, fmt.Sprint(told), err
}

func tidyCSV(t *testing.T, input, items string) (rows, notes string, err error) {
	t.Helper()
	return tidy(t, map[string]string{"in.csv": input}, "file: in.csv, delimiter: ',', header: 1, blank_rows: keep", items, "csv")
}

func TestTidyingSteps(t *testing.T) {
	t.Parallel()
	const sum = ", group: {aggregates: [{name: s, op: sum, column: v}]}"
	for _, c := range []struct{ input, steps, want, note string }{
		{"v\n1\n2\n", "limit: {rows: 0}", "v\n", ""},
		{"v\n1\n2\n", "limit: {offset: 1}", "v\n2\n", ""},
		{"v\n1\n2\n", "sample: {rows: 5}", "v\n1\n2\n", ""},
		{"v\n1\n2\n", "sample: {rows: 0}", "v\n", ""},
		{"v\n1\n2\n", "sample: {fraction: 100%}", "v\n1\n2\n", ""},

		{"v,k\na-b-c,1\n-x,2\n,3\n", "split: {column: v, separator: '-', into: [v, w]}", "v,w,k\na,b-c,1\n,x,2\n,,3\n", "extra parts of 1 cell in its last"},
		{"v\na-b-c\na-b-\n", "split: {column: v, separator: '-', into: [x, y], extra: drop}", "x,y\na,b\na,b\n", "dropped the extra parts of 1 cell"},
		{"v\n甲、\u3000乙 ；丙\n", "split: {column: v, pattern: '[、；]', rows: true, trim: true, position: n}", "v,n\n甲,1\n乙,2\n丙,3\n", ""},
		{"k,v\n1,\n2,a||b\n", "split: {column: v, separator: '||', rows: true, keep_column: true}", "k,v,v_2\n1,,\n2,a||b,a\n2,a||b,b\n", ""},
		{"v\n9|10.5\n", "split: {column: v, separator: '|', rows: true}" + sum, "s\n19.5\n", ""},

		{"a,k,b\n1.10,x,007\n,y,\n", "combine: {columns: [b, a], name: a, separator: ''}", "a,k\n0071.10,x\n,y\n", ""},
		{"a,b\nx,y\n", "combine: {columns: ['*'], name: c, keep_columns: true}", "a,b,c\nx,y,x y\n", ""},

		{"v\n$5\n\"$1,200.50\"\n", "replace: {columns: v, find: $}" + sum, "s\n1205.5\n", ""},
		{"v\n1.10\n007\n\n", "replace: {columns: v, find: x, with: y}", "v\n1.10\n007\n\n", ""},
		{"v\nab ab\n", `replace: {columns: v, find: '(a)(b)', with: '$2\1\$\\', regex: true}`, "v\nba$\\ ba$\\\n", ""},
		{"v\nA.b axb\n", `replace: {columns: v, find: a.B, with: '\1', ignore_case: true}`, "v\n\\1 axb\n", ""},
		{"k,v\n1,a\n2,b\n3,ab\n4,\n5,\"\"\n6,-\n", "replace: {columns: v, values: {a: b, b: a, '': e}, nulls: ['-']}", "k,v\n1,b\n2,a\n3,ab\n4,\n5,e\n6,\n", ""},
		{"v\nhigh\nlow\n", "replace: {columns: v, values: {high: 10, low: 9}}" + sum, "s\n19\n", ""},

		{"k,v\n1,\u3000a\u00a0\u00a0b\u200b\n2,\" \"\n3,\n", "clean: {columns: v, collapse: true}", "k,v\n1,a b\n2,\"\"\n3,\n", ""},
		{"k,v\n1,\" \"\n", "clean: {columns: v, empty_to_null: true}", "k,v\n1,\n", ""},
		{"k,v\n1,élan DON'T-go 张san\n2,\"\"\n3,\n", "clean: {columns: v, case: title}", "k,v\n1,Élan Don't-Go 张San\n2,\"\"\n3,\n", ""},
		{"v\n１２．５\n－２\n", "clean: {columns: v, half_width: true}" + sum, "s\n10.5\n", ""},

		{"k,v\na,1.10\nb,\na,\nb,2\n", "fill: {columns: v, by: k, direction: down, value: 0}", "k,v\na,1.10\nb,0\na,1.10\nb,2\n", ""},
		{"k,v\na,\"\"\nb,x\nc,\n", "fill: {columns: v, direction: up, empty: true}", "k,v\na,x\nb,x\nc,\n", ""},
		{"k,v\na,\nb,2\n", "fill: {columns: v, value: 0.25}" + sum, "s\n2.25\n", ""},

		{"v\n9\n10\n10\n", "running: {op: rank, order: [{column: v, descending: true}]}", "v,rank\n9,3\n10,1\n10,1\n", ""},
		{"k,v\n,1\n,1\na,1\n,1\n", "running: {op: run_number, by: [k, v], name: r}, running: {op: count, by: r}", "k,v,r,count\n,1,1,2\n,1,1,2\na,1,2,1\n,1,3,1\n", ""},
		{"v\n10\n9\n9\n", "running: {op: dense_rank, column: v}", "v,dense_rank\n10,2\n9,1\n9,1\n", ""},
		{"v\n1.10\n2\n3\n", "running: {op: lag, column: v, offset: 2}", "v,lag\n1.10,\n2,\n3,1.10\n", ""},
		{"k,v\n,0.1\n,\n,0.2\n", "running: {op: total, column: v, by: k, name: t}", "k,v,t\n,0.1,0.1\n,,0.1\n,0.2,0.3\n", ""},

		{"k,a\"b,v\n1,007,1.10\n,\"x\ny\",\n1,\"\",3\n", "nest: {by: k}, extract: {column: rows}", "k,\"a\"\"b\",v\n1,007,1.10\n1,\"\",3\n,\"x\ny\",\n", ""},
		{"a,k\n1,x\n1,x\n", "nest: {columns: a, object: true, name: o}", "o,k\n\"{\"\"a\"\":1}\",x\n\"{\"\"a\"\":1}\",x\n", ""},

		{"k,a,b\nx,1.10,\nx,\"\",2\n,3,4\n", "transpose: {}", "k,x,x_2,column_4\na,1.10,\"\",3\nb,,2,4\n", `"x_2", "column_4"`},
		{"k,a\nx,1\n", "transpose: {}, transpose: {}", "k,a\nx,1\n", ""},
		{"k,a\nx,1\n", "transpose: {numbered: true}", "column,row_1\nk,x\na,1\n", ""},
		{"k,a\n", "transpose: {}", "k\na\n", ""},
		{"a,b,c\nt,,\nv,v,\n1,2,3\n", "promote: {row: 2}", "v,v_2,column_3\n1,2,3\n", "left out 1 row above"},
		{"a\nv\n9\n10\n", "promote: {}" + sum, "s\n19\n", ""},
	} {
		got, notes, err := tidyCSV(t, c.input, c.steps)
		if err != nil || got != c.want || !strings.Contains(notes, c.note) {
			t.Errorf("%s gave %q, %s, %v; want %q, %s", c.steps, got, notes, err, c.want, c.note)
		}
	}
}

func TestTidyingFaults(t *testing.T) {
	t.Parallel()
	for items, says := range map[string]string{
		"limit: {rows: -1}": "negative", "limit: {}": "give rows", "sample: {fraction: 5}": "between 0 and 1", "sample: {fraction: NaN}": "between 0 and 1",
		"sample: {rows: 1, fraction: 1}": "either", "split: {column: v, pattern: '|', rows: true}": "matches empty text",
		"split: {column: v, separator: '-', into: [k]}": "two columns", "split: {column: v, separator: '-', into: [x], extra: fail}": `in.csv:2: "a-b"`,
		"replace: {columns: v, find: '(', regex: true}": "missing closing", "replace: {columns: v, find: a, with: $1, regex: true}": "has 0 groups",
		`replace: {columns: v, find: a, with: 'x\', regex: true}`: "means nothing", "replace: {columns: v, values: {a: b}, nulls: a}": "twice",
		"fill: {columns: v, value: x, by: k}": "goes with direction", "running: {op: total, column: v}": "not a number",
		"running: {op: rank}": "needs an order", "nest: {by: '*'}": "no column is left", "promote: {row: 2}": "no row 2",
	} {
		if _, _, err := tidyCSV(t, "k,v\n1,a-b\n", items); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s gave %v; want %q", items, err, says)
		}
	}
	if _, _, err := tidyCSV(t, "v\n"+strings.Repeat("x\n", rel.MaxColumns), "transpose: {}"); err == nil || !strings.Contains(err.Error(), "20,000 columns") {
		t.Errorf("a long table gave %v", err)
	}
}

func TestEditedCellsKeepWhatTheyWere(t *testing.T) {
	t.Parallel()
	const input = `{"id":"123","n":1.10,"o":{"a":[1]},"p":"$5","b":true}` + "\n"
	got, _, err := tidy(t, map[string]string{"in.jsonl": input}, "file: in.jsonl, fields: {id: $.id, n: $.n, o: $.o, p: $.p, b: $.b}",
		"clean: {columns: '*'}, replace: {columns: '*', find: $}", "jsonl")
	if want := strings.Replace(input, `"$5"`, "5", 1); err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	got, _, err = tidy(t, map[string]string{"in.csv": "d\n01/02/2025\n"}, "file: in.csv, types: {d: date day-first}",
		"clean: {columns: d}, derive: {name: d, formula: month(d)}", "csv")
	if err != nil || got != "d\n2\n" {
		t.Errorf("a day-first date gave %q, %v", got, err)
	}
}

// A wide column that is dropped again makes the batches shorter, and must not change the draw.
func TestSampleIgnoresBatches(t *testing.T) {
	t.Parallel()
	const rows = 60_000
	var narrow, wide strings.Builder
	for i := range rows + 1 {
		fmt.Fprintf(&narrow, "%d,x\n", i)
		fmt.Fprintf(&wide, "%d,%s\n", i, strings.Repeat("x", 60))
	}
	for _, size := range []string{"rows: 3000", "fraction: 0.05"} {
		items := "select: {columns: '0'}, sample: {" + size + "}"
		one, _, err := tidyCSV(t, narrow.String(), items)
		if other, _, _ := tidyCSV(t, wide.String(), items); err != nil || one != other {
			t.Fatalf("%s drew other rows from other batches: %v", size, err)
		}
		var drawn []int
		for _, line := range strings.Fields(one)[1:] {
			n, _ := strconv.Atoi(line)
			drawn = append(drawn, n)
		}
		middle := drawn[len(drawn)/2]
		if !slices.IsSorted(drawn) || len(drawn) < 2800 || len(drawn) > 3200 || middle < rows*0.45 || middle > rows*0.55 {
			t.Errorf("%s drew %d rows around row %d", size, len(drawn), middle)
		}
	}
}

func TestTidyingProposalsRun(t *testing.T) {
	t.Parallel()
	view := steps.View{
		Columns: rel.Schema{{Name: "k", Type: rel.Of(rel.Integer)}, {Name: "${v}", Type: rel.Of(rel.Text)}},
		Column:  1, Cell: "Ａ、 b", Rows: [][]string{{"1", "Ａ、 b"}},
	}
	for name, want := range map[string]string{
		"limit": "1,Ａ、 b", "sample": "1,Ａ、 b", "split": "1,Ａ,b", "combine": "1 Ａ、 b", "replace": "1,Ａ、 b", "clean": "1,A、 b",
		"fill": "1,Ａ、 b", "running": "1,Ａ、 b,1", "nest": `Ａ、 b,"[{""k"":1}]"`, "transpose": "${v},Ａ、 b", "promote": "1,Ａ、 b",
	} {
		kind, _ := steps.Find(name)
		r, err := load(t, map[string]string{"in.csv": "k,${v}\n1,Ａ、 b\n"}, "")
		if err != nil {
			t.Fatal(err)
		}
		got, err := run(t, r.WithMain(r.Main().WithSteps([]recipe.Step{recipe.NewStep(name, kind.Propose(view))})), planner.Options{})
		if err != nil || !strings.HasSuffix(got, want+"\n") {
			t.Errorf("%s gave %q, %v; want it to end in %q", name, got, err, want)
		}
	}
}
