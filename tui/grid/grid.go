// Package grid shows a result's rows. It draws only what is visible, and reads nothing itself.
package grid

import (
	"slices"

	"decant/sessions/result"
	"decant/tui/theme"
)

const (
	gap      = 2
	minWidth = 4
	// A column is measured to be within these, but the user may make it narrower or wider.
	usualMinWidth, usualMaxWidth = 7, 36
)

// Grid is a cursor and a window over a result.
type Grid struct {
	Result *result.Result
	Row    int64
	Column int
	// Signs holds a sign to go before the names of some columns.
	Signs map[string]string
	// Focus, if it names any column, says what is in view in the place of the cursor.
	Focus Focus
	// Lead is the number of first columns that stay in view, however few the user has frozen.
	Lead int
	// Stressed, if set, picks the cells that get a mark.
	Stressed func(row int64, column int) bool
	// Matches, if set, picks the cells to underline.
	Matches func(cell []byte) bool

	marks    marks
	toReveal []int
	target   int64 // the row that the user went to, which a shorter result may lack
	page     *result.Page
	top      int64
	left     int
	frozen   int            // how many of the first columns stay in view
	index    map[string]int // the result's columns by name, once one has been looked up
	widths   map[int]int    // measured when a column first shows
	chosen   map[string]int // the widths that the user set, by name

	// Layout sets the rest.
	lines          int // The header's lines and the rows' together.
	header, height int
	slots          []slot
	pinnedSlots    int // The first slots, which do not scroll.
	gutter         int // The cells before the first slot.
}

// Focus names the columns that a step writes, and those that it reads.
type Focus struct {
	Written, Read []string
}

// slot is where a column stands on the screen.
type slot struct {
	column, x, width int
}

// Show changes the result. The cursor stays on the column of the same name, if there is one,
// and comes back to its row when a result is long enough.
func (g *Grid) Show(result *result.Result) {
	if result == g.Result {
		return
	}
	if g.Result != nil && result != nil && g.Column < len(g.Result.Columns) {
		if same := result.Columns.Index(g.Result.Columns[g.Column].Name); same >= 0 {
			g.Column = same
		}
	}
	g.Result = result
	g.marks.rows, g.index, g.toReveal = nil, nil, nil
	g.page, g.slots = nil, nil
	g.widths = map[int]int{}
	if result != nil {
		g.page = result.First
		g.Move(0, 0)
	}
}

// Cursor returns the result, and the cell that the cursor is on.
func (g *Grid) Cursor() (rows *result.Result, row int64, column int) {
	return g.Result, g.Row, g.Column
}

// HasColumns reports whether there is a column for the cursor to be on.
func (g *Grid) HasColumns() bool { return g.Result != nil && len(g.Result.Columns) > 0 }

// Move moves the cursor, and stops it at the edges.
func (g *Grid) Move(rows int64, columns int) {
	if g.Result == nil {
		return
	}
	if rows != 0 {
		g.target = max(min(g.Row+rows, g.Result.Len()-1), 0)
	}
	g.Row = max(min(g.target, g.Result.Len()-1), 0)
	g.Column = max(min(g.Column+columns, len(g.Result.Columns)-1), 0)
}

// GoTo puts the cursor on a cell. A row beyond the end of a partial result is reached when the exact one shows.
func (g *Grid) GoTo(row int64, column int) {
	g.target, g.Column = row, column
	g.Move(0, 0)
	if g.Result != nil && g.Result.Exact {
		g.target = g.Row
	}
	if g.Row < g.top || g.Row >= g.top+g.Height() {
		g.top = g.Row - g.Height()/2
	}
}

// Reveal has the next layout take the cursor to the first of some columns, unless one of them is in view.
func (g *Grid) Reveal(names []string) { g.toReveal = g.positions(names) }

// focused returns the positions of the focus's columns. A step that writes none has those that it reads in their place.
func (g *Grid) focused() (written, read []int) {
	written, read = g.positions(g.Focus.Written), g.positions(g.Focus.Read)
	if len(written) == 0 {
		return read, nil
	}
	return written, read
}

// positions returns those of the named columns that the result has, in the order of the names.
func (g *Grid) positions(names []string) (columns []int) {
	if len(names) == 0 || g.Result == nil {
		return nil
	}
	if g.index == nil {
		g.index = make(map[string]int, len(g.Result.Columns))
		for i, column := range g.Result.Columns {
			g.index[column.Name] = i
		}
	}
	for _, name := range names {
		if column, found := g.index[name]; found {
			columns = append(columns, column)
		}
	}
	return columns
}

