package dialogs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"decant/engine/diag"
	"decant/sources/file"
	"decant/sources/layout"
	"decant/tui/theme"
)

// File shows a file as it is, each line with its number and with what reading makes of it.
type File struct {
	// Survey is nil until the first has come. Stale says that it is of an earlier version of the source.
	Survey *file.Survey
	Stale  bool
	// Loading says that more of the file is being read.
	Loading bool
	// Stated is the source's fields that say where its table is, as the title shows them.
	Stated string
	Ruler  Ruler
	// Choice stands above the lines while a table or some sheets are being chosen.
	Choice *Choice
	// Line is the number of the cursor's line. Column is the index of its cell, or its offset in a text.
	Line, Column int

	// anchor is where the selection starts. Its line is 0 if there is none.
	anchor    struct{ line, column int }
	top, left int
	widths    []int // of a sheet's columns
}

// Show puts a survey in view, and keeps the cursor on its line.
func (f *File) Show(survey *file.Survey) {
	const narrowest, widest = 3, 16
	f.Survey, f.Stale, f.widths = survey, false, nil
	for _, line := range survey.Lines {
		for i, cell := range line.Cells {
			if i == len(f.widths) {
				f.widths = append(f.widths, narrowest)
			}
			if len(line.Cells) > i+1 || i > 0 && line.Cells[i-1] != "" { // A lone title runs on over its neighbours.
				f.widths[i] = max(f.widths[i], min(theme.Width(cell), widest))
			}
		}
	}
	f.Scroll(0)
	f.Move(0)
}

// Scopes implements Dialog.
func (f *File) Scopes() []Scope {
	switch {
	case f.Choice != nil && f.Choice.Several:
		return []Scope{InSheets, InChoice}
	case f.Choice != nil:
		return []Scope{InChoice}
	case f.Survey == nil:
		return []Scope{InFile}
	case f.Survey.IsSheet():
		return []Scope{InFile, InWorkbook}
	case f.isAligned():
		return []Scope{InFile, InAligned, InPlainText}
	}
	return []Scope{InFile, InPlainText}
}

func (f *File) isAligned() bool { return f.Survey.Takes("widths") }

// Placement implements Dialog.
func (*File) Placement() Placement { return WideBeside }

// Delays implements Loader.
func (f *File) Delays(key string) bool {
	return f.Choice == nil && key != "q" && (f.Stale || !f.Survey.Ended && slices.Contains([]string{"G", "end", "F"}, key) && f.Loading)
}

func (f *File) lines() []file.Line {
	if f.Survey == nil {
		return nil
	}
	return f.Survey.Lines
}

func (f *File) index() int {
	at, _ := slices.BinarySearchFunc(f.lines(), f.Line, func(line file.Line, number int) int { return line.Number - number })
	return clamp(at, len(f.lines()))
}

// Scroll implements Scroller.
func (f *File) Scroll(by int) {
	if lines := f.lines(); len(lines) > 0 {
		f.Line = lines[clamp(f.index()+by, len(lines))].Number
	}
}

// notch is how far text that has no edges to set scrolls sideways.
const notch = 16

// Move moves the cursor sideways.
func (f *File) Move(by int) tea.Cmd {
	count := len(f.widths)
	if f.Survey != nil && !f.Survey.IsSheet() {
		for _, line := range f.lines() {
			count = max(count, len(line.Text))
		}
		if !f.isAligned() {
			by *= notch
		}
	}
	f.Column = clamp(f.Column+by, count)
	return nil
}

// Select starts a selection at the cursor, or drops the one that there is.
func (f *File) Select() tea.Cmd {
	if !f.Deselect() {
		f.anchor.line, f.anchor.column = f.Line, f.Column
	}
	return nil
}

// Deselect drops the selection, and reports whether there was one.
func (f *File) Deselect() bool {
	had := f.anchor.line > 0
	f.anchor.line = 0
	return had
}

// Selection returns the selected lines, or else the cursor's. In a sheet it has their columns, if those are several.
func (f *File) Selection() layout.Range {
	other := cmp.Or(f.anchor.line, f.Line)
	selected := layout.Range{Lines: layout.Lines{First: min(other, f.Line), Last: max(other, f.Line)}}
	if f.anchor.line > 0 && f.anchor.column != f.Column && f.Survey.IsSheet() {
		selected.Left, selected.Right = min(f.anchor.column, f.Column), max(f.anchor.column, f.Column)+1
	}
	return selected
}

const roleWidth = 6

// gutter returns the width of a line's number, and that of all that stands before its text.
func (f *File) gutter() (number, whole int) {
	if lines := f.lines(); len(lines) > 0 {
		number = len(strconv.Itoa(lines[len(lines)-1].Number))
	}
	return number, 1 + number + 1 + roleWidth + 1
}

