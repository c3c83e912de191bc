package e2e

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// The bytes that a terminal sends for keys.
const (
	enter, tab, shiftTab, backspace = "\r", "\t", "\x1b[Z", "\x7f"
	up, down, right, left           = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
	ctrlD                           = "\x04"
	ctrlO, ctrlP, ctrlR             = "\x0f", "\x10", "\x12"
	ctrlS, ctrlT, ctrlU             = "\x13", "\x14", "\x15"
	// A lone escape byte would join up with the next key, so this is its unambiguous form.
	escape = "\x1b[27u"
)

// patience is how long a screen may take to show something. It only ends a test that has failed.
const patience = 90 * time.Second

// screen is decant in a pseudo-terminal.
type screen struct {
	t       testing.TB
	command *exec.Cmd
	pty     *os.File
	changed chan struct{}
	ended   chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      strings.Builder // all that decant has written
}

// openScreen starts decant at 80x24, in a folder that is also its home.
func openScreen(t testing.TB, folder string, args ...string) *screen {
	t.Helper()
	command := exec.Command(binary, args...)
	command.Dir, command.Env = folder, environment(folder)
	return startScreen(t, command, 80, 24)
}

func startScreen(t testing.TB, command *exec.Cmd, width, height int) *screen {
	t.Helper()
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	if err != nil {
		t.Fatal(err)
	}
	s := &screen{
		t: t, command: command, pty: terminal, emulator: vt.NewEmulator(width, height),
		changed: make(chan struct{}, 1), ended: make(chan struct{}),
	}
	go func() { _, _ = io.Copy(terminal, s.emulator) }() // This carries the terminal's answers to queries.
	go func() {
		defer close(s.ended)
		_, _ = io.Copy(s, terminal) // It ends with an error when the process does.
		_ = command.Wait()
	}()
	t.Cleanup(func() {
		_ = command.Process.Kill()
		<-s.ended
		_ = terminal.Close()
		_ = s.emulator.InputPipe().(io.Closer).Close() // Otherwise its reader would keep the emulator's memory.
	})
	return s
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case s.changed <- struct{}{}:
	default:
	}
	s.raw.Write(p)
	return s.emulator.Write(p)
}

func (s *screen) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.emulator.String()
}

func (s *screen) press(keys ...string) *screen {
	s.t.Helper()
	if _, err := io.WriteString(s.pty, strings.Join(keys, "")); err != nil {
		s.t.Fatal(err)
	}
	return s
}

// crashReport matches the start of what Go prints as it dies, which has scrolled off the screen by then.
var crashReport = regexp.MustCompile(`(?s)(?:fatal error|panic|SIG[A-Z]+|runtime):.{0,1000}.{0,1000}.{0,1000}.{0,1000}`)

// until waits for a screen that passes a test, in which runs of spaces count as one.
func (s *screen) until(what string, holds func(text string) bool) *screen {
	s.t.Helper()
	timeout := time.After(patience)
	for !holds(squeeze(s.text())) {
		select {
		case <-s.changed:
		case <-s.ended:
			s.t.Fatalf("decant ended before the screen showed %s:\n%s\n%s", what, s.text(), crashReport.FindString(s.raw.String()))
		case <-timeout:
			s.t.Fatalf("the screen never showed %s:\n%s", what, s.text())
		}
	}
	return s
}

func squeeze(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	return strings.Join(lines, "\n")
}

// shows waits until all the phrases are on the screen at once.
func (s *screen) shows(phrases ...string) *screen {
	s.t.Helper()
	return s.until(strings.Join(phrases, " | "), func(text string) bool {
		for _, phrase := range phrases {
			if !strings.Contains(text, phrase) {
				return false
			}
		}
		return true
	})
}

// lacks waits until a phrase is off the screen.
func (s *screen) lacks(phrase string) *screen {
	s.t.Helper()
	return s.until("the end of "+phrase, func(text string) bool { return !strings.Contains(text, phrase) })
}

// exits waits for decant to end, and returns its exit status.
func (s *screen) exits() int {
	s.t.Helper()
	select {
	case <-s.ended:
	case <-time.After(patience):
		s.t.Fatalf("decant did not end:\n%s", s.text())
	}
	return s.command.ProcessState.ExitCode()
}

// resize changes the size of the terminal.
func (s *screen) resize(width, height int) *screen {
	s.t.Helper()
	s.mu.Lock()
	s.emulator.Resize(width, height)
	s.mu.Unlock()
	if err := pty.Setsize(s.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		s.t.Fatal(err)
	}
	return s
}

// sent returns all that decant has written to the terminal.
func (s *screen) sent() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.raw.String()
}

// find returns the cell at which a phrase first stands on the screen, counted from 0.
func (s *screen) find(phrase string) (x, y int) {
	s.t.Helper()
	for y, line := range strings.Split(s.shows(phrase).text(), "\n") {
		if before, _, found := strings.Cut(line, phrase); found {
			return ansi.StringWidthWc(before), y
		}
	}
	s.t.Fatalf("%s has left the screen:\n%s", phrase, s.text())
	return 0, 0
}

// click presses and releases the left button on a phrase.
func (s *screen) click(phrase string) *screen {
	s.t.Helper()
	x, y := s.find(phrase)
	return s.press(ansi.MouseSgr(0, x, y, false), ansi.MouseSgr(0, x, y, true))
}
