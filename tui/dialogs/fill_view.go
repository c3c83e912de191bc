package dialogs

import (
	"errors"
	"image"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/examples"
	"decant/tui/grid"
	"decant/tui/theme"
)

// The lines below the rows keep their places, so that the rows stand still while the user types.
const (
	formulaLines = 2
	doubtLines   = 3
	roomyHeight  = 14
)

// fillLines returns how many lines the rows and the listed doubts get. A heading, a rule and the count of doubts take one each.
func fillLines(height int) (rows, doubts int) {
	if height >= roomyHeight {
		doubts = doubtLines
	}
	return max(height-3-formulaLines-doubts, 1), doubts
}

// Layout implements Dialog.
func (f *Fill) Layout(_, height int) {
	rows, _ := fillLines(height)
	f.top = theme.Window(f.top, f.at, len(f.table.Rows), rows)
}

// View implements Dialog.
func (f *Fill) View(width, height int) Panel {
	rowLines, doubts := fillLines(height)
	var rows []int
	for row := f.top; row < min(f.top+rowLines, len(f.table.Rows)); row++ {
		rows = append(rows, row)
	}
	ahead := f.doubtsAhead(doubts)
	newWidth := min(width*2/5, 60)
	heading, sources := f.sourceLines(slices.Concat(rows, ahead), width-newWidth-2)
	panel := Panel{Title: "Fill a column by example", Lines: []string{heading + "  " + theme.Accent.Render("new column")}}
	for i, row := range rows {
		mark, cell := f.newCell(row, newWidth)
		if row == f.at {
			guess, _ := f.guess(row)
			input := *f.input
			input.Placeholder = theme.Clip(guess.Text, newWidth)
			var cursor int
			cell, cursor = input.View(newWidth, true)
			mark = theme.Accent.Render("› ")
			panel.Cursor = &image.Point{X: theme.Width(sources[i]) + 2 + cursor, Y: 1 + i}
		}
		panel.Lines = append(panel.Lines, sources[i]+mark+cell)
	}
	panel.Lines = append(theme.Pad(panel.Lines, 1+rowLines), theme.Faint.Render(strings.Repeat("┄", width)))
	panel.Lines = append(panel.Lines, theme.Pad(f.formulaView(width), formulaLines)...)
	panel.Lines = append(panel.Lines, f.doubtSummary(width))
	for i, row := range ahead {
		guess, _ := f.guess(row)
		// The row's last cells give way to the question, which is of no use without its second choice.
		question := theme.Clip("? "+guess.Question(), width*2/3)
		cells := sources[len(rows)+i]
		if room := width - theme.Width(question); theme.Width(cells) > room {
			cells = theme.Fit(strings.TrimRight(cells, " "), room-1) + " "
		}
		panel.Lines = append(panel.Lines, cells+theme.Caution.Render(question))
	}
	panel.Lines = theme.Pad(panel.Lines, height)
	return panel
}

// sourceLines draws the numbers and cells of some rows, all in one width. Where not all columns fit, the formula's come first.
func (f *Fill) sourceLines(rows []int, width int) (heading string, lines []string) {
	const widestCell, fairCell, narrowestCell = 48, 12, 6
	numberWidth := len(diag.Number(int64(len(f.table.Rows))))
	heading = strings.Repeat(" ", numberWidth+2)
	for _, row := range rows {
		style := theme.Faint
		if row == f.at {
			style = theme.Accent
		}
		lines = append(lines, theme.FitRight(style.Render(diag.Number(int64(row+1))), numberWidth)+"  ")
	}
	columns, needed := f.table.Shown[f.skipped:], 0
	if f.learnt != nil && f.skipped == 0 {
		others := slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return slices.Contains(f.learnt.Columns, column) })
		if !f.allFit(rows, width-numberWidth-2, widestCell) {
			columns, needed = slices.Concat(f.learnt.Columns, others), len(f.learnt.Columns)
		}
	}
	for n, column := range columns {
		room := width - theme.Width(heading) - 2
		if room < narrowestCell {
			break
		}
		share := max(room-max(needed-n-1, 0)*(fairCell+2), fairCell)
		cellWidth := f.columnWidth(column, rows, min(room, share, widestCell))
		heading += theme.Fit(theme.Strong.Render(theme.Clip(f.table.Columns[column].Name, cellWidth)), cellWidth+2)
		for i, row := range rows {
			lines[i] += theme.Fit(f.sourceCell(row, column, cellWidth), cellWidth+2)
		}
	}
	return heading, lines
}

