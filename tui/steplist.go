package tui

import (
	"path/filepath"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/sessions/result"
	"decant/sessions/workspace"
	"decant/tui/theme"
)

func (m *model) stepList(width, height int) []string {
	last := len(m.recipe().Main().Steps)
	var lines []string
	m.layout.stages = m.layout.stages[:0]
	first, end := 0, 0 // the lines of the selected stage
	for stage := range last + 1 {
		lines = append(lines, m.stepLine(stage, width))
		if stage == m.selected() {
			first, lines = len(lines)-1, append(lines, m.stepFacts(stage, width)...)
			end = len(lines) - 1
		}
		for len(m.layout.stages) < len(lines) {
			m.layout.stages = append(m.layout.stages, stage)
		}
	}
	lines, m.layout.stages = append(lines, theme.Faint.Render("   + add step")), append(m.layout.stages, last+1)
	m.layout.listTop = theme.Window(theme.Window(m.layout.listTop, end, len(lines), height-1), first, len(lines), height-1)
	return padded(append([]string{theme.Strong.Render(" Steps")}, lines[min(m.layout.listTop, len(lines)):]...), height)
}

// stepLine returns a stage's name, a mark if it has notes, and its number of rows.
func (m *model) stepLine(stage, width int) string {
	steps, own := m.recipe().Main().Steps, m.preview.outcome(stage)
	failed, broken := m.preview.failure()
	name, count, style := m.sourceName(), theme.Faint.Render("…"), theme.Plain
	if stage > 0 {
		name = stepName(steps[stage-1])
	}
	switch {
	case stage > 0 && steps[stage-1].Disabled():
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
		count = theme.Caution.Render("! ") + count
	}
	marker := "   "
	if stage == m.selected() {
		marker, style = theme.Accent.Render(" ▸ "), style.Bold(true)
	}
	return theme.Spread(marker+style.Render(theme.Clip(name, width-4-theme.Width(count))), count, width)
}

// stepFacts returns the lines below the selected step: its rows in and out, and the columns that it changed.
func (m *model) stepFacts(stage, width int) (lines []string) {
	const margin = "     "
	width -= len(margin)
	own, in := m.preview.outcome(stage), m.preview.result(stage-1)
	if own.Result == nil || in == nil || in == own.Result {
		return nil
	}
	if in.Exact && own.Result.Exact {
		for _, line := range theme.Wrap(rowsInAndOut(in, own.Result, width), width, theme.Faint) {
			lines = append(lines, margin+line)
		}
	}
	for _, change := range changeLists(own.Changes) {
		if len(change.names) > 0 {
			lines = append(lines, margin+theme.Faint.Render(change.sign+" "+someNames(change.names, width-2)))
		}
	}
	return lines
}

func rowsInAndOut(in, out *result.Result, width int) string {
	counts := diag.Number(in.Len()) + " → " + diag.Count(out.Len(), "row")
	if theme.Width(counts) > width {
		return diag.Number(in.Len()) + " → " + diag.Number(out.Len())
	}
	return counts
}

// changeList is the columns that a step changed in one way.
type changeList struct {
	sign, verb string
	names      []string
}

func changeLists(c sessions.Changes) []changeList {
	return []changeList{{"+", "adds", c.Added}, {"*", "changes", c.Changed}, {"−", "removes", c.Removed}}
}

// someNames lists the names if they fit, and otherwise the first with the number of the others.
func someNames(names []string, width int) string {
	if all := strings.Join(names[:min(len(names), width)], ", "); len(names) == 1 || theme.Width(all) <= width {
		return theme.Clip(all, width)
	}
	more := ", " + diag.Number(len(names)-1) + " more"
	return theme.Clip(names[0], width-len(more)) + more
}

func (m *model) sourceName() string {
	source := m.recipe().Main().Source.Fields
	if file := source.Get("file").Text(); file == "-" {
		return "standard input"
	} else if file != "" && !spec.HasReference(file) {
		return filepath.Base(file)
	} else if title := workspace.Title(m.recipe(), m.start.Options.Set); title != "recipe" {
		return title
	} else if source.Get("query") != nil {
		return "query"
	}
	return "source"
}

// stepName returns a step's kind with its note, or else with its first field.
func stepName(step recipe.Step) string {
	about := step.Note()
	if fields := step.Fields(); about == "" && fields.Len() > 0 {
		about = gist(fields)
	}
	return strings.ToUpper(step.Name()[:1]) + step.Name()[1:] + " " + about
}

// gist returns the text that best tells a value: a list's items, or a mapping's first value.
func gist(node *spec.Value) string {
	for _, first := range node.Pairs() {
		return gist(first)
	}
	parts := []string{node.Text()}
	if node.IsList() {
		parts = nil
		for _, item := range node.Items() {
			parts = append(parts, gist(item))
		}
	}
	return strings.Join(parts, ", ")
}
