package tui

import (
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"

	"decant/tui/theme"
)

const (
	// quietWait is how long work goes on before the screen says so. Quicker work would only flicker.
	quietWait = 200 * time.Millisecond
	spinEvery = 100 * time.Millisecond
)

// activity is the sign that work is under way.
type activity struct {
	ticking bool
	ticks   int
}

// slow reports whether work that started at a time is worth telling of.
func slow(started time.Time) bool { return time.Since(started) >= quietWait }

// spinning puts the spinner before the words for some work.
func (m *model) spinning(words string) string {
	frames := spinner.MiniDot.Frames
	return theme.Accent.Render(frames[m.activity.ticks%len(frames)]) + " " + words
}

// spin keeps the screen moving for as long as there is work, and no longer.
func (m *model) spin() tea.Cmd {
	_, waiting := m.top().(*task)
	if busy := waiting || m.preview.working || m.search.cancel != nil || m.surveys.all.cancel != nil; !busy || m.activity.ticking {
		return nil
	}
	m.activity.ticking = true
	return tea.Tick(spinEvery, func(time.Time) tea.Msg {
		return outcome(func(m *model) tea.Cmd {
			m.activity = activity{ticks: m.activity.ticks + 1}
			return nil
		})
	})
}
