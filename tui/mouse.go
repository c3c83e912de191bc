package tui

import (
	tea "charm.land/bubbletea/v2"

	"decant/tui/dialogs"
)

// click picks a cell, a step or a tab. Under a profile it still picks a cell, and under any other dialog it does nothing.
func (m *model) click(mouse tea.Mouse) tea.Cmd {
	y := mouse.Y - m.layout.bodyTop
	top := m.ui.dialogs.Top()
	if table, ok := m.tabBar.tableAt(mouse.X); ok && y == -1 && mouse.Button == tea.MouseLeft && top == nil {
		m.ui.notice = notice{}
		return m.tables.show(table)
	}
	_, profiling := top.(*dialogs.Profile)
	if mouse.Button != tea.MouseLeft || y < 0 || y >= m.layout.bodyLines || !m.editor.isOpen() || top != nil && !profiling {
		return nil
	}
	m.ui.notice = notice{}
	if mouse.X >= m.layout.gridLeft() {
		m.grid.Click(mouse.X-m.layout.gridLeft(), y)
		return nil
	}
	stage, ok := m.stepList.stageAt(y)
	if !ok || profiling || m.inspector.top() != nil {
		return nil
	}
	m.editor.selectStage(stage)
	if stage > len(m.editor.table().Steps) {
		m.showRows() // The menu suggests steps from the rows in the grid.
		return m.openMenu()
	}
	return nil
}

// wheel scrolls what is under the pointer. A dialog takes it as its arrow keys.
func (m *model) wheel(mouse tea.Mouse) tea.Cmd {
	const rowsInNotch = 3
	by, key := 1, tea.KeyDown
	if mouse.Button == tea.MouseWheelUp || mouse.Button == tea.MouseWheelLeft {
		by, key = -1, tea.KeyUp
	}
	hasDialog := m.ui.dialogs.Top() != nil
	leftOfGrid := mouse.X < m.layout.gridLeft()
	overBody := m.editor.isOpen() && mouse.Y < m.layout.bodyTop+m.layout.bodyLines && (!m.layout.beside || !leftOfGrid)
	switch {
	case mouse.Button == tea.MouseWheelLeft || mouse.Button == tea.MouseWheelRight || mouse.Mod.Contains(tea.ModShift):
		m.grid.Move(0, by)
	case hasDialog && !overBody:
		return m.take(tea.KeyPressMsg{Code: key})
	case overBody && !hasDialog && leftOfGrid && m.inspector.top() != nil:
		return m.inspector.move(by)
	case overBody && !hasDialog && leftOfGrid:
		return m.steps.selectBy(by)
	default:
		m.grid.Scroll(int64(by) * rowsInNotch)
	}
	return nil
}

func (m *model) toggleMouse() tea.Cmd {
	m.noMouse = !m.noMouse
	if m.noMouse {
		return m.ui.tell("the mouse now selects text, as in any terminal")
	}
	return m.ui.tell("the mouse now picks cells and steps")
}
