package grid

import (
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
	g.frozenSlots = g.place(width)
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
		for i, s := range g.slots {
			if i > 0 && i == g.frozenSlots {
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

// place gives the columns their slots, and returns how many stand frozen. Those never crowd the cursor's column out.
func (g *Grid) place(width int) (frozen int) {
	x := 0
	add := func(column int) {
		size := min(g.width(column), width-x)
		g.slots = append(g.slots, slot{column, x, size})
		x += size + gap
	}
	forCursor := min(g.width(g.Column), width/3)
	for frozen < min(g.frozen, len(g.Result.Columns)) && x+g.width(frozen)+gap+forCursor <= width {
		add(frozen)
		frozen++
	}
	if frozen == len(g.Result.Columns) {
		return frozen
	}
	g.scroll(frozen, width-x)
	for column := g.left; column < len(g.Result.Columns) && width-x >= minWidth; column++ {
		add(column)
	}
	// Long text in the last column takes the room that is left.
	last := &g.slots[len(g.slots)-1]
	_, chosen := g.chosen[g.Result.Columns[last.column].Name]
	if last.column == len(g.Result.Columns)-1 && g.widths[last.column] == usualMaxWidth && !chosen {
		last.width = width - last.x
	}
	return frozen
}

// scroll moves the window over the columns from least on, as little as it takes to show the cursor.
func (g *Grid) scroll(least, width int) {
	cursor := max(g.Column, least)
	first, used := cursor, g.width(cursor)
	for first > max(min(g.left, cursor), least) && used+gap+g.width(first-1) <= width {
		first--
		used += gap + g.width(first)
	}
	for last := cursor + 1; last < len(g.Result.Columns) && used <= width; last++ {
		used += gap + g.width(last)
	}
	// Any room to spare shows what lies to the left.
	for ; first > least && used+gap+g.width(first-1) <= width; first-- {
		used += gap + g.width(first-1)
	}
	g.left = first
}

// name returns a column's name behind its mark.
func (g *Grid) name(column, width int) string {
	name, style := g.Result.Columns[column].Name, theme.Strong
	if column == g.Column {
		style = theme.Accent
	}
	if mark := g.Marks[name]; mark != "" {
		return theme.Good.Render(mark) + style.Render(theme.Clip(Marked(name), width-1))
	}
	return style.Render(theme.Clip(Marked(name), width))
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
	text, style := Look(cell, null, s.width)
	switch {
	case !g.Loaded(row):
		text = "…"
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
