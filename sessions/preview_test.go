package sessions

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"decant/engine"
	"decant/sessions/planner"
	"decant/sessions/profile"
	"decant/sessions/recipe"
	"decant/sessions/result"
	"decant/sessions/stages"
)

// workbench is a session over one file.
type workbench struct {
	*Session
	t      testing.TB
	folder string
}

func newWorkbench(t testing.TB, csv string) workbench {
	w := workbench{New(t.Context(), planner.Options{}), t, t.TempDir()}
	t.Cleanup(w.Close)
	w.write("in.csv", csv)
	return w
}

func (w workbench) write(name, text string) string {
	path := filepath.Join(w.folder, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		w.t.Fatal(err)
	}
	return path
}

// preview returns the final outcome of the last of some steps.
func (w workbench) preview(steps ...string) (last Outcome) {
	w.t.Helper()
	r, err := recipe.Load(w.write("r.yaml", "version: 1\nsource: {file: in.csv}\nsteps: [{"+strings.Join(steps, "}, {")+"}]\n"))
	if err != nil {
		w.t.Fatal(err)
	}
	w.Preview(w.t.Context(), PreviewRequest{Recipe: r}, func(o Outcome) { last = o })
	if last.Err != nil || !last.Result.Exact {
		w.t.Fatalf("no exact result: %v", last.Err)
	}
	return last
}

func monthlyRows(rows int) string {
	var text strings.Builder
	text.WriteString("id,m1,m2,m3\n")
	for n := range rows {
		fmt.Fprintf(&text, "%d,a%d,b%d,c%d\n", n, n, n, n)
	}
	return text.String()
}

func TestRearrangedRowsAreReadFromAnyPointAndNotStored(t *testing.T) {
	w := newWorkbench(t, monthlyRows(50_000))
	w.preview("select: {columns: [id]}")
	source := w.planner.Cache.Bytes()
	rows := w.preview("unpivot: {keep: [id]}", "select: {columns: [value, id]}").Result
	if rows.Len() != 150_000 || w.planner.Cache.Bytes() != source {
		t.Errorf("%d rows in %d bytes; want 150000 in the source's %d", rows.Len(), w.planner.Cache.Bytes(), source)
	}
	for _, from := range []int64{0, 1, 2, 29_999, 149_700, 149_999} {
		page, err := rows.Page(t.Context(), from)
		if err != nil || int64(page.Rows) != min(result.PageRows, rows.Len()-from) {
			t.Fatalf("%d rows from %d: %v", page.Rows, from, err)
		}
		for row := range page.Rows {
			n := from + int64(row)
			if got, want := engine.RowText(page.Columns, row), fmt.Sprintf("%c%d,%[2]d", "abc"[n%3], n/3); got != want {
				t.Fatalf("row %d is %s; want %s", n, got, want)
			}
		}
	}
}

func TestEditRecomputesOnlyFromTheEditedStep(t *testing.T) {
	w := newWorkbench(t, monthlyRows(50_000))
	const sort = "sort: {by: [{column: id, descending: true}]}"
	sorted := w.preview(sort).Result
	if err := os.Truncate(filepath.Join(w.folder, "in.csv"), 0); err != nil {
		t.Fatal(err)
	}
	for _, least := range []int64{10, 20} {
		if got := w.preview(sort, fmt.Sprintf("filter: {where: id >= %d}", least)).Result.Len(); got != 50_000-least {
			t.Errorf("%d rows from %d on", got, least)
		}
	}
	if w.preview(sort).Result != sorted {
		t.Error("the sort was worked out again")
	}
}

func TestMaterialisedRowsAreBounded(t *testing.T) {
	w := newWorkbench(t, monthlyRows(50_000))
	const last = "filter: {where: id > 0}"
	rows := w.preview(last).Result
	needed := w.planner.Cache.Bytes()
	for least := 1; least < 4; least++ {
		w.preview(fmt.Sprintf("filter: {where: id > %d}", least))
	}
	// Planning keeps rows for a step that then fails, so no result holds them.
	r, err := recipe.Load(w.write("r.yaml", "version: 1\nsource: {file: in.csv}\nsteps: [{pivot: {by: [id], key: m1, value: m2}}]\n"))
	if err != nil {
		t.Fatal(err)
	}
	w.Preview(t.Context(), PreviewRequest{Recipe: r}, func(Outcome) {})
	w.preview(last)
	w.planner.Cache.Trim(2, stages.Limits{Previews: 32, Bytes: 1000})
	if w.planner.Cache.Bytes() != needed || w.preview(last).Result != rows {
		t.Errorf("%d bytes are kept, and the recipe on the screen needs %d", w.planner.Cache.Bytes(), needed)
	}
}

