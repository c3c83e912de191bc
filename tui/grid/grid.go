// Package grid shows a result's rows. It draws only what is visible, and reads nothing itself.
package grid

import (
	"strings"

	"decant/engine/rel"
	"decant/sessions"
	"decant/tui/theme"
)

const (
	headerLines = 2
	gap         = 2
	minWidth    = 4
	maxWidth    = 36
)

// Grid is a cursor and a window over a result.
type Grid struct {
	Result *sessions.Result
	Row    int64
	Column int

	page   *sessions.Page
	top    int64
	left   int
	height int         // in rows, as last drawn
	widths map[int]int // measured when a column first shows
}

// Show changes the result. The cursor stays on the column of the same name, if there is one.
func (g *Grid) Show(result *sessions.Result) {
	if result == g.Result {
		return
	}
	if g.Result != nil && result != nil && g.Column < len(g.Result.Columns) {
		if same := result.Columns.Index(g.Result.Columns[g.Column].Name); same >= 0 {
			g.Column = same
		}
	}
	if g.Result, g.page, g.widths = result, nil, map[int]int{}; result != nil {
		g.page = result.First
		g.Move(0, 0)
	}
}

// Move moves the cursor, and stops it at the edges.
func (g *Grid) Move(rows int64, columns int) {
	if g.Result != nil {
		g.Row = max(min(g.Row+rows, g.Result.Len()-1), 0)
		g.Column = max(min(g.Column+columns, len(g.Result.Columns)-1), 0)
	}
}

// Height returns the number of rows on the screen.
func (g *Grid) Height() int64 { return int64(max(g.height, 1)) }

// Wants returns the first row of the page that the grid needs next, if it needs one.
func (g *Grid) Wants() (from int64, wanted bool) {
	if g.Result == nil {
		return 0, false
	}
	first, last := max(g.Row-g.Height(), 0), min(g.Row+g.Height(), g.Result.Len()-1)
	if first >= g.page.From && last < g.page.From+int64(g.page.Rows) {
		return 0, false
	}
	from = max(g.Row-sessions.PageRows/2, 0)
	return from, from != g.page.From
}

// Load gives the grid a page of a result. One of an earlier result is ignored.
func (g *Grid) Load(result *sessions.Result, page *sessions.Page) {
	if result == g.Result {
		g.page = page
		for column, width := range g.widths {
			g.widths[column] = max(width, g.measure(column))
		}
	}
}

// Cell returns a cell's text, and whether it is null. A row that is not loaded is empty.
func (g *Grid) Cell(row int64, column int) (text []byte, null bool) {
	if g.page == nil || row < g.page.From || row >= g.page.From+int64(g.page.Rows) {
		return nil, false
	}
	cells := &g.page.Columns[column]
	return cells.Bytes(int(row - g.page.From)), cells.Cells[row-g.page.From].IsNull()
}

func (g *Grid) width(column int) int {
	if g.widths[column] == 0 {
		g.widths[column] = g.measure(column)
	}
	return g.widths[column]
}

func (g *Grid) measure(column int) int {
	about := g.Result.Columns[column]
	width := max(minWidth, theme.Width(theme.Clip(about.Name, maxWidth)), len(TypeName(about.Type)))
	for row := range g.page.Rows {
		if text := g.page.Columns[column].Bytes(row); len(text) > width {
			width = max(width, theme.Width(clip(text, maxWidth)))
		}
	}
	return width
}

func clip(text []byte, width int) string {
	return theme.Clip(string(text[:min(len(text), 64*maxWidth)]), width)
}

// TypeName returns how a column's type is shown. A question mark says that not every cell may be of it.
func TypeName(t rel.Type) string {
	if !t.Trusted() {
		return t.String() + "?"
	}
	return t.String()
}

// View draws the grid in exactly height lines of at most width cells.
func (g *Grid) View(width, height int) []string {
	lines := make([]string, height)
	if g.Result == nil || len(g.Result.Columns) == 0 || height <= headerLines {
		return lines
	}
	g.scroll(width, height-headerLines)
	drawn := make([]strings.Builder, min(int64(height), headerLines+g.Result.Len()-g.top))
	for column, used := g.left, 0; column < len(g.Result.Columns) && width-used >= minWidth; column++ {
		size := min(g.width(column), width-used)
		for line := range drawn {
			drawn[line].WriteString(g.draw(line, column, size) + strings.Repeat(" ", min(gap, width-used-size)))
		}
		used += size + gap
	}
	for line := range drawn {
		lines[line] = drawn[line].String()
	}
	return lines
}

// scroll moves the window as little as it takes to show the cursor.
func (g *Grid) scroll(width, rows int) {
	g.height = rows
	g.top = max(min(max(g.top, g.Row-int64(rows)+1), g.Row, g.Result.Len()-int64(rows)), 0)
	first, used := g.Column, g.width(g.Column)
	for first > min(g.left, g.Column) && used+gap+g.width(first-1) <= width {
		first--
		used += gap + g.width(first)
	}
	for last := g.Column + 1; last < len(g.Result.Columns) && used <= width; last++ {
		used += gap + g.width(last)
	}
	for ; first > 0 && used+gap+g.width(first-1) <= width; first-- { // room to spare shows what lies to the left
		used += gap + g.width(first-1)
	}
	g.left = first
}

func (g *Grid) draw(line, column, width int) string {
	about, fit, style := g.Result.Columns[column], theme.Fit, theme.Plain
	if about.Type.Kind.IsNumber() && !about.Type.Loose {
		fit = theme.FitRight
	}
	switch line {
	case 0:
		if style = theme.Strong; column == g.Column {
			style = theme.Accent
		}
		return fit(style.Render(theme.Clip(about.Name, width)), width)
	case 1:
		return fit(theme.Faint.Render(TypeName(about.Type)), width)
	}
	row := g.top + int64(line-headerLines)
	text, null := g.Cell(row, column)
	shown := clip(text, width)
	if null {
		shown, style = "null", theme.Faint
	}
	if row == g.Row && column == g.Column {
		return style.Inherit(theme.Selected).Render(fit(shown, width))
	} else if null {
		return fit(style.Render(shown), width)
	}
	return fit(shown, width)
}
