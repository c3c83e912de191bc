package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"decant/sources/database/dbtest"
)

// binary is decant as a user builds it. The tests of this package know nothing else of it,
// except that TestOneAnswer drives the workbench's session in process.
var binary string

func TestMain(m *testing.M) { os.Exit(withBinary(m)) }

func withBinary(m *testing.M) int {
	folder, err := os.MkdirTemp("", "decant-test")
	if err != nil {
		fmt.Println(err)
		return 1
	}
	defer os.RemoveAll(folder)
	binary = filepath.Join(folder, "decant")
	if err := build(binary); err != nil {
		fmt.Println(err)
		return 1
	}
	defer dbtest.Stop()
	status := m.Run()
	// A race also counts in a process that its test has killed or no longer watches.
	reports, _ := filepath.Glob(raceLog() + ".*") // The pattern is well formed.
	for _, path := range reports {
		report, _ := os.ReadFile(path) // Even a report that cannot be read fails the run.
		fmt.Printf("decant had a data race:\n%s", report)
		status = 1
	}
	return status
}

// build builds decant at a path. It has the race detector if the tests have.
func build(path string, flags ...string) error {
	args := append([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", path}, flags...)
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, "decant/cmd/decant")...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
}

// raceLog is where the race detector writes its reports, each with a process's id after the name.
func raceLog() string { return filepath.Join(filepath.Dir(binary), "race") }

// environment returns what a user with the given home folder has.
func environment(home string) []string {
	return []string{
		"HOME=" + home, "PATH=" + filepath.Dir(binary) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"TERM=xterm-256color", "LANG=C.UTF-8", "TMPDIR=" + home,
		"GORACE=halt_on_error=1 atexit_sleep_ms=0 log_path=" + raceLog(),
	}
}

// scriptCommands holds the scripts' own commands. Other test files add to it.
var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	// exits STATUS ARGS... runs decant and expects that exit status.
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		status := 0
		err := ts.Exec(binary, args[1:]...)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			status = exit.ExitCode()
		} else {
			ts.Check(err)
		}
		if strconv.Itoa(status) != args[0] {
			ts.Fatalf("exit status %d, want %s", status, args[0])
		}
	},
}

// testOf returns the test that runs a script.
func testOf(ts *testscript.TestScript) testing.TB { return ts.Value("test").(testing.TB) }

// TestScripts runs the cases in testdata/script: each holds its files, its commands, and their output and errors.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  filepath.Join("testdata", "script"),
		Cmds: scriptCommands,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Vars = append(env.Vars, environment(home)...)
			env.Values["test"] = env.T()
			return os.Mkdir(home, 0o700)
		},
	})
}

// replay runs decant run in a folder, and returns its standard output.
func replay(t *testing.T, folder string, env []string, args ...string) string {
	t.Helper()
	command := exec.Command(binary, append([]string{"run"}, args...)...)
	command.Dir, command.Env = folder, append(environment(folder), env...)
	out, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Fatalf("decant run: %v: %s", err, exit.Stderr)
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

// folderWith returns a new folder that holds the given files: name, content, name, content.
func folderWith(t *testing.T, files ...string) string {
	t.Helper()
	folder := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(folder, files[i]), []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func readFile(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