func TestStatistics(t *testing.T) {
	w := newWorkbench(t, "id,day,month\n"+
		"12345678901234567891,31/01/2025,1\n12345678901234567890,01/02/2025, 2\n12345678901234567892,,3\n12345678901234567891,03/02/2025,NA\n")
	rows := w.preview("drop: {columns: [month]}").Result
	if err := rows.Measure(t.Context(), result.Request{Columns: []int{0, 1}, Profile: true}); err != nil {
		t.Fatal(err)
	}
	id, _ := rows.Statistics(0)
	if id.Min != "12345678901234567890" || id.Max != "12345678901234567892" || id.Distinct != 3 || id.Top[0] != (profile.Frequency{Text: "12345678901234567891", Count: 2}) {
		t.Errorf("numbers too long for a float gave %+v", id)
	}
	day, _ := rows.Statistics(1)
	if day.Min != "31/01/2025" || day.Max != "03/02/2025" || day.Nulls != 1 || day.Distinct != 3 || !slices.Equal(profile.Counts(day.Bins), []int64{1, 1, 0, 1}) || !day.Whole {
		t.Errorf("dates gave %+v", day)
	}
}

func TestChangesOfColumns(t *testing.T) {
	w := newWorkbench(t, "a,b,c\n1,2,3\n")
	for step, want := range map[string]Changes{
		"derive: {name: a, formula: a + 1}":                             {Changed: []string{"a"}, Read: []string{"a"}},
		"rename: {columns: {a: x}}":                                     {Added: []string{"x"}, Removed: []string{"a"}, Read: []string{"a"}},
		"sort: {by: [a]}":                                               {Read: []string{"a"}},
		"group: {by: [a], aggregates: [{name: b, op: sum, column: b}]}": {Changed: []string{"b"}, Removed: []string{"c"}, Read: []string{"a", "b"}},
	} {
		if got := w.preview("derive: {name: c, formula: c * 2}", step).Changes; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", step, got, want)
		}
	}
}

func TestFindGoesRoundInBothDirections(t *testing.T) {
	rows := newWorkbench(t, monthlyRows(130_000)).preview("unpivot: {keep: [id]}").Result
	for _, backward := range []bool{false, true} {
		for text, want := range map[string]result.Address{"c129999": {Row: 389_999, Column: 2}, "a0": {Column: 2}} {
			for _, from := range []result.Address{{}, {Row: 200_000, Column: 1}, want} {
				if got, found, err := rows.Find(t.Context(), result.Containing(text), from, backward); got != want || !found || err != nil {
					t.Errorf("%s from %v, backward %t: got %v, %v", text, from, backward, got, err)
				}
			}
		}
	}
}

// BenchmarkExactUnpivot goes from a closed file to the exact count of its unpivot.
func BenchmarkExactUnpivot(b *testing.B) {
	folder := newWorkbench(b, monthlyRows(1_000_000)).folder
	for b.Loop() {
		w := workbench{New(b.Context(), planner.Options{}), b, folder}
		w.preview("unpivot: {keep: [id]}")
		w.Close()
	}
}

func TestHeadersDoNotCountEveryText(t *testing.T) {
	var text strings.Builder
	text.WriteString("many,few\n")
	for n := range profile.MostCounted + 1 {
		fmt.Fprintf(&text, "用户%d,城市%d\n", n, n%3)
	}
	rows := newWorkbench(t, text.String()).preview("select: {columns: [many, few]}").Result
	measure := func(full bool) (many, few profile.Statistics) {
		if err := rows.Measure(t.Context(), result.Request{Columns: []int{0, 1}, Profile: full}); err != nil {
			t.Fatal(err)
		}
		many, _ = rows.Statistics(0)
		few, _ = rows.Statistics(1)
		return many, few
	}
	if many, few := measure(false); !many.Varied || many.Top != nil || few.Varied || len(few.Top) != 3 {
		t.Errorf("the headers got %+v and %+v", many, few)
	}
	if many, _ := measure(true); many.Distinct != profile.MostCounted+1 {
		t.Errorf("the profile counted %d texts", many.Distinct)
	}
}
