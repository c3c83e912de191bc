// These tests replay recipes both locally and on a real cluster. They have a package of their own so that it starts once.
// The golden files of both engines' SQL are here too, and need no cluster.
package spark

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"decant/engine/spark/sparktest"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay/replaytest"
	"decant/sources/cluster"
	"decant/sources/database/dbtest"
)

func TestMain(m *testing.M) {
	defer sparktest.Stop()
	defer dbtest.Stop()
	m.Run()
}

// files holds text by its file's name.
type files map[string]string

// clusterURL returns the URL of the cluster, on which each task reads so much of a file.
func clusterURL(t testing.TB, split string) string {
	t.Helper()
	return sparktest.URL(t) + ";split=" + split
}

// load writes files into a new folder, and returns the recipe that stands beside them.
func load(t testing.TB, inputs files, text string) *recipe.Recipe {
	t.Helper()
	folder := t.TempDir()
	for name, content := range inputs {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r, err := recipe.Parse([]byte("version: 1\n"+text), filepath.Join(folder, "r.yaml"))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return r
}

// overCSV returns the recipe that has some steps over in.csv.
func overCSV(t testing.TB, input string, steps ...string) *recipe.Recipe {
	t.Helper()
	return load(t, files{"in.csv": input}, "source: {file: in.csv}\nsteps:\n- "+strings.Join(steps, "\n- ")+"\n")
}

// replayOn runs a recipe, locally if there is no URL, and returns its standard output.
func replayOn(t testing.TB, url string, r *recipe.Recipe) (string, error) {
	out, _, err := replaytest.Run(t.Context(), r, optionsFor(t, url))
	return out, err
}

// optionsFor returns the options that run on the cluster at a URL, or with none on this machine.
func optionsFor(t testing.TB, url string) planner.Options {
	if url == "" {
		return planner.Options{}
	}
	backend, err := cluster.At(url)
	if err != nil {
		t.Fatal(err)
	}
	return planner.Options{Backend: backend}
}

func must(t testing.TB, url string, r *recipe.Recipe) string {
	t.Helper()
	out, err := replayOn(t, url, r)
	if err != nil {
		t.Fatalf("on %q: %.1500v", strings.Split(url, ";")[0], err)
	}
	return out
}

// agree checks that both engines write the same bytes to standard output.
func agree(t testing.TB, url string, r *recipe.Recipe) {
	t.Helper()
	compare(t, must(t, url, r), must(t, "", r))
}

// compare tells the first cells, or else lines, in which a cluster's output differs from the local one.
func compare(t testing.TB, got, want string) {
	t.Helper()
	if got == want {
		return
	}
	gotRows, _ := csv.NewReader(strings.NewReader(got)).ReadAll() // what is not CSV has none
	wantRows, _ := csv.NewReader(strings.NewReader(want)).ReadAll()
	told := map[int]int{}
	for row := range min(len(gotRows), len(wantRows)) {
		for i := range min(len(gotRows[row]), len(wantRows[row])) {
			if gotRows[row][i] != wantRows[row][i] && told[i] < 3 {
				told[i]++
				t.Errorf("row %d, column %s: the cluster has %q, and this machine %q", row, wantRows[0][i], gotRows[row][i], wantRows[row][i])
			}
		}
	}
	gotLines, wantLines := strings.SplitAfter(got, "\n"), strings.SplitAfter(want, "\n")
	for i := 0; len(told) == 0; i++ {
		if gotLines[i] != wantLines[i] {
			t.Errorf("line %d: the cluster has\n%q, and this machine\n%q", i+1, gotLines[i], wantLines[i])
			return
		}
	}
}

// fails checks that a recipe fails with a message that has each of some parts, and writes nothing to standard output. It returns the message.
func fails(t testing.TB, url string, r *recipe.Recipe, parts ...string) string {
	t.Helper()
	out, err := replayOn(t, url, r)
	if err == nil || out != "" {
		t.Fatalf("got %.200q and the error %v, want a failure with %q", out, err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q: %.1500v", part, err)
		}
	}
	return err.Error()
}
