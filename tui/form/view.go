package form

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"decant/engine/spec"
	"decant/tui/theme"
)

// window is the part of a form that is in view, as Layout left it.
type window struct {
	width int
	// top is the first line of inputs that shows, and room how many may.
	top, room int
	// height is the most lines that the form has had. It does not shrink, so that the input being typed in seldom moves.
	height int
	// below is the options and the hint for the input in focus.
	below []string
}

// Layout fits the form into a size, and scrolls the focus into view. It is called after every change, and before View.
func (f *Form) Layout(width, height int) {
	const mostOptionLines = 3
	w := &f.window
	lines, cursor, focusWidth := f.inputLines(width)
	if text, ok := f.focus.control.(*paragraph); ok {
		text.width = focusWidth
	}
	w.width = width
	w.below = theme.Indent(f.hintLines(width-2, height), 2)
	if list, ok := f.focus.control.(lister); ok && height > 2 {
		options := list.options(width-2, min(mostOptionLines, height/3))
		w.below = append(w.below, theme.Indent(options, 1)...)
	}
	w.height = min(max(w.height, len(lines)+len(w.below)), height)
	w.room = max(w.height-len(w.below), 1)
	w.top = theme.Window(w.top, cursor.Y, len(lines), w.room)
}

// View draws the form, and below it a hint and the options for the input in focus. It changes nothing.
func (f *Form) View() (lines []string, cursor image.Point) {
	w := f.window
	lines, cursor, _ = f.inputLines(w.width)
	cursor.Y -= w.top
	lines = lines[w.top:]
	if len(lines) > w.room {
		lines = lines[:w.room]
		lines[w.room-1] = theme.Spread(lines[w.room-1], theme.Faint.Render(" ↓ more"), w.width)
	}
	return theme.Pad(append(lines, w.below...), w.height), cursor
}

// inputLines draws every input that is on show, and returns the place of the cursor among them and the width of its input.
func (f *Form) inputLines(width int) (lines []string, cursor image.Point, focusWidth int) {
	const moreLabel = "↓ More"
	labelWidth := theme.Width(moreLabel)
	for _, p := range f.parts { // Parts that do not apply count too, so that the inputs do not shift sideways while one is typed in.
		if f.unfolded || !p.folded || f.shows(p) {
			labelWidth = min(max(labelWidth, theme.Width(p.label())), width/3)
		}
	}
	indent := strings.Repeat(" ", labelWidth+4)
	for _, p := range f.shownParts() {
		focused := p == f.focus.part
		label := "  " + theme.Fit(p.label(), labelWidth) + "  "
		if focused {
			label = theme.Accent.Render("▸ " + theme.Fit(p.label(), labelWidth) + "  ")
		}
		if p.isTable() && !focused && p.isBlank() && !f.builds(p) {
			lines = append(lines, label)
			continue
		}
		rows := f.shownRows(p)
		widths := shareWidth(rows, width-len(indent))
		if p.isTable() {
			lines = append(lines, label+heading(rows[0], widths))
			label = indent
		}
		for _, row := range rows {
			at := slices.Index(row, f.focus)
			if p.isTable() && blank(row) && at < 0 {
				if focused {
					lines = append(lines, label+theme.Faint.Render("+ add"))
				}
				continue
			}
			drawn, within := f.rowLines(row, widths)
			if at == 0 && p.isTable() && blank(row) {
				drawn[0] = theme.Faint.Render("type to add")
			}
			if at >= 0 {
				cursor, focusWidth = within.Add(image.Pt(len(indent), len(lines))), widths[at]
			}
			lines = append(append(lines, label+drawn[0]), theme.Indent(drawn[1:], len(indent))...)
		}
	}
	if labels := f.foldedLabels(); labels != nil {
		more := "  " + theme.Fit(moreLabel, labelWidth+2) + theme.Clip(strings.Join(labels, " · "), width-len(indent))
		lines = append(lines, theme.Faint.Render(more))
	}
	return lines, cursor, focusWidth
}

// rowLines draws a row's inputs side by side, and returns the place of the cursor if the row has it.
func (f *Form) rowLines(row []*cell, widths []int) (lines []string, cursor image.Point) {
	left := 0
	for i, c := range row {
		view, at := c.view(widths[i], c == f.focus)
		if c == f.focus {
			cursor = at.Add(image.Pt(left, 0))
		}
		lines = theme.Pad(lines, max(len(lines), len(view)))
		for y, text := range view {
			lines[y] = theme.Fit(lines[y], left) + text
		}
		left += widths[i] + 2
	}
	for y, line := range lines {
		lines[y] = strings.TrimRight(line, " ")
	}
	return lines, cursor
}

func heading(row []*cell, widths []int) string {
	labels := make([]string, len(row))
	for i, c := range row {
		labels[i] = theme.Fit(columnLabel(c.field), widths[i])
	}
	return theme.Faint.Render(strings.TrimRight(strings.Join(labels, "  "), " "))
}

// shareWidth shares a line among the inputs of some rows. Each gets what it needs, and the last or widest gives or takes the rest.
func shareWidth(rows [][]*cell, room int) []int {
	widths := make([]int, len(rows[0]))
	whole := room
	for i, c := range rows[0] {
		widths[i] = max(theme.Width(columnLabel(c.field)), 8)
		for _, row := range rows {
			widths[i] = min(max(widths[i], theme.Width(row[i].Text())+1), whole)
		}
		room -= widths[i] + 2
	}
	for ; room < -2 && slices.Max(widths) > 4; room++ {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	widths[len(widths)-1] += max(room+2, 0)
	return widths
}

// hintLines gives the hint up to two lines. Where there is room it ends in the field's name in a recipe, which errors and the manual use.
func (f *Form) hintLines(width, height int) []string {
	const roomy = 6
	lines := []string{theme.Clip(f.hint(), width)}
	if height >= roomy {
		lines = theme.Wrap(theme.Clip(f.hint(), 2*width), width, theme.Plain)
		lines = lines[:min(len(lines), 2)]
	}
	last, name := &lines[len(lines)-1], "["+strings.Join(f.focus.part.path, ".")+"]"
	if theme.Width(*last)+len(name)+2 <= width {
		*last = theme.Spread(*last, name, width)
	}
	for i, line := range lines {
		lines[i] = theme.Faint.Render(line)
	}
	return lines
}

// Legend tells where the form shows the fields that a message calls by their names in a recipe. It is empty if there are none.
func (f *Form) Legend(message string) string {
	words := slices.DeleteFunc(token().FindAllString(message, -1), isQuoted)
	var entries []string
	for _, p := range f.parts {
		name := p.path[len(p.path)-1]
		if slices.Contains(words, name) && !strings.EqualFold(p.label(), name) && !f.builds(p) {
			entries = append(entries, name+` is "`+p.label()+`"`)
		}
	}
	return strings.Join(entries, ", ")
}

func (f *Form) hint() string {
	help := cmp.Or(f.focus.field.Help, f.focus.part.field.Help)
	in := f.focus.input()
	if in == nil || f.focus.proposed {
		return help
	}
	before, _ := in.Split()
	signature := ""
	if function, ok := openCall(before); ok && f.focus.field.Shape == spec.FormulaShape {
		help = function.Signature + ": " + function.Help
		signature = function.Signature + "   "
	}
	offers := f.completions()
	if len(offers) == 0 || offers[0].Typed == 0 {
		return help
	}
	var shown []string
	for _, offer := range offers[:min(len(offers), 12)] {
		shown = append(shown, offer.Shown)
	}
	return theme.Clip(signature+"tab: "+strings.Join(shown, "  "), f.window.width-2)
}
