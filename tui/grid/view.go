package grid

import (
	"slices"
	"strings"

	"decant/tui/theme"
)

// The lines of the header.
const (
	nameLine = iota
	typesLine
	chartsLine
	headerLines
)

// Layout scrolls the cursor into view for a size, and places the columns. It is called after every change, and before View.
func (g *Grid) Layout(width, height int) {
	const leastRows = 3 // The header gives up its lines to leave room for this many rows.
	g.lines = height
	g.slots = nil
	if g.Result == nil || height < 2 || len(g.Result.Columns) == 0 {
		return
	}
	g.header = min(max(height-leastRows, 1), headerLines)
	g.height = height - g.header
	g.top = max(min(max(g.top, g.Row-g.Height()+1), g.Row, g.Result.Len()-g.Height()), 0)
	g.place(width)
	reveals := func(s slot) bool { return s.width >= g.width(s.column) && slices.Contains(g.toReveal, s.column) }
	if len(g.toReveal) > 0 && !slices.ContainsFunc(g.slots, reveals) {
		g.Column, g.slots = g.toReveal[0], nil
		g.place(width)
	}
	g.toReveal = nil
}

// View draws the grid in exactly the lines that Layout was given. It changes nothing.
func (g *Grid) View() []string {
	lines := make([]string, g.lines)
	if g.Result == nil || g.lines < 2 {
		return lines
	}
	if len(g.Result.Columns) == 0 {
		lines[0] = theme.Faint.Render("no columns")
		return lines
	}
	for n := range min(int64(g.lines), int64(g.header)+g.Result.Len()-g.top) {
		var line strings.Builder
		line.WriteString(theme.Fit(g.rowMark(n), g.gutter))
		for i, s := range g.slots {
			if i > 0 && i == g.pinnedSlots {
				line.WriteString(theme.Faint.Render("┊") + " ")
			} else if i > 0 {
				line.WriteString(strings.Repeat(" ", gap))
			}
			line.WriteString(g.draw(int(n), s))
		}
		lines[n] = line.String()
	}
	if g.Result.Len() == 0 {
		lines[g.header] = theme.Faint.Render("no rows")
	}
	return lines
}

// rowMark returns what stands before a line of the view.
func (g *Grid) rowMark(line int64) string {
	if line >= int64(g.header) && g.marks.rows[g.top+line-int64(g.header)] {
		return theme.Accent.Render(theme.Tick)
	}
	return ""
}

// name returns a column's name behind its mark or sign.
func (g *Grid) name(column, width int) string {
	name, style := g.Result.Columns[column].Name, theme.Strong
	if column == g.Column {
		style = theme.Accent
	}
	sign := ""
	if slices.Contains(g.marks.columns, name) {
		sign = theme.Accent.Render(theme.Tick)
	} else if g.Signs[name] != "" {
		sign = theme.Good.Render(g.Signs[name])
	}
	return sign + style.Render(theme.Clip(Marked(name), width-theme.Width(sign)))
}

func (g *Grid) draw(line int, s slot) string {
	t, fit := g.Result.Columns[s.column].Type, theme.Fit
	if t.Kind.IsNumber() {
		fit = theme.FitRight
	}
	if line < g.header {
		statistics, known := g.Result.Statistics(s.column)
		switch {
		case line == nameLine:
			return fit(g.name(s.column, s.width), s.width)
		case line == typesLine:
			return fit(typeLine(t, statistics), s.width)
		case known:
			return fit(chartLine(t, statistics, s.width), s.width)
		}
		return fit("", s.width)
	}
	row := g.top + int64(line-g.header)
	cell, null := g.Cell(row, s.column)
	text, style := Look(g.rounded(s.column, cell), null, s.width)
	switch {
	case !g.Loaded(row):
		text = "…"
	case g.Stressed != nil && g.Stressed(row, s.column):
		text, style = stressMark+text, theme.Accent
	case g.Matches != nil && g.Matches(cell[:min(len(cell), searchedBytes)]):
		style = theme.Found.Inherit(style)
	}
	if row == g.Row && s.column == g.Column {
		return theme.Selected.Render(fit(text, s.width))
	}
	return fit(style.Render(text), s.width)
}

// searchedBytes is how much of a cell is looked at for a match while drawing.
const searchedBytes = 4096
