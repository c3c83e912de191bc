package file_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"decant/engine/diag"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sessions/replay/replaytest"
)

func numberedRows(header string, count int) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range count {
		fmt.Fprintf(&text, "%06d,1000\n", i)
	}
	return text.String()
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func recipeIn(t *testing.T, folder, text string) *recipe.Recipe {
	t.Helper()
	r, err := recipe.Parse([]byte("version: 1\n"+text), filepath.Join(folder, "r.yaml"))
	succeed(t, err)
	return r
}

// storedAs returns the bytes of a table in the format that a name tells.
func storedAs(t *testing.T, name, table string) []byte {
	t.Helper()
	folder := t.TempDir()
	succeed(t, os.WriteFile(filepath.Join(folder, "table.csv"), []byte(table), 0o600))
	_, _, err := replaytest.Run(t.Context(), recipeIn(t, folder, "source: {file: table.csv}\noutput: {file: "+name+"}"), planner.Options{})
	succeed(t, err)
	stored, err := os.ReadFile(filepath.Join(folder, name))
	succeed(t, err)
	return stored
}

// runChanging plans a recipe, which opens its files, and then runs it after a change. It returns what out.csv holds then.
func runChanging(t *testing.T, folder, text string, options planner.Options, change func()) (string, []diag.Note, error) {
	t.Helper()
	out := filepath.Join(folder, "out.csv")
	succeed(t, os.WriteFile(out, []byte("old\n"), 0o600))
	r := recipeIn(t, folder, text+"\noutput: {file: out.csv}")
	p := planner.New(t.Context(), options)
	defer p.Close()
	_, err := replay.Check(t.Context(), p, r)
	succeed(t, err)
	change()
	var report replay.Report
	failure := replay.Run(t.Context(), p, r, replay.Options{Strict: true}, &report)
	written, err := os.ReadFile(out)
	succeed(t, err)
	return string(written), report.Notes, failure
}

func TestAFileThatChangesBetweenPasses(t *testing.T) {
	table := numberedRows("id,qty", 2000)
	for _, name := range []string{"in.csv", "in.csv.gz", "in.csv.zip", "in.jsonl", "in.parquet", "in.xlsx"} {
		before, after := storedAs(t, name, table), storedAs(t, name, numberedRows("qty,id", 2100))
		for shape, text := range map[string]string{
			"file":   "source: {file: " + name + "}",
			"kept":   "source: {file: " + name + "}",
			"glob":   "source: {file: 'in.*'}",
			"limit":  "source: {file: " + name + "}\nsteps: [limit: {rows: 1}]",
			"append": "source: {file: first.csv}\nsteps: [append: {with: {file: " + name + "}}]",
		} {
			for change, stored := range map[string][]byte{"truncated": before[:len(before)-12], "rewritten": after} {
				t.Run(name+" "+shape+" "+change, func(t *testing.T) {
					folder := t.TempDir()
					path := filepath.Join(folder, name)
					succeed(t, os.WriteFile(path, before, 0o600))
					succeed(t, os.WriteFile(filepath.Join(folder, "first.csv"), []byte("id,qty\n"), 0o600))
					out, _, err := runChanging(t, folder, text, planner.Options{KeepRows: shape == "kept"}, func() {
						succeed(t, os.WriteFile(path, stored, 0o600))
					})
					if out != "old\n" || err == nil || !strings.Contains(err.Error(), "changed while it was being read") {
						t.Errorf("got %.30q, %v", out, err)
					}
				})
			}
		}
		t.Run(name+" renamed over", func(t *testing.T) {
			folder := t.TempDir()
			path := filepath.Join(folder, name)
			succeed(t, os.WriteFile(path, before, 0o600))
			out, _, err := runChanging(t, folder, "source: {file: "+name+"}", planner.Options{}, func() {
				succeed(t, os.WriteFile(path+".new", after, 0o600))
				succeed(t, os.Rename(path+".new", path))
			})
			if out != table || err != nil {
				t.Errorf("got %.30q, %v", out, err)
			}
		})
	}
}

func TestAFileThatGrows(t *testing.T) {
	table := numberedRows("id,qty", 2000)
	for _, c := range []struct{ name, before, after, fault string }{
		{"by whole rows", table, table + "x,1\ny,", ""},
		{"from half a row", table + "x,1", table + "x,1000\n", "still being written"},
		{"and differs in what was read", table, strings.Replace(table, "001000,1000", "001000,2000", 1) + "x,1\n", "changed while"},
	} {
		t.Run(c.name, func(t *testing.T) {
			folder := t.TempDir()
			path := filepath.Join(folder, "in.csv")
			succeed(t, os.WriteFile(path, []byte(c.before), 0o600))
			out, notes, err := runChanging(t, folder, "source: {file: in.csv}", planner.Options{}, func() {
				succeed(t, os.WriteFile(path, []byte(c.after), 0o600))
			})
			good := err == nil && out == table && strings.Contains(fmt.Sprint(notes), "grew during the run")
			if c.fault != "" {
				good = out == "old\n" && strings.Contains(fmt.Sprint(err), c.fault)
			}
			if !good {
				t.Errorf("got %.30q, %v, %v", out, notes, err)
			}
		})
	}
}