// Layout implements Dialog.
func (f *File) Layout(width, height int) {
	if f.Choice != nil {
		f.Choice.layout(height / 2)
	}
	if f.Survey == nil {
		return
	}
	_, gutter := f.gutter()
	room := width - gutter
	switch {
	case f.Survey.IsSheet():
		f.left = min(f.left, f.Column)
		for f.left < f.Column && f.span(f.left, f.Column+1) > room {
			f.left++
		}
	case f.isAligned():
		f.left = max(min(f.left, f.Column), f.Column-room+2)
	default:
		f.left = f.Column - f.Column%notch
	}
	// Two lines stay in view below the cursor, which leaves room for the marks of lines that are passed over.
	const margin = 2
	count, rows := len(f.lines())+margin, max(height-len(f.heading(width)), margin+1)
	f.top = min(theme.Window(f.top, f.index()+margin, count, rows), f.index())
}

// span returns the width of some of a sheet's columns.
func (f *File) span(from, to int) (width int) {
	for _, column := range f.widths[from:to] {
		width += column + 1
	}
	return width
}

// heading draws what stands above the lines: the choice, and a sheet's letters or the edges of aligned text.
func (f *File) heading(width int) (lines []string) {
	if f.Choice != nil {
		lines = append(f.Choice.view(width), theme.Faint.Render(strings.Repeat("─", width)))
	}
	_, gutter := f.gutter()
	ruler := strings.Repeat(" ", gutter)
	switch {
	case f.Survey == nil:
		return lines
	case f.Survey.IsSheet():
		selected := f.Selection()
		for column := f.left; column < min(len(f.widths), f.left+width); column++ {
			name := layout.ColumnName(column)
			if column == f.Column || selected.Left <= column && column < selected.Right {
				name = "[" + name + "]"
			}
			ruler += theme.Strong.Render(theme.Fit(name, f.widths[column]+1))
		}
	case f.isAligned():
		ruler += f.rulerView(width - gutter)
	default:
		return lines
	}
	return append(lines, ruler)
}

// View implements Dialog.
func (f *File) View(width, height int) Panel {
	panel := Panel{Title: "The file as it is", Lines: f.heading(width)}
	switch {
	case f.Choice != nil:
		panel.Title = f.Choice.Title
	case f.Survey != nil && f.Survey.Sheet != "":
		panel.Title = strings.TrimSuffix(f.Survey.Sheet+" as it is · "+f.Stated, " · ")
	case f.Stated != "":
		panel.Title = "As it is · " + f.Stated
	}
	lines := f.lines()
	for i := f.top; i < len(lines) && len(panel.Lines) < height; i++ {
		if i > f.top && lines[i].Number > lines[i-1].Number+1 {
			panel.Lines = append(panel.Lines, theme.Faint.Render(" ⋮ "+diag.Count(lines[i].Number-lines[i-1].Number-1, "line")+" not shown"))
		}
		panel.Lines = append(panel.Lines, f.lineView(lines[i], width))
	}
	if f.Loading && (f.Survey == nil || !f.Survey.Ended) {
		panel.Lines = append(panel.Lines, theme.Faint.Render(" ⋮ reading…"))
	}
	panel.Lines = panel.Lines[:min(len(panel.Lines), height)]
	return panel
}

func (f *File) lineView(line file.Line, width int) string {
	digits, gutter := f.gutter()
	pointer, numberStyle := " ", theme.Faint
	if selected := f.Selection(); line.Number == f.Line {
		pointer, numberStyle = "›", theme.Selected
	} else if selected.First <= line.Number && line.Number <= selected.Last {
		pointer, numberStyle = "┃", theme.Selected
	}
	style := roleStyle(line.Role)
	var text string
	if f.Survey.IsSheet() {
		text = f.cellsView(line, width-gutter, style)
	} else {
		text = style.Render(theme.Clip(theme.From(line.Text, f.left), width-gutter))
	}
	return theme.Accent.Render(pointer) + numberStyle.Render(theme.FitRight(strconv.Itoa(line.Number), digits)) + " " +
		style.Render(theme.Fit(string(line.Role), roleWidth)) + " " + text
}

// cellsView draws a sheet's row. As in a spreadsheet, the last cell runs on over the empty ones.
func (f *File) cellsView(line file.Line, width int, style lipgloss.Style) string {
	var view strings.Builder
	for column := f.left; column < len(line.Cells) && width > 0; column++ {
		room := min(f.widths[column], width)
		if column == len(line.Cells)-1 {
			room = width
		}
		cellStyle := style
		if line.Role != layout.Bad && (column < f.Survey.Left || column >= f.Survey.Right) {
			cellStyle = theme.Faint
		}
		view.WriteString(theme.Fit(cellStyle.Render(theme.Clip(line.Cells[column], room)), min(room+1, width)))
		width -= room + 1
	}
	return view.String()
}

func roleStyle(role layout.Role) lipgloss.Style {
	switch role {
	case layout.Header:
		return theme.Accent
	case layout.Data:
		return theme.Plain
	case layout.Total, layout.Doubtful:
		return theme.Caution
	case layout.Bad:
		return theme.Bad
	default:
		return theme.Faint
	}
}
