package sessions

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sessions/recipe"
)

func TestSavingPinsColumns(t *testing.T) {
	var wide []string
	for n := range rel.MaxColumns {
		wide = append(wide, fmt.Sprint("name", n))
	}
	for name, c := range map[string]struct {
		text, fields string
		want         []string
		warns        bool
	}{
		"odd names":          {"\"a,\nb\",${x},null,*,#\n1,2,3,4,5\n", "", []string{"a,\nb", "$${x}", "null", "*", "#"}, false},
		"an added column":    {"a,b\n1,2\n", ", file_column: from", []string{"a", "b"}, false},
		"no header":          {"1,2.5\n7,4.5\n3,1.5\n", "", []string{"column_1", "column_2"}, false},
		"an empty file":      {"", "", nil, false},
		"a changed file":     {"a,c\n1,2\n", ", columns: [b, a]", []string{"b", "a"}, true},
		"the keys of JSON":   {`{"a":1}` + "\n" + `{"b":2}`, ", format: jsonl", []string{"a", "b"}, false},
		"the fields of JSON": {`{"a":1}`, ", format: jsonl, fields: {x: $.a}", nil, false},
		"the most columns":   {strings.Join(wide, ",") + "\n" + strings.Repeat("1,", len(wide)-1) + "1\n", "", wide, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkbench(t, c.text)
			r, err := recipe.Load(w.write("r.yaml", "version: 1\nsource: {file: in.csv"+c.fields+"}\n"))
			if err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(w.folder, "saved.yaml")
			if _, err := w.Save(t.Context(), r, path, ""); err != nil {
				t.Fatal(err)
			}
			saved, err := recipe.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			got := saved.Main().Source.Fields.Get(infer.ColumnsField).Items()
			if !slices.EqualFunc(got, c.want, func(v *spec.Value, name string) bool { return v.Text() == name }) {
				t.Errorf("the columns are %s", spec.List(got...).OneLine())
			}
			var last Outcome
			w.Preview(t.Context(), PreviewRequest{Recipe: saved}, func(o Outcome) { last = o })
			if last.Err != nil || (len(last.Drift.Gone)+len(last.Drift.New) > 0) != c.warns {
				t.Errorf("the saved recipe gives %v and %v", last.Err, last.Notes)
			}
		})
	}
}
