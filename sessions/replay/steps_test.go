package replay_test

import (
	"os"
	"path/filepath"
	"testing"

	"decant/engine/steps"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay/replaytest"
)

// load writes files into a new folder, and returns the recipe that reads in.csv there and has the given steps.
func load(t testing.TB, files map[string]string, stepsYAML string) (*recipe.Recipe, error) {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return recipe.Parse([]byte("version: 1\nsource: {file: in.csv, blank_rows: keep}\nsteps:\n"+stepsYAML), filepath.Join(folder, "r.yaml"))
}

// run replays a recipe and returns its standard output.
func run(t testing.TB, r *recipe.Recipe, options planner.Options) (string, error) {
	t.Helper()
	out, _, err := replaytest.Run(t.Context(), r, options)
	return out, err
}

// runSteps replays steps over some CSV.
func runSteps(t testing.TB, input, stepsYAML string) (string, error) {
	t.Helper()
	r, err := load(t, map[string]string{"in.csv": input}, stepsYAML)
	if err != nil {
		return "", err
	}
	return run(t, r, planner.Options{})
}

func TestStepExamples(t *testing.T) {
	for _, kind := range steps.Kinds() {
		t.Run(kind.Name, func(t *testing.T) {
			files := map[string]string{"in.csv": kind.Example.Input}
			for name, text := range kind.Example.Files {
				files[name] = text
			}
			r, err := load(t, files, kind.ExampleStep())
			if err != nil {
				t.Fatal(err)
			}
			if got, err := run(t, r, planner.Options{}); err != nil || got != kind.Example.Output {
				t.Errorf("got %q, %v\nwant %q", got, err, kind.Example.Output)
			}
		})
	}
}
