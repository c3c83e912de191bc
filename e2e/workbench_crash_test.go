package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// faultySteps adds a step that panics on the UI loop when it is chosen, and one that panics in the work behind it.
const faultySteps = `package steps

import (
	"decant/engine"
	"decant/engine/rel"
	"decant/engine/spec"
)

type faultyStep struct{}

func (faultyStep) Build(env Env, in rel.Node) (rel.Node, error) {
	return in, env.Rows(in, func(*engine.Batch) error { panic("in a worker") })
}

func init() {
	create := func() Step { return &faultyStep{} }
	register(Kind{Name: "xbehind", Rank: 999, New: create})
	register(Kind{Name: "xloop", Rank: 999, New: create, Propose: func(View) *spec.Value { panic("on the loop") }})
}
`

func TestWorkbenchAPanicRestoresTheTerminalAndKeepsTheWork(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "qty\n5\n3\n", "faulty.go", faultySteps)
	inTree, _ := filepath.Abs("../engine/steps/faulty.go")
	overlay, _ := json.Marshal(map[string]any{"Replace": map[string]string{inTree: filepath.Join(folder, "faulty.go")}})
	faulty := filepath.Join(folder, "faulty")
	if err := build(faulty, "-overlay", filepath.Join(folderWith(t, "o.json", string(overlay)), "o.json")); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(faulty, "in.csv")
	command.Dir, command.Env = folder, environment(folder)
	s := startScreen(t, command, 80, 24).shows("2 rows").press("s").shows("Sort")
	s.press("a", "xbehind", enter).shows("a bug in decant", "in a worker").press(escape, escape).lacks("xbehind")
	if s.press("a", "xloop", enter).exits() == 0 {
		t.Error("the exit status is 0")
	}
	modes, err := unix.IoctlGetTermios(int(s.pty.Fd()), unix.TCGETS)
	if err != nil || modes.Lflag&unix.ECHO == 0 || modes.Lflag&unix.ICANON == 0 || s.emulator.IsAltScreen() {
		t.Errorf("the terminal was left as the workbench had it: %v", err)
	}
	openScreen(t, folder, "in.csv").shows("Restore them?", "Sort by qty")
}

func TestWorkbenchAFullOrReadOnlyDiskKeepsTheRecipeAndTheAutosave(t *testing.T) {
	t.Parallel()
	const text = "version: 1\nsource: {file: ../in.csv}\n"
	for fault, cause := range map[string]string{"fill": "no space left", "freeze": "read-only file system"} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			folder := folderWith(t, "in.csv", "qty,name\n5,a\n3,b\n", "r.yaml", text)
			// The first workbench leaves an autosave. The second takes it up, on a disk that takes no more.
			s := startScreen(t, onSmallDisk(t, folder, `cp r.yaml disk; export XDG_STATE_HOME=$PWD/disk/state
				sh -c 'echo $$ >pid; exec decant disk/r.yaml'; `+fault+`; cp -r disk before
				sh -c 'echo $$ >pid; exec decant disk/r.yaml'; cp -r disk after`), 80, 24)
			pid := func() string { return strings.TrimSpace(readFile(t, folder, "pid")) }
			kill := func() {
				if out, err := exec.Command("kill", "-9", pid()).CombinedOutput(); err != nil {
					t.Fatalf("%v: %s", err, out)
				}
			}
			s.shows("2 rows").press("s").shows("Sort")
			// The disk is mounted only for that process, so it is reached through the process's working folder.
			s.autosavesIn(filepath.Join("/proc", pid(), "cwd", "disk", "state"), "sort")
			kill()
			s.shows("Restore them?").press("y").shows("step 1 of 1", "exact").press("-").shows("autosave failed")
			s.press(ctrlS).shows("cannot write disk/r.yaml", cause)
			kill()
			s.exits()
			works, _ := filepath.Glob(filepath.Join(folder, "before", "state", "decant", "autosave", "*", "*"))
			if len(works) != 1 || readFile(t, works[0]) != readFile(t, strings.Replace(works[0], "/before/", "/after/", 1)) {
				t.Errorf("the autosave changed: %v", works)
			}
			if info, err := os.Stat(works[0]); err != nil || info.Mode().Perm()&0o077 != 0 || readFile(t, folder, "after", "r.yaml") != text {
				t.Errorf("the autosave is not private, or the recipe changed: %v", err)
			}
		})
	}
}
