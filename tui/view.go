package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/sources"
	"decant/tui/dialogs"
	"decant/tui/form"
	"decant/tui/grid"
	"decant/tui/theme"
)

// View draws the screen as arrange has laid it out. It changes nothing.
func (m *model) View() tea.View {
	view := tea.View{AltScreen: true}
	if !m.noMouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	width, l := m.ui.width, &m.layout
	if m.ui.tooSmall() {
		if width > 0 {
			view.SetContent(fmt.Sprintf("decant needs %d×%d", minWidth, minHeight))
		}
		return view
	}
	var panel dialogs.Panel
	if l.dialog != nil {
		panel = l.panel()
	}
	lines := slices.Concat([]string{m.titleBar()}, m.tabBar.view(width), m.body(panel))
	messages := theme.Indent(l.messages, 1)
	panelTop := l.bodyTop + 1 // Beside the grid, it starts below its own title.
	if l.belowLines > 0 {
		// Messages come and go as the user types. Above a dialog, they take the grid's room and leave the input where it is.
		if l.bodyLines > 0 {
			lines = append(lines, messages...)
			messages = nil
		}
		lines = append(lines, rule(panel.Title, width))
		panelTop = len(lines)
		lines = append(lines, theme.Indent(theme.Pad(panel.Lines, l.belowLines-1), 1)...)
	}
	if panel.Cursor != nil {
		view.Cursor = tea.NewCursor(1+panel.Cursor.X, panelTop+panel.Cursor.Y)
	}
	lines = slices.Concat(lines, messages, []string{m.statusLine(), m.footer()})
	for i, line := range lines {
		lines[i] = theme.Fit(line, width)
	}
	view.SetContent(strings.Join(lines, "\n"))
	return view
}

func rule(title string, width int) string {
	if title != "" {
		title = " " + theme.Strong.Render(theme.Clip(title, width-4)) + " "
	}
	return theme.Faint.Render("─") + title + theme.Faint.Render(strings.Repeat("─", max(width-1-theme.Width(title), 0)))
}

func (m *model) titleBar() string {
	width, e := m.ui.width, m.editor
	left := " " + theme.Accent.Render("decant")
	if !e.isOpen() {
		return left
	}
	left += "  " + theme.Clip(cmp.Or(e.path, "new recipe"), width/2)
	if e.history.Unsaved() {
		left += " *"
	}
	return theme.Spread(left, theme.Faint.Render(theme.Clip(sourcePlace(e), width-theme.Width(left)-4))+" ", width)
}

// sourcePlace returns where the source reads from. A parameter that names it shows its value.
// An environment variable does not, since it may hold a secret.
func sourcePlace(e *editor) string {
	if table, ok := e.table().Source.From(); ok {
		return "from the table " + table
	}
	if param, ok := fileParam(e.recipe(), e.table().Source); ok {
		return cmp.Or(e.set[param.Name], param.Default)
	}
	place := form.Place(e.tableOf(e.recipe().Scrubbed()).Source)
	if place == sources.Stdio {
		return "standard input"
	}
	return place
}

// body draws the grid, and to its left the step list or a panel that stands beside it.
func (m *model) body(panel dialogs.Panel) []string {
	l := &m.layout
	if !m.editor.isOpen() || l.bodyLines == 0 {
		return make([]string, l.bodyLines)
	}
	left := m.stepList.view()
	if inspected := m.inspector.top(); inspected != nil {
		left = inspected.list(l.leftWidth, l.bodyLines)
	}
	if l.beside {
		title := theme.Strong.Render(theme.Clip(panel.Title, l.dialogWidth))
		left = theme.Indent(append([]string{title}, panel.Lines...), 1)
	}
	lines := theme.Pad(left, l.bodyLines)
	border := ""
	if l.leftWidth > 0 {
		border = theme.Faint.Render(" │")
	}
	for i, row := range m.grid.View() {
		if i == 0 {
			row = namesLine(m.grid, row, m.ui.width-l.gridLeft()-1)
		} else {
			row = " " + row
		}
		lines[i] = theme.Fit(lines[i], l.leftWidth) + border + row
	}
	return lines
}

// namesLine returns the grid's first line, with an arrow on each side that has more columns.
func namesLine(g *grid.Grid, names string, width int) string {
	before, after := g.Hidden()
	line := " "
	if before {
		line = theme.Accent.Render("‹")
	}
	line += theme.Fit(names, width)
	if after {
		line += theme.Accent.Render("›")
	}
	return line
}
