package tui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"decant/engine/spec"
)

// stall stands for a disk that does not answer until resume is called.
func stall(q *writeQueue) (resume func()) {
	gate := make(chan struct{})
	q.add(func() error {
		<-gate
		return nil
	})
	return func() { close(gate) }
}

func TestWritesKeepTheirOrderAndTheNewestAutosaveWins(t *testing.T) {
	q := &writeQueue{}
	a := &autosaver{writes: q}
	var written []string
	write := func(name string) func() error {
		return func() error {
			written = append(written, name)
			return nil
		}
	}
	resume := stall(q)
	a.replace(write("old autosave"))
	q.add(write("first"))
	failing := q.add(func() error { panic("in a write") })
	a.replace(write("new autosave"))
	q.add(write("last"))
	resume()
	q.flush()
	if want := []string{"first", "new autosave", "last"}; !slices.Equal(written, want) {
		t.Errorf("wrote %q, want %q", written, want)
	}
	if failing() == nil {
		t.Error("a panic in a write was not reported")
	}
}

func TestEditsGoOnWhileTheDiskStalls(t *testing.T) {
	d := drive(t, 80, 24, "a,b,c\n1,2,3\n")
	autosaves := func() []string {
		paths, _ := filepath.Glob("decant/autosave/*/*") // The pattern is well formed.
		return paths
	}
	resume := stall(d.writes)
	// The commands are dropped, as they are when the program ends. The work has to reach the disk without them.
	d.Update(tea.KeyPressMsg{Code: '-', Text: "-"})
	d.editor.commit(d.editor.draftAt(d.editor.selected().followedBy("limit", spec.Mapping("rows", 7))))
	early := autosaves()
	resume()
	d.writes.flush()
	if len(early) > 0 || len(autosaves()) != 1 {
		t.Fatalf("the autosaves were %q while the disk stalled, and then %q", early, autosaves())
	}
	text, err := os.ReadFile(autosaves()[0])
	if err != nil || !strings.Contains(string(text), "drop") || !strings.Contains(string(text), "limit") {
		t.Errorf("the autosave lacks an edit: %s, %v", text, err)
	}
}