// AwaitsRow reports whether the user went to a row that only the exact result may have.
func (g *Grid) AwaitsRow() bool { return g.Result != nil && !g.Result.Exact && g.target > g.Row }

// Scroll moves the window and the cursor together.
func (g *Grid) Scroll(rows int64) {
	g.top += rows
	g.Move(rows, 0)
}

// Click puts the cursor on the cell at a point of the view. A header only picks its column.
func (g *Grid) Click(x, y int) {
	for _, s := range g.slots {
		if x >= s.x && x < s.x+s.width+gap {
			g.Column = s.column
			if y >= g.header && g.top+int64(y-g.header) < g.Result.Len() {
				g.GoTo(g.top+int64(y-g.header), s.column)
			}
		}
	}
}

// Freeze keeps the columns up to the cursor's in view, or lets them go if they are kept. It returns how many are.
func (g *Grid) Freeze() int {
	if g.frozen == g.Column+1 {
		g.frozen = 0
	} else {
		g.frozen = g.Column + 1
	}
	return g.frozen
}

// Widen changes the width of the cursor's column, in every result that has a column of its name.
func (g *Grid) Widen(by int) {
	for _, s := range g.slots {
		if s.column == g.Column {
			if g.chosen == nil {
				g.chosen = map[string]int{}
			}
			g.chosen[g.Result.Columns[s.column].Name] = max(s.width+by, minWidth)
		}
	}
}

// Height returns the number of rows on the screen.
func (g *Grid) Height() int64 { return int64(max(g.height, 1)) }

// Visible returns the columns on the screen.
func (g *Grid) Visible() []int {
	columns := make([]int, len(g.slots))
	for i, s := range g.slots {
		columns[i] = s.column
	}
	return columns
}

// Hidden reports whether there are columns out of view, to the left and to the right.
func (g *Grid) Hidden() (before, after bool) {
	if len(g.slots) == 0 {
		return false, false
	}
	last := slices.Max(g.Visible())
	return last >= len(g.slots), last < len(g.Result.Columns)-1
}

// Wants returns the first row of the page that the grid needs next, if it needs one.
func (g *Grid) Wants() (from int64, wanted bool) {
	if g.Result == nil {
		return 0, false
	}
	// A page is cut short if its rows are large. Then only those in view are read.
	if g.page.Cut && g.page.From != g.top {
		return g.top, !g.Loaded(g.Row)
	}
	if g.page.Cut {
		return g.Row, !g.Loaded(g.Row)
	}
	first, last := max(g.Row-g.Height(), 0), min(g.Row+g.Height(), g.Result.Len()-1)
	if first >= g.page.From && last < g.page.From+int64(g.page.Rows) {
		return 0, false
	}
	from = max(g.Row-result.PageRows/2, 0)
	return from, from != g.page.From
}

// Load gives the grid a page of a result. One of an earlier result is ignored.
func (g *Grid) Load(result *result.Result, page *result.Page) {
	if result != g.Result {
		return
	}
	widths := map[int]int{}
	g.page = page
	// The columns in view never narrow. The others are measured again when they show.
	for _, s := range g.slots {
		widths[s.column] = max(g.widths[s.column], g.measure(s.column))
	}
	g.widths = widths
}

// Loaded reports whether a row's cells are there to be read.
func (g *Grid) Loaded(row int64) bool {
	return g.page != nil && row >= g.page.From && row < g.page.From+int64(g.page.Rows)
}

// Cell returns a cell's text, and whether it is null. A row that is not loaded is empty.
func (g *Grid) Cell(row int64, column int) (text []byte, null bool) {
	if !g.Loaded(row) {
		return nil, false
	}
	cells := &g.page.Columns[column]
	return cells.Bytes(int(row - g.page.From)), cells.Cells[row-g.page.From].IsNull()
}

func (g *Grid) width(column int) int {
	about := g.Result.Columns[column]
	if width, set := g.chosen[about.Name]; set {
		return width
	}
	if g.widths[column] == 0 {
		g.widths[column] = g.measure(column)
	}
	cells := g.widths[column]
	if g.Stressed != nil {
		cells += theme.Width(stressMark)
	}
	statistics, _ := g.Result.Statistics(column)
	return max(cells, theme.Width(g.name(column, usualMaxWidth)), theme.Width(typeLine(about.Type, statistics)))
}

// measure returns the width that the page's cells need.
func (g *Grid) measure(column int) int {
	width := usualMinWidth
	for row := 0; row < g.page.Rows && width < usualMaxWidth; row++ {
		if cell := g.page.Columns[column].Bytes(row); len(cell) > width {
			text, _ := Look(g.rounded(column, cell), false, usualMaxWidth)
			width = max(width, theme.Width(text))
		}
	}
	return width
}
