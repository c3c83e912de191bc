package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// halfway is a run that has written part of its output, and waits for more input.
type halfway struct {
	*exec.Cmd
	input io.WriteCloser
}

func startHalfway(t *testing.T, folder, cell string) halfway {
	t.Helper()
	before, _ := filepath.Glob(filepath.Join(folder, "out", ".*", ".*"))
	run := halfway{Cmd: exec.Command(binary, "run", "-", "-o", "out/result.csv")}
	run.Dir, run.Env = folder, environment(folder)
	var err error
	run.input, err = run.StdinPipe()
	if err != nil {
		t.Fatal(err)
	} else if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = run.Process.Kill() })
	if _, err := io.WriteString(run.input, rowsOf(cell)); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		pending, _ := filepath.Glob(filepath.Join(folder, "out", ".*", ".*"))
		for _, path := range pending {
			if info, err := os.Stat(path); err == nil && info.Size() > 0 && !slices.Contains(before, path) {
				return run
			}
		}
	}
	t.Fatal("the run wrote nothing")
	return run
}

func rowsOf(cell string) string { return "a,b\n" + strings.Repeat(cell+",1\n", 400_000) }

func outputFolder(t *testing.T) string {
	t.Helper()
	folder := folderWith(t, "small.csv", "a\nnew\n")
	if err := os.Mkdir(filepath.Join(folder, "out"), 0o755); err != nil {
		t.Fatal(err)
	} else if err := os.WriteFile(filepath.Join(folder, "out", "result.csv"), []byte("old\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	return folder
}

func expectOnlyResult(t *testing.T, folder, want string) {
	t.Helper()
	if entries, _ := os.ReadDir(filepath.Join(folder, "out")); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
	if got := readFile(t, folder, "out", "result.csv"); got != want {
		t.Errorf("the result has %d bytes and starts %.20q; want %d and %.20q", len(got), got, len(want), want)
	}
}

func TestASignalLeavesTheOldFile(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		folder := outputFolder(t)
		run := startHalfway(t, folder, "x")
		_, _ = run.Process.Signal(signal), run.Wait()
		if status := run.ProcessState.ExitCode(); status != 130 {
			t.Errorf("%s gave exit status %d", signal, status)
		}
		expectOnlyResult(t, folder, "old\n")
	}
}

func TestTheNextRunClearsWhatAKilledOneLeft(t *testing.T) {
	t.Parallel()
	folder := outputFolder(t)
	run := startHalfway(t, folder, "x")
	_, _ = run.Process.Kill(), run.Wait()
	litter, _ := filepath.Glob(filepath.Join(folder, "out", ".*"))
	if got := readFile(t, folder, "out", "result.csv"); got != "old\n" || len(litter) != 1 {
		t.Fatalf("the result starts %.20q, beside %v", got, litter)
	} else if info, err := os.Stat(litter[0]); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the unfinished output is not private: %v, %v", info.Mode(), err)
	}
	replay(t, folder, nil, "small.csv", "-o", "out/result.csv")
	expectOnlyResult(t, folder, "a\nnew\n")
}

func TestTwoRunsAtOnce(t *testing.T) {
	t.Parallel()
	folder := outputFolder(t)
	first, second := startHalfway(t, folder, "x"), startHalfway(t, folder, "y")
	for _, run := range []halfway{second, first} {
		_ = run.input.Close()
		if run.Wait() != nil {
			t.Errorf("a run ended with %s", run.ProcessState)
		}
	}
	expectOnlyResult(t, folder, rowsOf("x"))
}

// onSmallDisk returns a command that runs a shell script in a folder, whose subfolder disk is a file system of 64 KB.
// In the script, `fill` uses the disk up and `freeze` makes it read-only, which stops root too.
func onSmallDisk(t *testing.T, folder, script string) *exec.Cmd {
	t.Helper()
	if out, err := exec.Command("unshare", "-rm", "true").CombinedOutput(); err != nil && os.Getenv("CI") == "" {
		t.Skipf("this user cannot have a mount namespace: %v: %s", err, out)
	}
	command := exec.Command("unshare", "-rm", "sh", "-c", `mkdir -p disk && mount -t tmpfs -o size=64k none disk || exit 99
		fill() { cat /dev/zero >disk/filler 2>/dev/null; }
		freeze() { mount -o remount,ro disk; }
		`+script)
	command.Dir, command.Env = folder, environment(folder)
	return command
}

func TestAFullOrReadOnlyDiskLeavesTheOldFile(t *testing.T) {
	t.Parallel()
	for fault, cause := range map[string]string{"true": "no space left on device", "freeze": "read-only file system"} {
		out, err := onSmallDisk(t, folderWith(t, "in.csv", rowsOf("x")), `echo old >disk/result.csv; `+fault+`
			decant run in.csv -o disk/result.csv; echo "exit $?"; ls -A disk; cat disk/result.csv`).CombinedOutput()
		if want := "decant: cannot write disk/result.csv: " + cause + "\nexit 1\nresult.csv\nold\n"; err != nil || string(out) != want {
			t.Errorf("got %q, %v; want %q", out, err, want)
		}
	}
}

func TestNoRoomToSpillIsAClearError(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", rowsOf(strings.Repeat("x", 40)), "r.yaml", "version: 1\nsource: {file: '-'}\nsteps:\n- sort: {by: [b]}\n")
	out, err := onSmallDisk(t, folder, `TMPDIR=disk decant run r.yaml <in.csv; echo "exit $?"; ls -A disk`).CombinedOutput()
	if !strings.Contains(string(out), "no space left on device") || !strings.HasSuffix(string(out), "\nexit 1\n") || err != nil {
		t.Errorf("got %.300q, %v", out, err)
	}
}
