package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

func TestABlockedRunStopsAtTheFirstSignal(t *testing.T) {
	t.Parallel()
	// Each run first reads the pipe "started", which shows that it handles signals by then.
	const recipe = "version: 1\nsource: {file: in.csv}\nsteps:\n- append: {with: {file: started}}\n"
	for name, script := range map[string]string{
		"stalled reader":    "exec decant run r.yaml 1<>gate",
		"stalled output":    "exec decant run r.yaml -o gate 3<>gate",
		"no reader":         "exec decant run r.yaml -o gate",
		"no rejects reader": "exec decant run r.yaml -o out.csv --rejects gate",
		"no writer":         "echo '- append: {with: {file: gate}}' >>r.yaml; exec decant run r.yaml -o out.csv",
		"live, no reader":   "exec decant run started --every 10ms -o gate",
		"live, locked":      "exec 3>>live.csv; flock 3; exec decant run started --every 10ms -o live.csv",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := folderWith(t, "in.csv", rowsOf("x"), "r.yaml", recipe)
			for _, pipe := range []string{"started", "gate"} {
				if err := syscall.Mkfifo(filepath.Join(folder, pipe), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			run := exec.Command("sh", "-c", script)
			run.Dir, run.Env = folder, environment(folder)
			if err := run.Start(); err != nil {
				t.Fatal(err)
			}
			defer time.AfterFunc(patience, func() { _ = run.Process.Kill() }).Stop()
			if err := os.WriteFile(filepath.Join(folder, "started"), []byte("a,b\ny,2\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			untilIdle(run.Process.Pid)
			_, _ = run.Process.Signal(syscall.SIGTERM), run.Wait()
			litter, _ := filepath.Glob(filepath.Join(folder, ".decant-*"))
			if run.ProcessState.ExitCode() != 130 || litter != nil {
				t.Errorf("it ended with %s, and left %v", run.ProcessState, litter)
			}
		})
	}
}

// untilIdle waits until a process has stopped reading and writing.
func untilIdle(pid int) {
	last := "unknown"
	for range time.Tick(100 * time.Millisecond) {
		counts, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), "io"))
		if string(counts) == last {
			return
		}
		last = string(counts)
	}
}
