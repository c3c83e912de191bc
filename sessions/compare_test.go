package sessions

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sessions/result"
)

const compared = "id,code,name,paid,day,at,amount,2025\n" +
	"1,007,Ada,true,2025-01-02,2025-01-02T08:00:00+08:00,\"$1,200.50\",1\n" +
	"2,010,\"\",false,2025-01-03,2025-01-02T09:30:00Z,$0.10,2\n" +
	"3,,Total,,,,\"$1,200.60\",3\n"

func (w workbench) withOutput(output string) *recipe.Recipe {
	w.t.Helper()
	r, err := recipe.Load(w.write("r.yaml", "version: 1\nsource: {file: in.csv, totals: keep}\noutput: "+output+"\n"))
	if err != nil {
		w.t.Fatal(err)
	}
	return r
}

func TestAnOutputThatWasJustWrittenHasNoChange(t *testing.T) {
	for _, output := range []string{
		"{file: o.csv}", "{file: o.csv.gz, header: false}", `{file: o.csv, delimiter: ";", decimal: ",", encoding: gb18030, quote: all}`,
		"{file: o.tsv}", "{file: o.json}", "{file: o.jsonl}", "{file: o.parquet}", "{file: o.xlsx}", "{file: o.xlsx, sheet: 明细}", "{database: o.db}",
	} {
		w := newWorkbench(t, compared)
		r := w.withOutput(output)
		if err := w.Run(t.Context(), r, &replay.Report{}); err != nil {
			t.Fatal(output, err)
		}
		c, err := w.CompareWithOutput(t.Context(), r, r.Output(), nil)
		if err != nil {
			t.Errorf("%s: %v", output, err)
			continue
		}
		if c.Changed.Len()+c.Added.Len()+c.Removed.Len() != 0 || !slices.Equal(c.Keys, []string{"id"}) {
			t.Errorf("%s: by %v: %v %v", output, c.Keys, c.Notes, result.Texts(c.Changed.First.Batch, 3))
		}
	}
}

// The output is the source too, so the session has rows of it already.
func TestAComparisonReadsTheOutputAfresh(t *testing.T) {
	w := newWorkbench(t, "id,n,m\n1,5,1\n2,6,1\n")
	r := w.withOutput("{file: in.csv}")
	for _, was := range []string{"6", "7", "8"} {
		if err := os.Rename(w.write("next.csv", "id,n,m\n1,5,1\n2,"+was+",1\n"), filepath.Join(w.folder, "in.csv")); err != nil {
			t.Fatal(err)
		}
		c, err := w.CompareWithOutput(t.Context(), r, r.Output(), nil)
		if err != nil {
			t.Fatal(err)
		}
		got := result.Texts(c.Changed.First.Batch, 3)
		if was == "6" {
			if len(got) != 0 {
				t.Errorf("got %v at first", got)
			}
		} else if len(got) != 1 || got[0][1] != was+" → 6" || !c.IsChanged(0, 1) || c.IsChanged(0, 2) {
			t.Errorf("got %v once the file holds %s", got, was)
		}
	}
}

func TestAComparisonTellsNullFromEmptyText(t *testing.T) {
	w := newWorkbench(t, "id,a,b\n1,,\"\"\n2,x,y\n")
	w.write("o.csv", "id,a,b\n1,\"\",\n2,x,y\n")
	r := w.withOutput("{file: o.csv}")
	c, err := w.CompareWithOutput(t.Context(), r, r.Output(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := result.Texts(c.Changed.First.Batch, 3); len(got) != 1 || !slices.Equal(got[0], []string{"1", `"" → ∅`, `∅ → ""`}) {
		t.Errorf("got %v", got)
	}
}

func TestOutputsThatCannotBeComparedSayWhy(t *testing.T) {
	for output, want := range map[string]string{
		"{file: o.md}": "cannot be read back", `{file: "{id}.csv", split_by: [id]}`: "many files", "{file: other.csv}": "none of the result's columns",
	} {
		w := newWorkbench(t, compared)
		w.write("other.csv", "a,b\nx,1\n")
		r := w.withOutput(output)
		if _, err := w.CompareWithOutput(t.Context(), r, r.Output(), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", output, err)
		}
	}
}
