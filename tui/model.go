// Package tui is the workbench: one Bubble Tea model with a stack of dialogs.
// Keys go through the table of actions, and all I/O is done in commands.
package tui

import (
	"context"
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"decant/sessions"
	"decant/tui/grid"
	"decant/tui/theme"
)

// Run shows the workbench until the user quits.
func Run(ctx context.Context, start Start) error {
	m := newModel(ctx, start)
	defer func() { m.session.Close() }()
	_, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler()).Run()
	if errors.Is(err, tea.ErrProgramKilled) && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

type model struct {
	ctx           context.Context
	start         Start
	session       *sessions.Session
	width, height int

	editing
	preview preview
	grid    grid.Grid
	paging  bool // a page is being read
	surveys surveys
	search  search

	dialogs  []dialog
	ahead    typedAhead
	notice   notice
	activity activity
	noMouse  bool

	frame  tea.View
	layout layout
}

func newModel(ctx context.Context, start Start) *model {
	return &model{ctx: ctx, start: start, session: sessions.New(ctx, start.Options), frame: tea.View{AltScreen: true}}
}

// notice is a message that shows until the next key.
type notice struct {
	text  string
	style lipgloss.Style
}

// outcome is the message of a finished command: what to do with the model, back on the UI loop.
type outcome func(m *model) tea.Cmd

// background runs work off the UI loop, and then what it returns on it.
func background(work func() outcome) tea.Cmd { return func() tea.Msg { return work() } }

func (m *model) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, m.begin()) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmds []tea.Cmd
	switch msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg:
		m.queue(msg)
	default:
		cmds = append(cmds, m.handle(msg), m.catchUp())
	}
	for input, ready := m.next(); ready; input, ready = m.next() {
		cmds = append(cmds, m.take(input), m.catchUp())
	}
	return m, tea.Batch(cmds...)
}

// catchUp draws the model as it stands, and starts reading what that lacks.
func (m *model) catchUp() tea.Cmd {
	m.grid.Show(m.shownResult())
	resumed := m.resumeSearch()
	// The frame is drawn here since it settles what is in view, and so what has to be read.
	m.frame = m.draw()
	return tea.Batch(resumed, m.loadPage(), m.survey(), m.spin())
}

func (m *model) View() tea.View { return m.frame }

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		theme.Suit(msg.IsDark())
	case tea.ColorProfileMsg:
		if msg.Profile >= colorprofile.ANSI256 {
			theme.UseGrey()
		}
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore && slices.Contains([]ansi.ModeSetting{ansi.ModeSet, ansi.ModeReset, ansi.ModePermanentlySet}, msg.Value) {
			theme.MeasureClusters()
		}
	case outcome:
		return msg(m)
	case tea.MouseClickMsg:
		return m.click(msg.Mouse())
	case tea.MouseWheelMsg:
		return m.wheel(msg.Mouse())
	}
	return nil
}

func (m *model) tell(text string) tea.Cmd {
	m.notice = notice{text, theme.Good}
	return nil
}

func (m *model) complain(err error) tea.Cmd {
	m.notice = notice{err.Error(), theme.Bad}
	return nil
}

func (m *model) loadPage() tea.Cmd {
	from, wanted := m.grid.Wants()
	if !wanted || m.paging {
		return nil
	}
	m.paging = true
	result := m.grid.Result
	return background(func() outcome {
		page, err := result.Page(m.ctx, from)
		return func(m *model) tea.Cmd {
			m.paging = false
			m.grid.Load(result, page)
			if err != nil {
				return m.complain(err)
			}
			return nil
		}
	})
}
