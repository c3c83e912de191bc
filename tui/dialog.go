package tui

import (
	"context"
	"fmt"
	"image"
	"time"

	tea "charm.land/bubbletea/v2"

	"decant/tui/theme"
)

// dialog is a panel below the grid that takes the keys while it is on top.
type dialog interface {
	scope() scope
	view(m *model, width, height int) panel
}

// typist is a dialog that takes the keys that are no action's, and pasted text.
type typist interface {
	typed(m *model, msg tea.Msg) tea.Cmd
}

// leaver is a dialog that has something to undo when the user goes back from it.
type leaver interface {
	leave(m *model) tea.Cmd
}

// scroller is a dialog whose selection or window moves by lines.
type scroller interface {
	move(by int)
}

// filler is a dialog that may take the grid's room too.
type filler interface {
	wholeScreen()
}

// tallDialog is a dialog that may at times take all but a few of the grid's lines.
type tallDialog interface {
	tall() bool
}

// neighbour is a dialog that stands beside the grid, in the place of the step list.
type neighbour interface {
	dialog
	beside()
}

type panel struct {
	title  string
	lines  []string
	cursor *image.Point
}

// cursorAt returns where the cursor is when the first line starts at a point.
func (p panel) cursorAt(x, y int) *image.Point {
	if p.cursor == nil {
		return nil
	}
	return &image.Point{X: x + p.cursor.X, Y: y + p.cursor.Y}
}

func (m *model) top() dialog {
	if len(m.dialogs) == 0 {
		return nil
	}
	return m.dialogs[len(m.dialogs)-1]
}

func (m *model) push(d dialog) tea.Cmd {
	m.dialogs = append(m.dialogs, d)
	return nil
}

func (m *model) pop() { m.dialogs = m.dialogs[:len(m.dialogs)-1] }

// back closes the top dialog. Going back from the first screen quits.
func (m *model) back() (cmd tea.Cmd) {
	top := m.top()
	m.pop()
	if left, ok := top.(leaver); ok {
		cmd = left.leave(m)
	}
	if m.history == nil && len(m.dialogs) == 0 {
		return tea.Quit
	}
	return cmd
}

// pager shows styled lines, on the whole screen.
type pager struct {
	title string
	lines []string
	top   int
}

func (*pager) scope() scope { return inText }

func (p *pager) view(_ *model, _, height int) panel {
	p.top = max(min(p.top, len(p.lines)-height), 0)
	title, end := p.title, min(p.top+height, len(p.lines))
	if len(p.lines) > height {
		title += fmt.Sprintf(" · lines %d–%d of %d", p.top+1, end, len(p.lines))
	}
	return panel{title: title, lines: p.lines[p.top:end]}
}

func (*pager) wholeScreen() {}

func (p *pager) move(by int) { p.top += by }

func (p *pager) up(*model) tea.Cmd {
	p.top--
	return nil
}

func (p *pager) down(*model) tea.Cmd {
	p.top++
	return nil
}

// confirm asks a question of yes or no.
type confirm struct {
	question string
	yes      func(m *model) tea.Cmd
}

func (*confirm) scope() scope { return inConfirm }

func (c *confirm) view(_ *model, width, _ int) panel {
	return panel{lines: theme.Wrap(c.question, width, theme.Strong)}
}

func (c *confirm) agree(m *model) tea.Cmd {
	m.pop()
	return c.yes(m)
}

// task shows that work is under way, which going back cancels.
type task struct {
	status  func() string
	cancel  context.CancelFunc
	started time.Time
}

func (*task) scope() scope { return inTask }

func (*task) awaits(*model, string) bool { return true }

func (t *task) view(m *model, width, _ int) panel {
	lines := theme.Wrap(t.status(), width-2, theme.Plain)
	return panel{lines: append([]string{m.spinning(lines[0])}, indent(indent(lines[1:]))...)}
}

func (t *task) leave(*model) tea.Cmd {
	t.cancel()
	return nil
}

// saying returns the status of a task that has no progress to tell.
func saying(words string) func() string { return func() string { return words } }

// startTask shows a task, and returns the context that going back from it cancels.
func (m *model) startTask(status func() string) (context.Context, *task) {
	ctx, cancel := context.WithCancel(m.ctx)
	t := &task{status: status, cancel: cancel, started: time.Now()}
	m.push(t)
	return ctx, t
}

// await runs work behind a task, and then what it returns, unless the user has cancelled it.
func (m *model) await(status func() string, work func(ctx context.Context) outcome) tea.Cmd {
	ctx, t := m.startTask(status)
	return background(func() outcome {
		defer t.cancel()
		then := work(ctx)
		return func(m *model) tea.Cmd {
			if m.top() != dialog(t) {
				return nil
			}
			m.pop()
			return then(m)
		}
	})
}
