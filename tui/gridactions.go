package tui

import (
	"math"

	tea "charm.land/bubbletea/v2"
)

const far = math.MaxInt32

// gridActions is the part of the table of actions that looks at the data.
func gridActions() []action {
	return []action{
		{inGrid, keys("up", "k"), "", "One row up", move(-1, 0)},
		{inGrid, keys("down", "j"), "", "One row down", move(1, 0)},
		{inGrid, keys("left", "h"), "", "One column left", move(0, -1)},
		{inGrid, keys("right", "l"), "", "One column right", move(0, 1)},
		{inGrid, keys("pgup", "ctrl+b"), "", "One page up", turnPage(-1)},
		{inGrid, keys("pgdown", "ctrl+f"), "", "One page down", turnPage(1)},
		{inGrid, keys("g", "home"), "", "The first row", move(-far*far, 0)},
		{inGrid, keys("G", "end"), "", "The last row", move(far*far, 0)},
		{inGrid, keys("0", "^"), "", "The first column", move(0, -far)},
		{inGrid, keys("$"), "", "The last column", move(0, far)},
	}
}

func move(rows int64, columns int) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
		m.grid.Move(rows, columns)
		return nil
	}
}

func turnPage(by int64) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd { return move(by*m.grid.Height(), 0)(m) }
}
