package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/sessions"
	"decant/tui/dialogs"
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

const mostMessageLines = 3

// tourLines returns, in an example, the keys to press next.
func (m *model) tourLines() []string {
	e := m.editor
	if !e.isOpen() || len(e.outer) > 0 {
		return nil
	}
	next := e.file.demo.Next(e.recipe())
	if next == "" {
		return nil
	}
	return theme.Wrap("Next: "+next, m.ui.width-2, theme.Accent)
}

// messages returns the lines for the most pressing thing to tell: a notice, a fault, or the selected step's notes.
func (m *model) messages() []string {
	width := m.ui.width - 2
	if notice := m.ui.notice; notice.text != "" {
		lines := theme.Wrap(notice.text, width, notice.style)
		return lines[:min(len(lines), max(m.ui.height/4, 6))]
	}
	top := m.ui.dialogs.Top()
	if !m.editor.isOpen() || top != nil && top.Placement() == dialogs.FullScreen {
		return nil
	}
	if inspected := m.inspector.top(); inspected != nil {
		if inspected.remark == "" {
			return nil
		}
		return theme.Wrap(inspected.remark, width, theme.Caution)
	}
	var lines []string
	if failed, broken := m.preview.failure(); broken {
		lines = append(m.report().faultLines(failed, width), m.legend(failed, width)...)
	} else if query := m.awaitedQuery(); query != nil && m.preview.result(m.editor.shown().stage) == nil {
		lines = theme.Wrap("asking the server: "+query.SQL, width, theme.Faint)
		return lines[:min(len(lines), mostMessageLines)]
	} else if top == nil || m.editor.draft != nil || m.file.view != nil { // Any other dialog has more use for the room.
		return m.report().pressingNotes(width, mostMessageLines)
	}
	if len(lines) > mostMessageLines && top == nil {
		return append(lines[:mostMessageLines-1], theme.Faint.Render("  … L shows all of it"))
	}
	return lines[:min(len(lines), mostMessageLines)]
}

// legend returns a line with the open form's labels for the fields that its step's fault names, if it names any.
func (m *model) legend(failed sessions.Outcome, width int) []string {
	f, inForm := m.ui.dialogs.Top().(*dialogs.Form)
	fault := diag.From(failed.Err)
	if !inForm || failed.Stage != m.editor.shown().stage || !fault.Usage || fault.Subject != "" || fault.NeedsAllRows {
		return nil
	}
	legend := f.Inputs.Legend(fault.Reason + " " + fault.Hint)
	if legend == "" {
		return nil
	}
	return []string{theme.Faint.Render(theme.Clip("  here "+legend, width))}
}

// footerKey returns how the footer writes an action's first key. Where that is one of a pair, it stands for both.
func footerKey(a action) string {
	key, _, _ := strings.Cut(a.keys, " ")
	return cmp.Or(map[string]string{"down": "↑↓", "right": "←→", "]": "[ ]"}[key], key)
}

// footer names the keys that work now. Where they do not all fit, help and quit stay and the last of the others go.
func (m *model) footer() string {
	var hints, always []string
	groups := m.activeGroups()
	if m.ui.dialogs.Top() == nil && m.inspector.top() != nil {
		slices.Reverse(groups) // Its own keys matter more than the grid's.
	}
	for _, group := range groups {
		for _, a := range group.actions {
			if a.footer == "" || a.offered != nil && !a.offered() {
				continue
			}
			key := footerKey(a)
			hint := theme.Strong.Render(key) + " " + theme.Faint.Render(a.footer)
			if key == "?" || key == "q" {
				always = append(always, hint)
			} else {
				hints = append(hints, hint)
			}
		}
	}
	for {
		line := " " + strings.Join(slices.Concat(hints, always), "  ")
		if len(hints) == 0 || theme.Width(line) <= m.ui.width {
			return line
		}
		hints = hints[:len(hints)-1]
	}
}
