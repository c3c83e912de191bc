package tui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/fault"
	"decant/engine/formula"
	"decant/tui/theme"
)

const (
	minWidth, minHeight = 40, 12
	leastGridLines      = 6
	mostMessageLines    = 3
)

func (m *model) View() tea.View {
	view := tea.View{AltScreen: true}
	if m.width < minWidth || m.height < minHeight {
		if m.width > 0 {
			view.SetContent(fmt.Sprintf("decant needs %d×%d", minWidth, minHeight))
		}
		return view
	}
	bottom := slices.Concat(indent(m.messages()), []string{m.status(), m.footer()})
	room := m.height - 1 - len(bottom)
	var dialog []string
	if top := m.top(); top != nil {
		height := room - 1
		if _, whole := top.(*pager); !whole && m.recipe() != nil {
			height = max(min(height-leastGridLines, m.height/2), 2)
		}
		p := top.view(m, m.width-2, height)
		dialog = append([]string{rule(p.title, m.width)}, indent(p.lines[:min(len(p.lines), height)])...)
		if m.recipe() == nil {
			dialog = append(dialog, make([]string, room-len(dialog))...)
		}
		if p.cursor != nil {
			view.Cursor = tea.NewCursor(1+p.cursor.X, 1+room-len(dialog)+1+p.cursor.Y)
		}
	}
	lines := slices.Concat([]string{m.titleBar()}, m.body(room-len(dialog)), dialog, bottom)
	for i, line := range lines {
		lines[i] = theme.Fit(line, m.width)
	}
	view.SetContent(strings.Join(lines, "\n"))
	return view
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
		if left += "  " + theme.Clip(cmp.Or(m.path, "new recipe"), m.width/2); m.history.Unsaved() {
			left += " *"
		}
		if source := m.history.Recipe().Scrubbed().Source(); len(source.Content) > 1 {
			right = theme.Faint.Render(theme.Clip(source.Content[1].Value, m.width/2)) + " "
		}
	}
	return theme.Spread(left, right, m.width)
}

func (m *model) body(height int) []string {
	if m.recipe() == nil || height == 0 {
		return make([]string, height)
	}
	listWidth := min(max(m.width/3, 20), 36)
	lines, rows := m.stepList(listWidth, height), m.grid.View(m.width-listWidth-3, height)
	for i := range lines {
		lines[i] = theme.Fit(lines[i], listWidth) + theme.Faint.Render(" │ ") + rows[i]
	}
	return lines
}

func (m *model) status() string {
	r, result := m.recipe(), m.grid.Result
	if r == nil {
		return ""
	}
	parts := []string{"source"}
	if m.selected() > 0 {
		parts[0] = fmt.Sprintf("step %d of %d", m.selected(), len(r.Steps()))
	}
	_, broken := m.preview.failure()
	switch own := m.preview.result(m.selected()); {
	case own == nil && broken && result != nil:
		parts = append(parts, "showing the rows before the fault")
	case own == nil && broken:
	case own == nil:
		parts = append(parts, "working…")
	case own.Exact:
		parts = append(parts, fault.Count(own.Len(), "row")+" × "+fault.Count(len(own.Columns), "column"), "exact")
	case m.preview.working:
		parts = append(parts, fault.Count(len(own.Columns), "column"), "from the first rows; reading all…")
	default:
		parts = append(parts, fault.Count(len(own.Columns), "column"), "from the first rows")
	}
	place := ""
	if result != nil && result.Len() > 0 {
		place = theme.Faint.Render("row "+fault.Number(m.grid.Row+1)) + " "
	}
	return theme.Spread(" "+strings.Join(parts, " · "), place, m.width)
}

// messages returns the lines for the most pressing thing to tell: a notice, a fault, or the run's notes.
func (m *model) messages() (lines []string) {
	width := m.width - 2
	failed, broken := m.preview.failure()
	switch result := m.preview.result(m.selected()); {
	case m.notice.text != "":
		lines = theme.Wrap(m.notice.text, width, m.notice.style)
	case broken:
		where := "source"
		if failed.Stage > 0 {
			where = fmt.Sprintf("step %d", failed.Stage)
		}
		lines = theme.Wrap("✗ "+where+": "+failed.Err.Error(), width, theme.Bad)
		if inFormula, ok := errors.AsType[*formula.Error](failed.Err); ok && len(lines) == 1 {
			text, pointer := inFormula.Pointer()
			lines = append(lines, "  "+theme.Clip(text, width-2), "  "+theme.Bad.Render(pointer))
		}
	case result != nil:
		for _, note := range result.Notes {
			style := theme.Faint
			if note.Warning {
				style = theme.Caution
			}
			lines = append(lines, style.Render(theme.Clip("! "+note.String(), width)))
		}
	}
	return lines[:min(len(lines), mostMessageLines)]
}
