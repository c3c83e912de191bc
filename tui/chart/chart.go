// Package chart draws the numbers of package plot as text, with a cursor that reads them off.
//
// Nothing rests on colour: series differ by their marks, and the cursor is a sign of its own.
package chart

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"decant/sessions/plot"
	"decant/tui/grid"
	"decant/tui/theme"
)

// figure is one kind of chart.
type figure interface {
	// layout settles what is in view for a size. It is called before any other method.
	layout(width, height int)
	// draw returns the picture, and below it what the cursor reads.
	draw(width, height int) []string
	// move takes the cursor some places right and down.
	move(right, down int)
	selection() Selection
}

// Selection is the rows under the cursor.
type Selection struct {
	Name  string
	Rows  int64
	Slots []int
}

// View is a chart with a cursor.
type View struct {
	*plot.Chart
	figure figure // It is nil if no row can be drawn.
}

// New returns the view of a chart. The cursor stays where it is in the view before, if there is one and it has such a place.
func New(chart *plot.Chart, before *View) *View {
	var old figure
	if before != nil {
		old = before.figure
	}
	v := &View{Chart: chart}
	switch {
	case chart.Bars != nil:
		v.figure = newBars(chart, old)
	case chart.Histogram != nil:
		v.figure = &histogram{Histogram: chart.Histogram}
	case chart.Lines != nil:
		v.figure = newLines(chart, old)
	case chart.Scatter != nil:
		v.figure = &scatter{Scatter: chart.Scatter}
	}
	return v
}

// notes returns the lines that tell what the figure leaves out.
func (v *View) notes(width, height int) []string {
	if len(v.Notes) == 0 {
		return nil
	}
	lines := theme.Wrap(strings.Join(v.Notes, " · "), width, theme.Caution)
	if most := max(height/4, 1); len(lines) > most {
		lines = lines[:most]
		lines[most-1] = theme.Fit(lines[most-1]+"…", width)
	}
	return lines
}

// A figure has chrome lines below its picture: the axis, its labels and the reading. It is never given less than leastHeight.
const chrome, leastHeight = 3, 6

// Layout settles what is in view for a size.
func (v *View) Layout(width, height int) {
	if v.figure != nil {
		v.figure.layout(width, max(height-len(v.notes(width, height)), leastHeight))
	}
}

// Draw returns the lines for the size that Layout was last given. They are more than its height only if that is too low for any chart.
func (v *View) Draw(width, height int) []string {
	notes := v.notes(width, height)
	height = max(height-len(notes), leastHeight)
	lines := []string{"", "No row has a value to draw."}
	if v.figure != nil {
		lines = v.figure.draw(width, height)
	} else if v.Rows == 0 {
		lines[1] = "There are no rows to draw."
	}
	lines = slices.Concat(theme.Pad(lines, height), notes)
	for i, line := range lines {
		lines[i] = theme.Fit(line, width)
	}
	return lines
}

// Move takes the cursor some places right and down, as far as there are any.
func (v *View) Move(right, down int) {
	if v.figure != nil {
		v.figure.move(right, down)
	}
}

// Selection returns the rows under the cursor.
func (v *View) Selection() Selection {
	if v.figure == nil {
		return Selection{}
	}
	return v.figure.selection()
}

// labelText writes a label in at most width cells, with the marks that the grid has for null and stray spaces.
func labelText(label plot.Label, width int) string {
	if label.Cells == nil {
		return theme.Clip(label.Name, width)
	}
	var parts []string
	for _, cell := range label.Cells {
		text, _ := grid.Look([]byte(cell.Text), cell.Null, width)
		parts = append(parts, text)
	}
	return theme.Clip(strings.Join(parts, " · "), width)
}

// amountText writes an amount, or the mark of null if its rows have no number.
func amountText(amount plot.Amount) string {
	if amount.Text == "" {
		return grid.NullMark
	}
	return theme.Clip(amount.Text, longestAmount)
}

const longestAmount = 64

// reading returns the line that tells what the cursor is on.
func reading(parts ...string) string {
	return theme.Accent.Render("▸ ") + theme.Strong.Render(strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " · "))
}

// seriesMarks tell the series apart.
var seriesMarks = [plot.MostSeries]rune{'●', '□', '▲', '×', '◇', '+'}

// seriesStyle returns the colour of a series. They are middle tones, which can be read on any background.
func seriesStyle(series int) lipgloss.Style {
	return theme.Plain.Foreground([plot.MostSeries]lipgloss.ANSIColor{32, 166, 35, 134, 136, 168}[series])
}

// flow lays the entries of a legend out in lines.
func flow(entries []string, width int) (lines []string) {
	for _, entry := range entries {
		if last := len(lines) - 1; last >= 0 && theme.Width(lines[last]+"  "+entry) <= width {
			lines[last] += "  " + entry
		} else {
			lines = append(lines, entry)
		}
	}
	return lines
}

// clamp returns the index nearest to at among count items.
func clamp(at, count int) int { return max(min(at, count-1), 0) }
