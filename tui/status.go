package tui

import (
	"fmt"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/tui/grid"
	"decant/tui/theme"
)

// statusLine tells of the selected stage and the cursor. Below a dialog it is ruled, so that it does not read as the dialog's last line.
func (m *model) statusLine() string {
	if !m.editor.isOpen() {
		return ""
	}
	width := m.ui.width
	left := " " + m.report().summary(m.grid.Result != nil)
	if set := m.inspector.shown(); set != nil {
		left = " " + set.summary()
	}
	right := m.activity(width-theme.Width(left)-3) + " "
	if gap := width - theme.Width(left+right) - 2; m.layout.belowLines > 0 && gap > 0 {
		left += " " + theme.Faint.Render(strings.Repeat("─", gap))
	}
	return theme.Spread(left, right, width)
}

// summary returns the selected stage's number and size, and how much of it has been read. hasRows says that the grid shows some.
func (r stageReport) summary(hasRows bool) string {
	parts := []string{"source"}
	if r.selected > 0 {
		parts[0] = fmt.Sprintf("step %d of %d", r.selected, len(r.steps))
	}
	p := r.preview
	_, broken := p.failure()
	waiting := p.working && theme.Slow(p.started)
	switch own := p.result(r.selected); {
	case own == nil && broken && hasRows:
		parts = append(parts, "showing the rows before the fault")
	case own == nil && !broken && waiting:
		parts = append(parts, theme.Spinning(p.started, "working…"))
	case own == nil:
	case own.Exact:
		parts = append(parts, diag.Count(own.Len(), "row")+" × "+diag.Count(len(own.Columns), "column"), "exact")
	case waiting:
		parts = append(parts, diag.Count(len(own.Columns), "column"), "from the first rows", theme.Spinning(p.started, "reading all…"))
	case p.withheld != nil && r.selected == 0:
		parts = append(parts, theme.Caution.Render(partOf(p.withheld, own.Len())))
	case p.withheld != nil:
		parts = append(parts, theme.Caution.Render(partOf(p.withheld, 0)))
	default:
		parts = append(parts, diag.Count(len(own.Columns), "column"), "from the first rows")
	}
	return strings.Join(parts, " · ")
}

// activity tells of keys that wait or a slow search, or else of the cursor.
func (m *model) activity(width int) string {
	switch {
	case m.typeahead.stuck():
		return theme.Caution.Render("esc drops " + diag.Count(len(m.typeahead.inputs), "waiting key"))
	case m.search.running() && theme.Slow(m.search.started):
		return theme.Spinning(m.search.started, "searching; esc stops")
	case m.ui.dialogs.Top() == nil && m.awaitedQuery() != nil:
		return theme.Caution.Render("esc stops")
	}
	return cursorStatus(m.grid, width)
}

// cursorStatus tells where the cursor is, and whether statistics in view cover only the first rows, as far as there is room.
func cursorStatus(g *grid.Grid, width int) string {
	if !g.HasColumns() || g.Result.Len() == 0 {
		return ""
	}
	parts := []string{"row " + diag.Number(g.Row+1), "column " + diag.Number(g.Column+1)}
	partial := func(column int) bool {
		statistics, known := g.Result.Statistics(column)
		return known && !statistics.Whole
	}
	if marked := len(g.MarkedRows()); marked > 0 {
		parts = slices.Insert(parts, 0, diag.Count(marked, "row")+" marked")
	} else if marked := len(g.MarkedColumns()); marked > 0 {
		parts = slices.Insert(parts, 0, diag.Count(marked, "column")+" marked")
	}
	if g.Result.Exact && slices.ContainsFunc(g.Visible(), partial) {
		parts = slices.Insert(parts, 1, grid.PartMark+" first rows only")
	}
	for len(parts) > 1 && theme.Width(strings.Join(parts, " · ")) > width {
		parts = parts[:len(parts)-1]
	}
	return theme.Faint.Render(strings.Join(parts, " · "))
}
