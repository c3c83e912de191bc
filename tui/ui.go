package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"decant/tui/dialogs"
	"decant/tui/theme"
)

// ui is how a part talks to the user: through dialogs, tasks and a notice.
// Its methods return a command, often nil, so that an action can end by returning one of them.
type ui struct {
	ctx           context.Context // It ends when the workbench does.
	width, height int
	dialogs       dialogs.Stack
	notice        notice
}

// notice is a message that shows until the next key.
type notice struct {
	text  string
	style lipgloss.Style
}

func (u *ui) tell(text string) tea.Cmd {
	u.notice = notice{text, theme.Good}
	return nil
}

func (u *ui) complain(err error) tea.Cmd {
	u.notice = notice{err.Error(), theme.Bad}
	return nil
}

func (u *ui) open(d dialogs.Dialog) tea.Cmd {
	u.dialogs.Push(d)
	return nil
}

// openForm opens a form, and previews it as it stands.
func (u *ui) openForm(f *dialogs.Form) tea.Cmd {
	u.dialogs.Push(f)
	return f.Follow()
}

func (u *ui) closeDialogs() { u.dialogs = nil }

// typing reports whether the top dialog takes text.
func (u *ui) typing() bool {
	_, ok := u.dialogs.Top().(dialogs.TextInput)
	return ok
}

// confirm goes on once every question has been answered with yes.
func (u *ui) confirm(questions []string, then func() tea.Cmd) tea.Cmd {
	if len(questions) == 0 {
		return then()
	}
	return u.open(dialogs.NewConfirm(questions[0], func() tea.Cmd { return u.confirm(questions[1:], then) }))
}

// continuation is the message that ends background work: what is left to do, back on the UI loop.
type continuation func() tea.Cmd

// background runs work off the UI loop. The work must not touch any part, but its continuation may.
func background(work func() continuation) tea.Cmd { return func() tea.Msg { return work() } }

// runTask runs work in the background behind a task, which the user can cancel.
// When the work ends, then is told whether the user had done so.
func (u *ui) runTask(status func() string, work func(ctx context.Context) error, then func(err error, cancelled bool) tea.Cmd) tea.Cmd {
	ctx, cancel := context.WithCancel(u.ctx)
	task := dialogs.NewTask(status, cancel)
	u.dialogs.Push(task)
	return background(func() continuation {
		defer cancel()
		err := work(ctx)
		return func() tea.Cmd {
			cancelled := u.dialogs.Top() != dialogs.Dialog(task)
			if !cancelled {
				u.dialogs.Pop()
			}
			return then(err, cancelled)
		}
	})
}

// await is runTask for work whose end is of no interest once it has been cancelled.
func (u *ui) await(status string, work func(ctx context.Context) error, then func(err error) tea.Cmd) tea.Cmd {
	return u.runTask(func() string { return status }, work, func(err error, cancelled bool) tea.Cmd {
		if cancelled {
			return nil
		}
		return then(err)
	})
}

// awaitValue is await for work that gives a value. An error is shown to the user.
func awaitValue[T any](u *ui, status string, work func(ctx context.Context) (T, error), then func(T) tea.Cmd) tea.Cmd {
	var value T
	return u.await(status, func(ctx context.Context) (err error) {
		value, err = work(ctx)
		return err
	}, func(err error) tea.Cmd {
		if err != nil {
			return u.complain(err)
		}
		return then(value)
	})
}

// awaitDisk runs a short piece of work on files in the background. It cannot be cancelled, so every key waits for it.
// An error is shown to the user.
func (u *ui) awaitDisk(status string, work func() error, then func() tea.Cmd) tea.Cmd {
	u.dialogs.Push(dialogs.NewTask(func() string { return status }, nil))
	return background(func() continuation {
		err := work()
		return func() tea.Cmd {
			u.dialogs.Pop()
			if err != nil {
				return u.complain(err)
			}
			return then()
		}
	})
}