func (f *Fill) allFit(rows []int, width, widestCell int) bool {
	for _, column := range f.table.Shown {
		width -= f.columnWidth(column, rows, widestCell) + 2
		if width < 0 {
			return false
		}
	}
	return true
}

func (f *Fill) columnWidth(column int, rows []int, most int) int {
	width := theme.Width(theme.Clip(f.table.Columns[column].Name, most))
	for _, row := range rows {
		width = max(width, theme.Width(f.sourceCell(row, column, most)))
	}
	return width
}

func (f *Fill) sourceCell(row, column, width int) string {
	cell := f.table.Rows[row][column]
	text, style := grid.Look([]byte(cell.Text), cell.Null, width)
	return style.Render(text)
}

// newCell draws a cell of the new column, and the mark that tells an example or a doubt.
func (f *Fill) newCell(row, width int) (mark, cell string) {
	if typed := f.typed[row]; typed != "" {
		text, _ := grid.Look([]byte(typed), false, width)
		return theme.Good.Render("✓ "), theme.Strong.Render(text)
	}
	guess, known := f.guess(row)
	switch text, style := grid.Look([]byte(guess.Text), guess.Text == "", width); {
	case !known && f.checking():
		return "  ", theme.Faint.Render("…")
	case !known:
		return "  ", ""
	case guess.Doubt != examples.Sure:
		return theme.Caution.Render("? "), theme.Caution.Render(text)
	default:
		return "  ", style.Render(text)
	}
}

func (f *Fill) formulaView(width int) []string {
	if none, ok := errors.AsType[*examples.NoFormulaError](f.err); ok {
		return theme.Wrap(none.Error()+"; "+examples.Hint, width, theme.Bad)
	}
	switch {
	case f.err != nil:
		return theme.Wrap(f.err.Error(), width, theme.Bad)
	case f.learnt == nil:
		return theme.Wrap("Type what the new column should hold in this row, and the other rows fill in.", width, theme.Faint)
	}
	// A formula is cut at the line's end, since breaking it at a space would hide one that stands in quotes.
	text := "= " + f.learnt.Text
	if theme.Width(theme.Clip(text, 2*width)) <= width {
		return []string{theme.Strong.Render(theme.Clip(text, width))}
	}
	first := strings.TrimSuffix(theme.Clip(text, width+1), "…")
	return []string{theme.Strong.Render(first), theme.Strong.Render(theme.Clip(theme.From(text, theme.Width(first)), width))}
}

func (f *Fill) doubtSummary(width int) string {
	among := diag.Count(len(f.table.Rows), "row")
	if !f.table.Whole {
		among = "the first " + among
	}
	switch {
	case f.learnt == nil:
		return ""
	case f.checking():
		return theme.Faint.Render(theme.Clip("checking "+among+"…", width))
	case len(f.learnt.Columns) == 0:
		return theme.Caution.Render(theme.Clip("this is a constant: nothing that you typed was found in its row", width))
	case !f.HasDoubts():
		return theme.Good.Render(theme.Clip("no doubt about any of "+among, width))
	}
	return theme.Caution.Render(theme.Clip(diag.Number(int64(len(f.doubtful)))+" of "+among+" in doubt; tab goes there for one more example", width))
}
