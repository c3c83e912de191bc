package dialogs

import (
	"context"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"decant/tui/theme"
)

// Task shows that work is under way. Keys wait until it has ended.
type Task struct {
	status  func() string
	cancel  context.CancelFunc
	started time.Time
}

// NewTask returns a task that has just started. With a nil cancel, the user cannot go back from it.
func NewTask(status func() string, cancel context.CancelFunc) *Task {
	return &Task{status: status, cancel: cancel, started: time.Now()}
}

func (t *Task) slow() bool { return theme.Slow(t.started) }

// Cancellable reports whether the user may go back from the task.
func (t *Task) Cancellable() bool { return t.cancel != nil }

// Scopes implements Dialog.
func (t *Task) Scopes() []Scope {
	if !t.Cancellable() {
		return nil
	}
	return []Scope{InTask}
}

// Placement implements Dialog.
func (*Task) Placement() Placement { return Below }

// Layout implements Dialog.
func (*Task) Layout(_, _ int) {}

// View implements Dialog.
func (t *Task) View(width, _ int) Panel {
	var lines []string
	for line := range strings.SplitSeq(t.status(), "\n") {
		lines = append(lines, theme.Wrap(line, width-2, theme.Plain)...)
	}
	return Panel{Lines: append([]string{theme.Spinning(t.started, lines[0])}, theme.Indent(lines[1:], 2)...)}
}

// Delays implements Loader.
func (*Task) Delays(string) bool { return true }

// Cancel implements Canceller.
func (t *Task) Cancel() tea.Cmd {
	t.cancel()
	return nil
}
