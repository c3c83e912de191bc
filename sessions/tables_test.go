package sessions

import (
	"fmt"
	"strings"
	"testing"

	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sessions/result"
)

// tables returns the rows that each table of a recipe ends with.
func (w workbench) tables(text string) map[string]*result.Result {
	w.t.Helper()
	r, rows := w.load(text), map[string]*result.Result{}
	for _, table := range r.Tables() {
		rows[table.Name] = w.final(r, table)
	}
	return rows
}

func (w workbench) load(text string) *recipe.Recipe {
	w.t.Helper()
	r, err := recipe.Load(w.write("r.yaml", "version: 1\n"+text))
	if err != nil {
		w.t.Fatal(err)
	}
	return r
}

func (w workbench) final(r *recipe.Recipe, table recipe.Table) *result.Result {
	w.t.Helper()
	rows, err := w.Final(w.t.Context(), r, table)
	if err != nil || !rows.Exact {
		w.t.Fatalf("%s has no exact result: %v", table.Name, err)
	}
	return rows
}

const fourTables = `tables:
  top: {from: main, steps: [{limit: {rows: %d}}]}
  other: {file: other.csv, steps: [{sort: {by: [m1]}}, {limit: {rows: %d}}]}
  both: {from: top, steps: [{append: {with: {from: other}}}]}
source: {file: in.csv}
steps: [{sort: {by: [{column: m2, descending: true}]}}]
`

func TestEditRecomputesOnlyTheTablesThatReadIt(t *testing.T) {
	w := newWorkbench(t, monthlyRows(20_000))
	w.write("other.csv", monthlyRows(20_000))
	before := w.tables(fmt.Sprintf(fourTables, 5, 7))
	w.write("in.csv", "") // Reading either again would fail.
	w.write("other.csv", "")
	for _, edit := range []struct {
		top, other int
		recomputed string
	}{{6, 7, "top both"}, {6, 9, "other both"}} {
		after := w.tables(fmt.Sprintf(fourTables, edit.top, edit.other))
		for name, rows := range after {
			if recomputed := rows != before[name]; recomputed != strings.Contains(edit.recomputed, name) {
				t.Errorf("%+v: was %s worked out again? %t", edit, name, recomputed)
			}
		}
		if got := after["both"].Len(); got != int64(edit.top+edit.other) {
			t.Errorf("%+v: both has %d rows", edit, got)
		}
		before = after
	}
}

func TestLongWorkOnOneTableKeepsTheOthers(t *testing.T) {
	w := newWorkbench(t, monthlyRows(200))
	w.write("other.csv", monthlyRows(200))
	other := w.tables(fmt.Sprintf(fourTables, 1, 7))["other"]
	var r *recipe.Recipe
	for rows := range 3 * previewLimits.Previews {
		r = w.load(fmt.Sprintf(fourTables, rows+2, 7))
		w.final(r, r.Tables()[1])
	}
	if w.final(r, r.Tables()[2]) != other {
		t.Error("a table that was not edited was worked out again")
	}
}

// The first rows lack the column that the pivot gets from the last.
func TestTableOverStepsThatNeedAllRows(t *testing.T) {
	w := newWorkbench(t, "k,v\n"+strings.Repeat("early,1\n", 400_000)+"late,2\n")
	r := w.load("tables: {branch: {from: main}}\nsource: {file: in.csv}\n" +
		"steps: [{pivot: {key: k, value: v, op: sum}}, {select: {columns: [late]}}]\n")
	if rows := w.final(r, r.Tables()[1]); rows.Len() != 1 || rows.Columns[0].Name != "late" {
		t.Errorf("got %d rows of %v", rows.Len(), rows.Columns.Names())
	}
}

func TestWritingNamesTheTableAtFault(t *testing.T) {
	w := newWorkbench(t, monthlyRows(3))
	r := w.load("tables:\n  broken: {from: main, steps: [{sort: {by: [gone]}}]}\n  last: {from: broken}\n" +
		"source: {file: in.csv}\noutput: [{file: a.csv}, {file: b.csv, from: last}]\n")
	if err := w.Run(t.Context(), r, &replay.Report{}); err == nil || !strings.HasPrefix(err.Error(), "in the table broken: ") {
		t.Errorf("got %v", err)
	}
}
