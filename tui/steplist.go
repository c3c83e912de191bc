package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"decant/engine/diag"
	"decant/tui/theme"
)

// stepList is the list of stages to the left of the grid.
type stepList struct {
	lines []string
	// stages holds the stage that each line belongs to. That of the last line, which adds a step, is one past the end.
	stages []int
	top    int
	width  int
	hidden bool
}

func (s *stepList) toggle() tea.Cmd {
	s.hidden = !s.hidden
	return nil
}

// fit returns the width that the list needs, up to some most. It does not narrow while rows are on their way, which would shake the grid.
func (s *stepList) fit(r stageReport, most int) int {
	const least, aroundName = 18, 7 // The marker, a space, and the count of a small table.
	if s.hidden {
		return 0
	}
	if !r.preview.working {
		s.width = 0
	}
	for stage := range len(r.steps) + 1 {
		count, _ := r.stepCount(stage)
		s.width = max(s.width, least, theme.Width(r.stageName(stage))+aroundName+max(theme.Width(count)-3, 0))
	}
	return min(s.width, most)
}

// layout lists the stages, and scrolls the selected one into view.
func (s *stepList) layout(r stageReport, width, height int) {
	s.lines, s.stages = nil, nil
	add := func(stage int, lines ...string) {
		for _, line := range lines {
			s.lines = append(s.lines, line)
			s.stages = append(s.stages, stage)
		}
	}
	var first, last int // The lines of the selected stage.
	for stage := range len(r.steps) + 1 {
		start := len(s.lines)
		add(stage, r.stepLines(stage, width)...)
		if stage == r.selected {
			first = start
			add(stage, r.stepFacts(stage, width)...)
			last = len(s.lines) - 1
		}
	}
	add(len(r.steps)+1, theme.Faint.Render("   + add step"))
	// If not all of the selected stage's lines fit, its first one wins.
	s.top = theme.Window(s.top, last, len(s.lines), height-1)
	s.top = theme.Window(s.top, first, len(s.lines), height-1)
}

func (s *stepList) view() []string {
	return append([]string{theme.Strong.Render(" Steps")}, s.lines[min(s.top, len(s.lines)):]...)
}

// stageAt returns the stage on a line of the view.
func (s *stepList) stageAt(y int) (stage int, ok bool) {
	line := s.top + y - 1
	if y == 0 || line >= len(s.stages) {
		return 0, false
	}
	return s.stages[line], true
}

// stepLines returns a stage's name, a mark if it has notes, and its number of rows. Only the selected step's name may take several lines.
func (r stageReport) stepLines(stage, width int) []string {
	const mostLines = 3
	count, style := r.stepCount(stage)
	name, room := r.stageName(stage), width-4-theme.Width(count)
	marker, lines := "   ", []string{theme.Clip(name, room)}
	if stage == r.selected {
		marker, style = theme.Accent.Render(" ▸ "), style.Bold(true)
	}
	if stage == r.selected && stage > 0 {
		lines = theme.Wrap(name, room, theme.Plain)
	}
	if len(lines) > mostLines {
		lines = append(lines[:mostLines-1], theme.Clip(lines[mostLines-1]+"…", room))
	}
	for i, line := range lines {
		lines[i] = theme.Spread(marker+style.Render(line), count, width)
		marker, count = "   ", ""
	}
	return lines
}

func (r stageReport) stageName(stage int) string {
	if stage == 0 {
		return r.sourceName()
	}
	return stepName(r.steps[stage-1])
}

// stepCount returns what stands after a stage's name, and the style of that name.
func (r stageReport) stepCount(stage int) (count string, style lipgloss.Style) {
	own := r.preview.outcome(stage)
	failed, broken := r.preview.failure()
	count, style = theme.Faint.Render("…"), theme.Plain
	switch {
	case stage > 0 && r.steps[stage-1].Disabled():
		count, style = theme.Faint.Render("off"), theme.Off
	case own.Doubtful:
		count, style = theme.Caution.Render("?"), theme.Caution
	case own.Err != nil:
		count, style = theme.Bad.Render("✗"), theme.Bad
	case broken && stage > failed.Stage:
		count, style = "", theme.Faint
	case own.Result != nil && own.Result.Exact:
		count = theme.Faint.Render(diag.Number(own.Result.Len()))
	}
	if len(own.Notes) > 0 {
		count = noteMark(slices.ContainsFunc(own.Notes, isWarning)) + " " + count
	}
	return count, style
}

// stepFacts returns the lines below the selected step: its rows in and out, and the columns that it changed.
func (r stageReport) stepFacts(stage, width int) (lines []string) {
	const margin = 5
	width -= margin
	own := r.preview.outcome(stage)
	in := r.preview.result(stage - 1)
	if own.Result == nil || in == nil || in == own.Result {
		return nil
	}
	if in.Exact && own.Result.Exact {
		lines = theme.Wrap(rowsInAndOut(in, own.Result, width), width, theme.Faint)
	}
	for _, change := range changeLists(own.Changes) {
		if len(change.names) > 0 {
			lines = append(lines, theme.Faint.Render(change.sign+" "+someNames(change.names, width-2)))
		}
	}
	return theme.Indent(lines, margin)
}

// someNames lists the names if they fit, and otherwise the first with the number of the others.
func someNames(names []string, width int) string {
	if all := strings.Join(names[:min(len(names), width)], ", "); len(names) == 1 || theme.Width(all) <= width {
		return theme.Clip(all, width)
	}
	more := ", " + diag.Number(len(names)-1) + " more"
	return theme.Clip(names[0], width-len(more)) + more
}
