package tui

import (
	"errors"
	"math"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
)

// The scopes of the dialogs that look at the data.
const (
	inPrompt  scope = "Search and go to"
	inProfile scope = "Profile"
	inRecord  scope = "Record"
)

const far = math.MaxInt32

// gridActions is the part of the table of actions that looks at the data.
func gridActions() []action {
	return []action{
		{inGrid, keys("up", "k"), "", "One row up", move(-1, 0)},
		{inGrid, keys("down", "j"), "", "One row down", move(1, 0)},
		{inGrid, keys("left", "h"), "", "One column left", move(0, -1)},
		{inGrid, keys("right", "l"), "", "One column right", move(0, 1)},
		{inGrid, keys("pgup", "ctrl+b"), "", "One page up", by((*model).turnPage, -1)},
		{inGrid, keys("pgdown", "ctrl+f"), "", "One page down", by((*model).turnPage, 1)},
		{inGrid, keys("g", "home"), "", "The first row", goToRow(0)},
		{inGrid, keys("G", "end"), "", "The last row", goToRow(math.MaxInt64)},
		{inGrid, keys("0", "^"), "", "The first column", move(0, -far)},
		{inGrid, keys("$"), "", "The last column", move(0, far)},
		{inGrid, keys("i"), "profile", "Profile this column: counts, range, top values", onColumn((*model).showProfile)},
		{inGrid, keys("/"), "search", "Search all rows and columns", onColumn((*model).askSearch)},
		{inGrid, keys("n"), "", "The next match", by((*model).findNext, 1)},
		{inGrid, keys("N"), "", "The match before", by((*model).findNext, -1)},
		{inGrid, keys("esc"), "", "Stop the search", (*model).stopSearch},
		{inGrid, keys("space"), "record", "Show this row as a record, with JSON as a tree", onCell((*model).showRecord)},
		{inGrid, keys("c"), "column", "Go to a column by name", onColumn((*model).askColumn)},
		{inGrid, keys(":"), "", "Go to a row by number", onColumn((*model).askRow)},
		{inGrid, keys("y"), "", "Copy this cell to the clipboard, also over SSH", onCell((*model).copyCell)},
		{inGrid, keys("f"), "", "Freeze the columns up to this one, or free them", onColumn((*model).freeze)},
		{inGrid, keys("<"), "", "Make this column narrower", by((*model).widen, -1)},
		{inGrid, keys(">"), "", "Make this column wider", by((*model).widen, 1)},
		{inGrid, keys("L"), "", "List each step's rows, columns and notes", (*model).showNotes},
		{inGrid, keys("P"), "", "Leave the mouse to the terminal, or take it back", (*model).toggleMouse},

		{inPrompt, keys("enter"), "go", "Go there", on((*prompt).submit)},
		{inPrompt, keys("esc", "ctrl+c"), "back", "Go back", (*model).back},

		{inProfile, keys("enter"), "keep these rows", "Add the filter that keeps this value", on((*profileDialog).keep)},
		{inProfile, keys("up", "k"), "", "The value above", by((*model).scroll, -1)},
		{inProfile, keys("down", "j"), "value", "The value below", by((*model).scroll, 1)},
		{inProfile, keys("left", "h"), "", "The column to the left", move(0, -1)},
		{inProfile, keys("right", "l"), "column", "The column to the right", move(0, 1)},
		{inProfile, keys("esc", "i", "q", "ctrl+c"), "close", "Close", (*model).back},

		{inRecord, keys("up", "k"), "", "The line above", by((*model).scroll, -1)},
		{inRecord, keys("down", "j"), "line", "The line below", by((*model).scroll, 1)},
		{inRecord, keys("pgup"), "", "One page up", by((*model).scrollPage, -1)},
		{inRecord, keys("pgdown"), "", "One page down", by((*model).scrollPage, 1)},
		{inRecord, keys("left", "h"), "", "The row before", move(-1, 0)},
		{inRecord, keys("right", "l"), "row", "The next row", move(1, 0)},
		{inRecord, keys("enter"), "fold", "Fold or unfold this object or array", on((*record).toggle)},
		{inRecord, keys("y"), "copy", "Copy this value", on((*record).copy)},
		{inRecord, keys("esc", "space", "q", "ctrl+c"), "close", "Close", (*model).back},

		{inText, keys("pgup", "ctrl+b"), "", "One page up", by((*model).scrollPage, -1)},
		{inText, keys("pgdown", "space", "ctrl+f"), "", "One page down", by((*model).scrollPage, 1)},
	}
}

func move(rows int64, columns int) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
		m.grid.Move(rows, columns)
		return nil
	}
}

func goToRow(row int64) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
		m.grid.GoTo(row, m.grid.Column)
		return nil
	}
}

func (m *model) turnPage(by int) tea.Cmd {
	m.grid.Scroll(int64(by) * m.grid.Height())
	return nil
}

func (m *model) scroll(by int) tea.Cmd {
	if top, ok := m.top().(scroller); ok {
		top.move(by)
	}
	return nil
}

func (m *model) scrollPage(by int) tea.Cmd {
	const frameLines = 5 // the bars around a dialog, and a line that both pages show
	return m.scroll(by * (m.height - frameLines))
}

func (m *model) hasColumns() bool { return m.grid.Result != nil && len(m.grid.Result.Columns) > 0 }

// onColumn adapts an action that needs a column under the cursor, and onCell one that needs a cell.
func onColumn(run func(*model) tea.Cmd) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
		if !m.hasColumns() {
			return m.complain(errors.New("there are no columns to look at"))
		}
		return run(m)
	}
}

func onCell(run func(*model) tea.Cmd) func(*model) tea.Cmd {
	return onColumn(func(m *model) tea.Cmd {
		if m.grid.Result.Len() == 0 {
			return m.complain(errors.New("there are no rows to look at"))
		}
		return run(m)
	})
}

func (m *model) freeze() tea.Cmd {
	if frozen := m.grid.Freeze(); frozen > 0 {
		return m.tell("froze " + diag.Count(frozen, "column") + "; f here again undoes it")
	}
	return m.tell("no column is frozen")
}

func (m *model) widen(by int) tea.Cmd {
	const notch = 4
	m.grid.Widen(by * notch)
	return nil
}

func (m *model) copyCell() tea.Cmd {
	if !m.grid.Loaded(m.grid.Row) {
		return m.complain(errors.New("this row is still being read"))
	}
	return m.copyText(m.grid.Cell(m.grid.Row, m.grid.Column))
}

// mostCopiedBytes is what terminals take in one OSC 52 sequence. They drop or cut a longer one and say nothing.
const mostCopiedBytes = 64 << 10

func (m *model) copyText(text []byte, null bool) tea.Cmd {
	switch {
	case null:
		return m.complain(errors.New("this cell is null, so there is nothing to copy"))
	case len(text) > mostCopiedBytes:
		return m.complain(diag.Errorf("this value has %s", diag.Count(len(text), "byte")).
			Hintf("a terminal's clipboard takes %s", diag.Number(mostCopiedBytes)))
	}
	m.tell("sent " + diag.Quote(text) + " to the terminal's clipboard")
	return tea.SetClipboard(string(text))
}
