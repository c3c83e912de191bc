package tui

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/sources/content"
	"decant/tui/form"
	"decant/tui/theme"
)

const (
	minWidth, minHeight = 40, 12
	// A dialog leaves the grid usualGridLines, and a tall one leastGridLines or a fifth of the screen.
	usualGridLines, leastGridLines = 6, 4
)

func (m *model) draw() tea.View {
	view := tea.View{AltScreen: true}
	m.layout.bodyLines = 0
	if !m.noMouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	if m.width < minWidth || m.height < minHeight {
		if m.width > 0 {
			view.SetContent(fmt.Sprintf("decant needs %d×%d", minWidth, minHeight))
		}
		return view
	}
	const bars = 3 // title, status and footer
	messages := indent(m.messages())
	room := m.height - bars - len(messages)
	var body, below []string
	var cursor *image.Point
	if side, ok := m.shownDialog().(neighbour); ok && m.recipe() != nil {
		body, cursor = m.bodyBeside(side, room)
	} else {
		below, cursor = m.dialogBelow(room)
		listWidth, height := min(max(m.width/3, 20), 40), room-len(below)
		body = make([]string, height)
		if m.recipe() != nil && height > 0 {
			body = m.body(m.stepList(listWidth, height), listWidth)
		}
	}
	// Messages come and go as the user types. Above a dialog, they take the grid's room and leave the input where it is.
	var above []string
	if len(body) > 0 && len(below) > 0 {
		above, messages = messages, nil
	}
	if cursor != nil {
		view.Cursor = tea.NewCursor(cursor.X, 1+len(above)+cursor.Y)
	}
	lines := slices.Concat([]string{m.titleBar()}, body, above, below, messages, []string{m.status(len(below) > 0), m.footer()})
	for i, line := range lines {
		lines[i] = theme.Fit(line, m.width)
	}
	view.SetContent(strings.Join(lines, "\n"))
	return view
}

// dialogBelow returns the lines of the dialog at the foot of some room, and its cursor in that room.
func (m *model) dialogBelow(room int) ([]string, *image.Point) {
	top := m.shownDialog()
	if top == nil {
		return nil, nil
	}
	height := room - 1
	if _, whole := top.(filler); !whole && m.recipe() != nil {
		if t, ok := top.(tallDialog); ok && t.tall() {
			height = max(height-max(leastGridLines, m.height/5), 2)
		} else {
			height = max(min(height-usualGridLines, m.height/2), 2)
		}
	}
	p := top.view(m, m.width-2, height)
	lines := append([]string{rule(p.title, m.width)}, indent(p.lines[:min(len(p.lines), height)])...)
	if m.recipe() == nil || room-len(lines) < leastGridLines {
		lines = padded(lines, room)
	}
	return lines, p.cursorAt(1, room-len(lines)+1)
}

// bodyBeside returns the body with a dialog in the place of the step list, and the dialog's cursor in it.
func (m *model) bodyBeside(d dialog, height int) ([]string, *image.Point) {
	width := min(m.width/2, 60)
	p := d.view(m, width-1, height-1)
	lines := indent(append([]string{theme.Strong.Render(theme.Clip(p.title, width-1))}, p.lines...))
	return m.body(padded(lines, height), width), p.cursorAt(1, 1)
}

// shownDialog returns the top dialog, or the one below a task that may yet end at once.
func (m *model) shownDialog() dialog {
	t, waiting := m.top().(*task)
	if !waiting || slow(t.started) {
		return m.top()
	}
	if len(m.dialogs) > 1 {
		return m.dialogs[len(m.dialogs)-2]
	}
	return nil
}

// padded returns exactly height lines.
func padded(lines []string, height int) []string {
	return append(lines, make([]string, max(height-len(lines), 0))...)[:height]
}

func indent(lines []string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = " " + line
	}
	return indented
}

func rule(title string, width int) string {
	if title != "" {
		title = " " + theme.Strong.Render(theme.Clip(title, width-4)) + " "
	}
	return theme.Faint.Render("─") + title + theme.Faint.Render(strings.Repeat("─", max(width-1-theme.Width(title), 0)))
}

func (m *model) titleBar() string {
	left, right := " "+theme.Accent.Render("decant"), ""
	if m.history != nil {
		left += "  " + theme.Clip(cmp.Or(m.path, "new recipe"), m.width/2)
		if m.history.Unsaved() {
			left += " *"
		}
		right = theme.Faint.Render(theme.Clip(m.place(), m.width-theme.Width(left)-4)) + " "
	}
	return theme.Spread(left, right, m.width)
}

// place returns where the source reads from. A parameter that names it shows its value, but a variable may hold a secret.
func (m *model) place() string {
	r := m.history.Recipe()
	place := form.Place(r.Scrubbed().Main().Source.Fields)
	if place == content.Stdin {
		return "standard input"
	}
	if name, isParam := fileParam(r); isParam {
		return cmp.Or(m.start.Options.Set[name], r.Defaults().Get("params").Get(name).Text())
	}
	return place
}

// body puts the grid to the right of some lines.
func (m *model) body(lines []string, width int) []string {
	m.layout.gridLeft, m.layout.bodyLines = width+3, len(lines)
	m.markChanges()
	rows := m.grid.View(m.width-m.layout.gridLeft-1, len(lines))
	border := theme.Faint.Render(" │ ")
	for i := range lines {
		lines[i] = theme.Fit(lines[i], width)
		if i == 0 {
			lines[i] += m.namesLine(rows[i])
		} else {
			lines[i] += border + rows[i]
		}
	}
	return lines
}

// namesLine puts the border before the grid's first line, and an arrow on each side that has more columns.
func (m *model) namesLine(names string) string {
	lead, end := theme.Faint.Render(" │ "), ""
	before, after := m.grid.Hidden()
	if before {
		lead = theme.Faint.Render(" │") + theme.Accent.Render("‹")
	}
	if after {
		end = theme.Accent.Render("›")
	}
	return lead + theme.Fit(names, m.width-m.layout.gridLeft-1) + end
}

// markChanges tells the grid which columns the selected step added or changed.
func (m *model) markChanges() {
	own := m.preview.outcome(m.selected())
	if own.Result == nil && m.preview.working || own.Result == m.layout.marked && m.selected() == m.layout.markedStage {
		return
	}
	m.layout.marked, m.layout.markedStage, m.grid.Marks = own.Result, m.selected(), map[string]string{}
	for _, change := range changeLists(own.Changes) {
		for _, name := range change.names {
			m.grid.Marks[name] = change.sign
		}
	}
}
