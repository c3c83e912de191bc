package spark

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"decant/engine/steps"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sources/cluster"
)

var update = flag.Bool("update", false, "write the generated SQL to the golden files")

// A golden file holds a recipe, its inputs, and what decant explain prints for it in each dialect.
// To add a case, write a file with r.yaml and the inputs, and run: go test ./e2e/spark -run GeneratedSQL -update
const recipeName, duckDBName, sparkName = "r.yaml", "duckdb.sql", "spark.sql"

// TestGeneratedSQL needs no cluster.
func TestGeneratedSQL(t *testing.T) {
	for _, kind := range steps.Kinds() {
		requireGolden(t, kind)
	}
	paths, err := filepath.Glob("testdata/*/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(path, "testdata/"), ".txtar"), func(t *testing.T) {
			t.Parallel()
			checkGolden(t, path)
		})
	}
}

// requireGolden fails if a step has no golden file. With -update it starts one from the step's example.
func requireGolden(t *testing.T, kind *steps.Kind) {
	path := filepath.Join("testdata", "steps", kind.Name+".txtar")
	if _, err := os.Stat(path); err == nil {
		return
	}
	if !*update {
		t.Errorf("%s is missing; -update writes it", path)
		return
	}
	inputs, text := exampleOf(kind)
	archive := &txtar.Archive{Files: []txtar.File{{Name: recipeName, Data: []byte(text)}}}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(inputs[name])})
	}
	if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
		t.Fatal(err)
	}
}

func checkGolden(t *testing.T, path string) {
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	archive := txtar.Parse(want)
	archive.Files = slices.DeleteFunc(archive.Files, func(file txtar.File) bool { return file.Name == duckDBName || file.Name == sparkName })
	inputs := files{}
	for _, file := range archive.Files {
		inputs[file.Name] = string(file.Data)
	}
	r := load(t, inputs, inputs[recipeName])
	archive.Files = append(archive.Files,
		txtar.File{Name: duckDBName, Data: explain(t, "", r)},
		txtar.File{Name: sparkName, Data: explain(t, cluster.Unconnected, r)},
	)
	got := txtar.Format(archive)
	if *update {
		if err := os.WriteFile(path, got, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if changes := diff.Diff(path, want, "generated", got); changes != nil {
		t.Errorf("the SQL has changed; if it should have, -update records it\n%s", changes)
	}
}

// tallyHandle matches the number of a join's counter, which depends on what the process has run before.
var tallyHandle = regexp.MustCompile(`(decant_tally\()\d+`)

// explain returns a recipe's explanation or its error, without the name of its folder.
func explain(t *testing.T, url string, r *recipe.Recipe) []byte {
	p := planner.New(t.Context(), optionsFor(t, url))
	defer p.Close()
	text, err := replay.Explain(t.Context(), p, r)
	if err != nil {
		text = fmt.Sprintf("error: %v\n", err)
	}
	text = tallyHandle.ReplaceAllString(text, "${1}N")
	// The pattern of a JSON value repeats two pieces for each level of nesting, which would fill a screen.
	const opening, closing = `[\[{](?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+"|`, `)*+[\]}]`
	return []byte(strings.NewReplacer(
		r.Folder, "$WORK", strings.Repeat(opening, 31), "«31 openings»", strings.Repeat(closing, 31), "«31 closings»",
	).Replace(text))
}
