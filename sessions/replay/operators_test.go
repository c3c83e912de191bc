package replay_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay/replaytest"
)

// replayText replays some steps over a CSV text, which they may name as in.csv. It returns the output and the notes.
func replayText(t *testing.T, input, steps string, memory int64) (out, notes string) {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "in.csv"), []byte(input), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := recipe.Parse([]byte("version: 1\nsource: {file: in.csv}\nsteps: ["+steps+"]"), filepath.Join(folder, "r.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	out, logged, err := replaytest.Run(t.Context(), r, planner.Options{Memory: memory})
	if err != nil {
		t.Fatal(err)
	}
	return out, fmt.Sprint(logged)
}

const ample = 1 << 30

func TestMedianOfTheSmallestFloat(t *testing.T) {
	if got, _ := replayText(t, "x\n5e-324\n", "{group: {aggregates: [{name: m, op: median, column: x}]}}", ample); got != "m\n5e-324\n" {
		t.Errorf("got %q", got)
	}
}

func TestLimitHidesNoTwins(t *testing.T) {
	for _, step := range []string{"distinct: {}", "running: {op: row_number, by: [x]}"} {
		if _, notes := replayText(t, "x\n1.1\n1.10\n2\n", "{"+step+"}, {limit: {rows: 2}}", ample); !strings.Contains(notes, "kept apart") {
			t.Errorf("%s gives the notes %s", step, notes)
		}
	}
}

func TestNotesUnderALimitDoNotVary(t *testing.T) {
	const steps = "{join: {with: {file: in.csv}, keys: [{left: a, right: b}]}}, {distinct: {columns: [a]}}, {running: {op: row_number}}, {limit: {rows: 1}}"
	for range 100 {
		if _, notes := replayText(t, "a,b\n1,2\n3,4\n", steps, ample); strings.Contains(notes, "no match") {
			t.Fatalf("a join that was cut short gives the notes %s", notes)
		}
	}
}

func TestKnownGroupsStreamWhenMemoryIsFull(t *testing.T) {
	const rows = 200_000
	head := "k,v\n" + strings.Repeat("b", scarce) + ",x\na,x\n"
	input := head + strings.Repeat("a,\n", rows) + strings.Repeat("a,y\n", rows)
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	got, _ := replayText(t, input, "{fill: {columns: [v], by: [k]}}", scarce)
	if got != head+strings.Repeat("a,x\n", rows)+strings.Repeat("a,y\n", rows) {
		t.Errorf("got %.100q", got)
	}
}
