package tui

import (
	tea "charm.land/bubbletea/v2"

	"decant/sessions/result"
)

// layout is where things stood in the last frame.
type layout struct {
	gridLeft, bodyLines int
	listTop             int
	// stages holds the stage that each line of the step list belongs to.
	stages []int
	// The grid's marks are those of this result and stage.
	marked      *result.Result
	markedStage int
}

func (m *model) click(mouse tea.Mouse) tea.Cmd {
	y := mouse.Y - 1 // below the title bar
	if _, profiling := m.top().(*profileDialog); mouse.Button != tea.MouseLeft || y < 0 || y >= m.layout.bodyLines || m.top() != nil && !profiling {
		return nil
	}
	m.notice = notice{}
	switch line := m.layout.listTop + y - 1; {
	case mouse.X >= m.layout.gridLeft:
		m.grid.Click(mouse.X-m.layout.gridLeft, y)
	case y == 0 || line >= len(m.layout.stages) || m.top() != nil:
	case m.layout.stages[line] > len(m.recipe().Main().Steps):
		m.selectStep(far)
		m.grid.Show(m.shownResult())
		return m.addStep()
	default:
		return m.selectStep(m.layout.stages[line] - m.selected())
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
	_, beside := m.top().(neighbour)
	switch overBody := mouse.Y <= m.layout.bodyLines && m.recipe() != nil && (!beside || mouse.X >= m.layout.gridLeft); {
	case mouse.Button == tea.MouseWheelLeft || mouse.Button == tea.MouseWheelRight || mouse.Mod.Contains(tea.ModShift):
		m.grid.Move(0, by)
	case m.top() != nil && !overBody:
		return m.take(tea.KeyPressMsg{Code: key})
	case overBody && m.top() == nil && mouse.X < m.layout.gridLeft:
		return m.selectStep(by)
	default:
		m.grid.Scroll(int64(by) * rowsInNotch)
	}
	return nil
}

func (m *model) toggleMouse() tea.Cmd {
	m.noMouse = !m.noMouse
	if m.noMouse {
		return m.tell("the mouse now selects text, as in any terminal")
	}
	return m.tell("the mouse now picks cells and steps")
}
