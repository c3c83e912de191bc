package chart

import (
	"math"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"decant/engine/rel"
	"decant/sessions/plot"
	"decant/tui/theme"
)

// canvas is the cells inside a chart's axes, counted from the bottom left. Each has 2 × 4 braille dots, or else one sign.
type canvas struct {
	width, height int
	cells         []cell
}

type cell struct {
	sign rune
	ink  ink
}

// ink is a cell's style: that of the series with its number, or one of the constants.
type ink int

const (
	faintInk ink = -1 - iota
	chartInk
	cursorInk
	reversedInk
)

func (i ink) style() lipgloss.Style {
	switch i {
	case faintInk:
		return theme.Faint
	case chartInk:
		return theme.Chart
	case cursorInk:
		return theme.Accent
	case reversedInk:
		return theme.Selected
	}
	return seriesStyle(int(i))
}

const dotsAcross, dotsUp = 2, 4

func newCanvas(width, height int) *canvas {
	return &canvas{width, height, slices.Repeat([]cell{{' ', faintInk}}, width*height)}
}

func (c *canvas) at(x, y int) *cell { return &c.cells[y*c.width+x] }

// dot sets a dot, which takes the place of any sign.
func (c *canvas) dot(x, y int, with ink) {
	const blank, full = '\u2800', '\u28ff'
	bits := [dotsAcross][dotsUp]rune{{0x40, 0x04, 0x02, 0x01}, {0x80, 0x20, 0x10, 0x08}}
	target := c.at(x/dotsAcross, y/dotsUp)
	if target.sign < blank || target.sign > full {
		target.sign = blank
	}
	*target = cell{target.sign | bits[x%dotsAcross][y%dotsUp], with}
}

// line sets the dots between two.
func (c *canvas) line(fromX, fromY, toX, toY int, with ink) {
	steps := max(toX-fromX, fromX-toX, toY-fromY, fromY-toY, 1)
	for step := range steps + 1 {
		share := float64(step) / float64(steps)
		c.dot(fromX+round(share*float64(toX-fromX)), fromY+round(share*float64(toY-fromY)), with)
	}
}

func (c *canvas) row(y int) string {
	var line strings.Builder
	for x := 0; x < c.width; {
		var run []rune
		with := c.at(x, y).ink
		for ; x < c.width && c.at(x, y).ink == with; x++ {
			run = append(run, c.at(x, y).sign)
		}
		line.WriteString(with.style().Render(string(run)))
	}
	return line.String()
}

func round(x float64) int { return int(math.Round(x)) }

// scale is an axis of numbers along some cells. Its ticks lie in the middles of cells, equally far apart.
type scale struct {
	ticks  []float64
	labels []string
	apart  int // in cells
}

// newScale returns the scale with the most ticks that leaves each label room, and uses most of the cells.
func newScale(low, high float64, t rel.Type, cells int, room func(labels []string) int) (best scale) {
	const mostSteps, tickWorth, bareCost = 10, 0.03, 0.2
	bestScore := math.Inf(-1)
	for steps := 1; steps <= mostSteps; steps++ {
		ticks := plot.Ticks(low, high, steps, t)
		s := scale{ticks, plot.TickLabels(ticks, t), (cells - 1) / (len(ticks) - 1)}
		score := float64(s.apart)*(high-low)/(ticks[1]-ticks[0])/float64(cells) + tickWorth*float64(len(ticks))
		if len(ticks) == 2 { // Its two ends alone make an axis hard to read.
			score -= bareCost
		}
		if steps == 1 || s.apart >= room(s.labels) && score > bestScore {
			best, bestScore = s, score
		}
	}
	return best
}

func upright(low, high float64, t rel.Type, cells int) scale {
	return newScale(low, high, t, cells, func([]string) int { return 2 })
}

func level(low, high float64, t rel.Type, cells int) scale {
	return newScale(low, high, t, cells, func(labels []string) int { return widest(labels)*3/2 + 2 })
}

// cells returns how many the scale takes.
func (s scale) cells() int { return s.apart*(len(s.ticks)-1) + 1 }

// offset returns how many cells a value lies from the first tick.
func (s scale) offset(value float64) float64 {
	return (value - s.ticks[0]) / (s.ticks[len(s.ticks)-1] - s.ticks[0]) * float64(s.cells()-1)
}

// dot returns the dot of a value, where a cell has some number of them.
func (s scale) dot(value float64, inCell int) int {
	return clamp(int((s.offset(value)+0.5)*float64(inCell)), s.cells()*inCell)
}

func (s scale) marks() (marks []mark) {
	for i, label := range s.labels {
		marks = append(marks, mark{i * s.apart, label})
	}
	return marks
}

// mark is a labelled tick at a cell.
type mark struct {
	at    int
	label string
}

func widest(texts []string) (width int) {
	for _, text := range texts {
		width = max(width, theme.Width(text))
	}
	return width
}

// gutter returns the width of the upright axis with its labels, on a screen of some width.
func gutter(labels []string, width int) int { return min(widest(labels), width/3) + 2 }

// framed returns the canvas with an axis to its left and one below, which points at the cursor's column. It takes two more lines.
func (c *canvas) framed(left int, up, across []mark, cursor int) (lines []string) {
	for y := c.height - 1; y >= 0; y-- {
		axis := strings.Repeat(" ", left-1) + theme.Faint.Render("│")
		if at := slices.IndexFunc(up, func(m mark) bool { return m.at == y }); at >= 0 {
			axis = theme.FitRight(up[at].label, left-2) + theme.Faint.Render(" ┤")
		}
		lines = append(lines, axis+c.row(y))
	}
	rule, labels := levelAxis(left, c.width, across)
	pointed := theme.Faint.Render("└"+string(rule[:cursor])) + theme.Accent.Render("▲") + theme.Faint.Render(string(rule[cursor+1:]))
	return append(lines, strings.Repeat(" ", left-1)+pointed, labels)
}

// levelAxis returns the rule of an axis that starts some cells from the left, and the whole line of its labels.
// A label that would touch the one before is left out.
func levelAxis(left, width int, marks []mark) (rule []rune, labels string) {
	rule = []rune(strings.Repeat("─", width))
	for _, m := range marks {
		size, used := theme.Width(m.label), theme.Width(labels)
		start := max(min(left+m.at-size/2, left+width-size), 0)
		if used == 0 || start > used {
			rule[m.at] = '┬'
			labels += strings.Repeat(" ", start-used) + m.label
		}
	}
	return rule, labels
}
