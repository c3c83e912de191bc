package tui

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/formula"
	"decant/sessions"
	"decant/tui/grid"
	"decant/tui/theme"
)

const mostMessageLines = 3

// status returns the status line. Below a dialog it is ruled, so that it does not read as the dialog's last line.
func (m *model) status(ruled bool) string {
	if m.recipe() == nil {
		return ""
	}
	parts := []string{"source"}
	if m.selected() > 0 {
		parts[0] = fmt.Sprintf("step %d of %d", m.selected(), len(m.recipe().Main().Steps))
	}
	_, broken := m.preview.failure()
	waiting := m.preview.working && slow(m.preview.started)
	switch own := m.preview.result(m.selected()); {
	case own == nil && broken && m.grid.Result != nil:
		parts = append(parts, "showing the rows before the fault")
	case own == nil && !broken && waiting:
		parts = append(parts, m.spinning("working…"))
	case own == nil:
	case own.Exact:
		parts = append(parts, diag.Count(own.Len(), "row")+" × "+diag.Count(len(own.Columns), "column"), "exact")
	case waiting:
		parts = append(parts, diag.Count(len(own.Columns), "column"), "from the first rows", m.spinning("reading all…"))
	default:
		parts = append(parts, diag.Count(len(own.Columns), "column"), "from the first rows")
	}
	left := " " + strings.Join(parts, " · ")
	right := m.whereabouts(m.width-theme.Width(left)-3) + " "
	if gap := m.width - theme.Width(left+right) - 2; ruled && gap > 0 {
		left += " " + theme.Faint.Render(strings.Repeat("─", gap))
	}
	return theme.Spread(left, right, m.width)
}

// whereabouts tells of a slow search, or else of the cursor and the figures, as far as there is room.
func (m *model) whereabouts(width int) string {
	result := m.grid.Result
	if waiting := len(m.ahead.inputs); waiting > 0 && time.Since(m.ahead.since) > longWait {
		return theme.Caution.Render("esc drops " + diag.Count(waiting, "waiting key"))
	}
	if m.search.cancel != nil && slow(m.search.started) {
		return m.spinning("searching; esc stops")
	}
	if !m.hasColumns() || result.Len() == 0 {
		return ""
	}
	parts := []string{"row " + diag.Number(m.grid.Row+1), "column " + diag.Number(m.grid.Column+1)}
	partial := func(column int) bool {
		figures, known := result.Statistics(column)
		return known && !figures.Whole
	}
	if result.Exact && slices.ContainsFunc(m.grid.Visible(), partial) {
		parts = slices.Insert(parts, 1, grid.PartMark+" first rows only")
	}
	for len(parts) > 1 && theme.Width(strings.Join(parts, " · ")) > width {
		parts = parts[:len(parts)-1]
	}
	return theme.Faint.Render(strings.Join(parts, " · "))
}

// messages returns the lines for the most pressing thing to tell: a notice, a fault, or the selected step's notes.
func (m *model) messages() []string {
	width := m.width - 2
	if m.notice.text != "" {
		lines := theme.Wrap(m.notice.text, width, m.notice.style)
		return lines[:min(len(lines), max(m.height/4, 6))]
	}
	if _, covered := m.top().(filler); covered || m.recipe() == nil {
		return nil
	}
	var lines []string
	more := "L shows all of it"
	if failed, broken := m.preview.failure(); broken {
		lines = m.faultLines(failed, width)
	} else if m.top() == nil || m.draft != nil { // any other dialog has more use for the room
		own, all := m.preview.outcome(m.selected()).Notes, 0
		for _, stage := range m.preview.stages {
			all += len(stage.Notes)
		}
		for _, note := range own[:min(len(own), mostMessageLines+1)] {
			lines = append(lines, noteLines(note, width)...)
		}
		more = "L shows all " + diag.Number(all) + " notes"
		if all > len(own) && m.top() == nil {
			lines = append(lines, theme.Faint.Render("! "+diag.Count(all-len(own), "note")+" on other steps; L shows all"))
		}
	}
	if len(lines) > mostMessageLines && m.top() == nil {
		return append(lines[:mostMessageLines-1], theme.Faint.Render("  … "+more))
	}
	return lines[:min(len(lines), mostMessageLines)]
}

func (m *model) faultLines(failed sessions.Outcome, width int) []string {
	where, text := "source", failed.Err.Error()
	if steps := m.recipe().Main().Steps; failed.Stage > 0 && failed.Stage <= len(steps) {
		// The engine names the step for a run with no screen.
		where, text = fmt.Sprintf("step %d", failed.Stage), strings.TrimPrefix(text, steps[failed.Stage-1].Name()+": ")
	}
	lead, style := "✗ "+where+": ", theme.Bad
	if failed.Doubtful {
		lead, style = "? "+where+", in the first rows: ", theme.Caution
	}
	lines := theme.Wrap(lead+text, width, style)
	if inFormula, ok := errors.AsType[*formula.Error](failed.Err); ok && len(lines) == 1 {
		text, pointer := inFormula.Pointer()
		lines = append(lines, "  "+theme.Clip(text, width-2), "  "+style.Render(pointer))
	}
	return lines
}

func noteLines(note diag.Note, width int) []string {
	style := theme.Plain
	note.Step = (diag.Step{})
	if note.Warning {
		style = theme.Caution
	}
	lines := indent(indent(theme.Wrap(note.String(), width-2, style)))
	lines[0] = theme.Caution.Render("!") + lines[0][1:]
	return lines
}

// showNotes lists, for every stage, its rows in and out, the columns that it changed, and its notes or fault.
func (m *model) showNotes() tea.Cmd {
	var lines []string
	width := m.width - 4
	for stage, own := range m.preview.stages {
		title := m.sourceName()
		if stage > 0 {
			title = fmt.Sprintf("%d. %s", stage, stepName(m.recipe().Main().Steps[stage-1]))
		}
		var about []string
		switch in := m.preview.result(stage - 1); {
		case own.Err != nil:
			about = m.faultLines(own, width)
		case in == own.Result:
			about = []string{theme.Faint.Render("off")}
		case !own.Result.Exact:
			about = []string{theme.Faint.Render("from the first rows only")}
		case in != nil && in.Exact:
			about = []string{theme.Faint.Render(rowsInAndOut(in, own.Result, width))}
		default:
			about = []string{theme.Faint.Render(diag.Count(own.Result.Len(), "row"))}
		}
		for _, change := range changeLists(own.Changes) {
			if len(change.names) > 0 {
				about = append(about, theme.Wrap(change.verb+" "+strings.Join(change.names, ", "), width, theme.Faint)...)
			}
		}
		for _, note := range own.Notes {
			about = append(about, noteLines(note, width)...)
		}
		lines = append(append(lines, theme.Strong.Render(theme.Clip(title, width))), indent(indent(about))...)
	}
	return m.push(&pager{title: "What each step did", lines: lines})
}
