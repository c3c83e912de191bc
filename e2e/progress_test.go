package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

func TestALongRunShowsProgressAndASummary(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(folder, "in.csv"), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(binary, "run", "in.csv", "-o", "out.csv")
	command.Dir, command.Env = folder, environment(folder)
	s := startScreen(t, command, 80, 24)
	input, err := os.OpenFile(filepath.Join(folder, "in.csv"), os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	} else if _, err := io.WriteString(input, rowsOf("x")); err != nil {
		t.Fatal(err)
	}
	s.shows(" rows · ", " a second")
	_ = input.Close()
	if s.exits() != 0 {
		t.Fatal(s.text())
	}
	s.shows("wrote 400,000 rows to out.csv in ").lacks("a second")
}
