// Package reference checks the computing steps against a plain, slow implementation of the manual.
// That implementation shares no code with the engine, and takes its rules from docs/ alone.
//
//	go test ./e2e/reference -cases 20000
//	go test ./e2e/reference -cases 50 -rows 200000 -memory 64
//	go test ./e2e/reference -first 1234 -cases 1
package reference

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay/replaytest"
)

var (
	cases     = flag.Int("cases", 100, "how many random recipes to try")
	firstSeed = flag.Int("first", 0, "the seed of the first case")
	mostRows  = flag.Int("rows", 30, "the most rows of an input")
	memory    = flag.Int64("memory", 0, "the megabytes beyond which the engine spills; 0 is its default")
)

// step is a recipe's step. Its JSON is its fields, and an error of apply means that the run stops.
type step interface {
	apply(in table) (table, error)
}

// example is a recipe with its inputs, and what the manual says comes of it.
type example struct {
	files   map[string]string
	steps   []map[string]step
	want    table
	refusal error
}

func TestStepsAgreeWithTheManual(t *testing.T) { check(t, *cases, *mostRows, *memory<<20) }

// With so little memory, an operator spills after its first batch, and these inputs have several.
func TestStepsAgreeWithTheManualWhileTheySpill(t *testing.T) { check(t, 12, 25_000, 1<<10) }

func check(t *testing.T, cases, mostRows int, memory int64) {
	t.Helper()
	folder := t.TempDir()
	var withRows, refused, differences int
	for seed := *firstSeed; seed < *firstSeed+cases; seed++ {
		e := newGenerator(seed).example(mostRows)
		got, err := replay(t, folder, e, memory)
		if e.refusal != nil {
			refused++
		} else if len(e.want.rows) > 0 {
			withRows++
		}
		if difference := e.difference(got, err); difference != "" {
			differences++
			t.Errorf("seed %d: %s\n%s\n%.2000s\ngot\n%.2000s\nwant\n%.2000s", seed, difference, toJSON(e.steps), e.files, got, e.want.csv())
		}
	}
	t.Logf("%d cases, %d with rows, %d to refuse, %d differences", cases, withRows, refused, differences)
	if cases >= 100 && withRows < cases*3/4 {
		t.Errorf("only %d of %d cases give rows", withRows, cases)
	}
}

func replay(t *testing.T, folder string, e example, memory int64) (string, error) {
	t.Helper()
	for name, text := range e.files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	text := toJSON(map[string]any{"version": 1, "timezone": zone.String(), "source": sourceOf(mainFile), "steps": e.steps})
	r, err := recipe.Parse([]byte(text), filepath.Join(folder, "recipe.yaml"))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	out, _, err := replaytest.Run(t.Context(), r, planner.Options{Memory: memory})
	return out, err
}

func toJSON(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// difference says how a run departs from the example, or is empty.
func (e example) difference(out string, err error) string {
	if err != nil || e.refusal != nil {
		if err != nil && e.refusal != nil {
			return ""
		}
		return fmt.Sprintf("the engine's error is %v, and the manual's %v", err, e.refusal)
	}
	lines := parseCSV(out)
	if len(lines) != len(e.want.rows)+1 {
		return fmt.Sprintf("got %d rows, want %d", len(lines)-1, len(e.want.rows))
	}
	if header := e.want.header(); !slices.Equal(lines[0], header) {
		return fmt.Sprintf("got the columns %v, want %v", lines[0], header)
	}
	for i, want := range e.want.rows {
		for j, c := range e.want.columns {
			if got := lines[i+1][j]; !agree(c.kind, got, want[j]) {
				return fmt.Sprintf("row %d, column %s: got %v, want %v", i+1, c.name, got, want[j])
			}
		}
	}
	return ""
}

// agree asks for the same bytes, but for a float's last digits and how a list spells its items.
func agree(k kind, got, want cell) bool {
	switch {
	case got == want || got.null || want.null:
		return got == want
	case k == float:
		a, err := strconv.ParseFloat(got.text, 64)
		b, _ := strconv.ParseFloat(want.text, 64)
		return err == nil && math.Abs(a-b) <= 1e-9*max(math.Abs(b), 1e-3)
	case k == list:
		// JSON gets a number's value, and null for empty text among numbers or dates.
		return slices.EqualFunc(listItems(got.text), listItems(want.text), func(a, b cell) bool { return a == b || a == cellOf(number.key(b)) || a.null && b.text == "" })
	}
	return false
}

// listItems returns the cells of a JSON array, whether they are written as strings or bare.
func listItems(array string) []cell {
	var items []json.RawMessage
	if json.Unmarshal([]byte(array), &items) != nil {
		return nil
	}
	cells := make([]cell, len(items))
	for i, item := range items {
		if string(item) == "null" {
			cells[i] = null
		} else if json.Unmarshal(item, &cells[i].text) != nil {
			cells[i].text = string(item)
		}
	}
	return cells
}
