package form

import (
	"image"
	"slices"

	"decant/engine/diag"
	"decant/tui/theme"
)

// paragraph is the control for a formula or SQL, which wraps over as many lines as it needs.
type paragraph struct {
	*Input
	width int // As the form's last Layout left it.
}

// lineStarts returns where each line starts when text is wrapped, at a space if there is one. A line leaves a cell for the cursor.
func lineStarts(text []rune, width int) []int {
	starts := []int{0}
	used, afterSpace := 0, 0
	for i, r := range text {
		if r == '\n' {
			starts, used = append(starts, i+1), 0
			continue
		}
		size := cellsOf(text[i : i+1])
		if start := starts[len(starts)-1]; used+size >= width && i > start {
			next := i
			if afterSpace > start {
				next = afterSpace
			}
			starts, used = append(starts, next), cellsOf(text[next:i])
		}
		used += size
		if r == ' ' {
			afterSpace = i + 1
		}
	}
	return starts
}

func cellsOf(text []rune) int { return theme.Width(diag.Printable(string(text))) }

// wrapped returns the text's lines without their breaks, where each starts, and the place of the cursor.
func (p *paragraph) wrapped(width int) (lines [][]rune, starts []int, cursor image.Point) {
	text, at := []rune(p.masked()), p.editor.Position()
	starts = lineStarts(text, width)
	for i, end := range append(slices.Clone(starts[1:]), len(text)) {
		if end > starts[i] && text[end-1] == '\n' {
			end--
		}
		lines = append(lines, text[starts[i]:end])
		if starts[i] <= at {
			cursor.Y = i
		}
	}
	cursor.X = cellsOf(text[starts[cursor.Y]:at])
	return lines, starts, cursor
}

func (p *paragraph) draw(width int, focused bool) (views []string, _ image.Point) {
	const linesOutOfFocus = 3
	lines, _, cursor := p.wrapped(width)
	if !focused && len(lines) > linesOutOfFocus {
		lines = lines[:linesOutOfFocus]
		lines[linesOutOfFocus-1] = append(slices.Clone(lines[linesOutOfFocus-1]), '…')
	}
	for _, line := range lines {
		views = append(views, theme.Fit(diag.Printable(string(line)), width))
	}
	return views, cursor
}

// moveLine moves the cursor up or down, and reports whether there was a line to go to.
func (p *paragraph) moveLine(by int) bool {
	if p.width == 0 {
		return false
	}
	lines, starts, cursor := p.wrapped(p.width)
	to := cursor.Y + by
	if to < 0 || to >= len(lines) {
		return false
	}
	at := len(lines[to])
	if to+1 < len(starts) {
		at = starts[to+1] - starts[to] - 1 // One further would be on the next line.
	}
	for cellsOf(lines[to][:at]) > cursor.X {
		at--
	}
	p.editor.SetCursor(starts[to] + at)
	return true
}
