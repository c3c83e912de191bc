package chart

import (
	"math"
	"slices"
	"strings"
	"time"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sessions/plot"
	"decant/tui/theme"
)

// lines draws each series in dots, with its mark on some of its points. The legend has their amounts at the cursor.
type lines struct {
	*plot.Lines
	chart      *plot.Chart
	at, series int
}

func newLines(chart *plot.Chart, before figure) *lines {
	l := &lines{Lines: chart.Lines, chart: chart}
	if old, ok := before.(*lines); ok {
		at, found := slices.BinarySearchFunc(l.Starts, old.Starts[old.at], time.Time.Compare)
		if !found {
			at--
		}
		was := old.Series[old.series].Label
		l.at = max(at, 0)
		l.series = max(slices.IndexFunc(l.Series, func(s plot.Series) bool {
			return s.Label.Name == was.Name && slices.Equal(s.Label.Cells, was.Cells)
		}), 0)
	}
	return l
}

func (*lines) layout(_, _ int) {}

func (l *lines) move(right, down int) {
	l.at, l.series = clamp(l.at+right, len(l.Starts)), clamp(l.series+down, len(l.Series))
}

func (l *lines) selection() Selection {
	name := l.Period.Label(l.Starts[l.at])
	if !slices.Contains([]plot.Period{plot.Second, plot.Minute, plot.Day, plot.Month, plot.Quarter, plot.Year}, l.Period) {
		name = l.Period.String() + " from " + name
	}
	series := l.Series[l.series]
	if label := labelText(series.Label, longestLabel); label != "" {
		name += " · " + label
	}
	return Selection{name, series.Amounts[l.at].Rows, []int{series.Amounts[l.at].Slot}}
}

// longestLabel is the most cells that a series' label takes.
const longestLabel = 20

func (l *lines) draw(width, height int) []string {
	legend := l.legend(width)
	if len(legend) > height-leastHeight { // The reading still names each series in turn.
		legend = nil
	}
	low, high := l.extent()
	measure := l.chart.Measure
	if l.chart.Adds && measure.Kind.IsExact() { // A mean lies between the column's own values.
		measure.Kind = rel.Float
	}
	up := upright(low, high, measure, height-chrome-len(legend))
	left := gutter(up.labels, width)
	c := newCanvas(width-left, up.cells())
	across := func(period int) int {
		if len(l.Starts) == 1 {
			return c.width
		}
		return 1 + round(float64(period)/float64(len(l.Starts)-1)*float64((c.width-1)*dotsAcross-1))
	}
	cursor := across(l.at) / dotsAcross
	for x := 0; x < c.width && low < 0 && high > 0; x++ {
		c.at(x, up.dot(0, 1)).sign = '┈'
	}
	for y := range c.height {
		c.at(cursor, y).sign = '┊'
	}
	l.trace(c, across, up)
	amount := l.Series[l.series].Amounts[l.at]
	if amount.Text != "" {
		*c.at(cursor, up.dot(amount.Value, 1)) = cell{seriesMarks[l.series], reversedInk}
	}
	var text string
	if l.chart.Adds && amount.Rows > 0 {
		text = amountText(amount)
	}
	return slices.Concat(theme.Pad(c.framed(left, up.marks(), l.marks(c.width, across), cursor), height-1-len(legend)),
		legend, []string{reading(l.selection().Name, text, diag.Count(amount.Rows, "row"))})
}

// extent returns the range of the upright axis. It reaches to zero, unless that would flatten the lines.
func (l *lines) extent() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, series := range l.Series {
		for _, amount := range series.Amounts {
			if amount.Text != "" {
				low, high = min(low, amount.Value), max(high, amount.Value)
			}
		}
	}
	switch {
	case low > high:
		return 0, 0
	case low == high || math.Abs(low+high) < 3*(high-low):
		return min(low, 0), max(high, 0)
	}
	return low, high
}

// trace draws the series, the selected one on top. A line runs on across periods that have no amount.
func (l *lines) trace(c *canvas, across func(period int) int, up scale) {
	const marksApart = 12 // cells, where the points are too close to mark each
	type marked struct{ x, y, series int }
	var marks []marked
	for n := range l.Series {
		series := (l.series + 1 + n) % len(l.Series)
		amounts := l.Series[series].Amounts
		points := 0
		for _, amount := range amounts {
			points += min(len(amount.Text), 1)
		}
		sparse := points*4 <= c.width
		lastX, lastY, nextMark := -1, 0, series*marksApart/len(l.Series)
		for period, amount := range amounts {
			if amount.Text == "" {
				continue
			}
			x, y := across(period), up.dot(amount.Value, dotsUp)
			if lastX < 0 {
				lastX, lastY = x, y
			}
			c.line(lastX, lastY, x, y, ink(series))
			lastX, lastY = x, y
			if sparse || len(l.Series) > 1 && x/dotsAcross >= nextMark {
				marks = append(marks, marked{x / dotsAcross, y / dotsUp, series})
				nextMark = x/dotsAcross + marksApart
			}
		}
	}
	for _, m := range marks {
		*c.at(m.x, m.y) = cell{seriesMarks[m.series], ink(m.series)}
	}
}

// marks labels every few periods. Within one day, only the first has the date.
func (l *lines) marks(width int, across func(period int) int) (marks []mark) {
	first, last := l.Starts[0], l.Starts[len(l.Starts)-1]
	date := first.Format(time.DateOnly) + " "
	oneDay := l.Period < plot.Day && first.Format(time.DateOnly) == last.Format(time.DateOnly)
	// The first label starts in the gutter and the last may be pushed left, so each gets half as much again.
	room := len(l.Period.Label(first))*3/2 + 1
	if oneDay {
		room -= len(date) / 2
	}
	stride := (room*(len(l.Starts)-1) + width - 2) / max(width-1, 1)
	for period := 0; period < len(l.Starts); period += max(stride, 1) {
		label := l.Period.Label(l.Starts[period])
		if oneDay && period > 0 {
			label = strings.TrimPrefix(label, date)
		}
		marks = append(marks, mark{across(period) / dotsAcross, label})
	}
	return marks
}

// legend names the series. Each has room for its longest amount, so that nothing shifts as the cursor moves.
func (l *lines) legend(width int) []string {
	if len(l.Series) == 1 {
		return nil
	}
	var entries []string
	for i, series := range l.Series {
		room := 0
		for _, amount := range series.Amounts {
			room = max(room, theme.Width(amountText(amount)))
		}
		pointer, style := " ", theme.Plain
		if i == l.series {
			pointer, style = theme.Accent.Render("▸"), theme.Strong
		}
		text := labelText(series.Label, min(longestLabel, width/5)) + " " + theme.Fit(amountText(series.Amounts[l.at]), room)
		entries = append(entries, pointer+seriesStyle(i).Render(string(seriesMarks[i]))+" "+style.Render(text))
	}
	return flow(entries, width)
}
