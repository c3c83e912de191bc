package chart

import (
	"fmt"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/sessions/plot"
	"decant/tui/grid"
	"decant/tui/theme"
)

// bars lie on their sides, so that their labels can be read. They scroll.
type bars struct {
	chart   *plot.Chart
	bars    []plot.Bar
	at, top int
}

func newBars(chart *plot.Chart, before figure) *bars {
	b := &bars{chart: chart, bars: chart.Bars.Bars}
	if old, ok := before.(*bars); ok && old.at > 0 {
		was := old.bars[old.at].Label
		b.at = max(slices.IndexFunc(b.bars, func(bar plot.Bar) bool { return slices.Equal(bar.Label.Cells, was.Cells) }), 0)
	}
	return b
}

func (b *bars) layout(_, height int) {
	b.top = theme.Window(b.top, b.at, len(b.bars), height-chrome)
}

func (b *bars) move(right, down int) { b.at = clamp(b.at+right+down, len(b.bars)) }

func (b *bars) selection() Selection {
	bar := b.bars[b.at]
	return Selection{labelText(bar.Label, longestAmount), bar.Rows, []int{bar.Slot}}
}

func (b *bars) draw(width, height int) (lines []string) {
	own := b.bars // The bar of all others would dwarf them, so it has only its number.
	if b.chart.Bars.HasOthers {
		own = own[:len(own)-1]
	}
	var low, high float64
	for _, bar := range own {
		low, high = min(low, bar.Value), max(high, bar.Value)
	}
	shown := b.bars[b.top:min(b.top+height-chrome, len(b.bars))]
	var labelWidth, amountWidth int
	for _, bar := range b.bars {
		amountWidth = max(amountWidth, min(theme.Width(amountText(bar.Amount)), width/3))
	}
	for _, bar := range shown {
		labelWidth = max(labelWidth, theme.Width(labelText(bar.Label, width*3/10)))
	}
	left := 2 + labelWidth + 2 + amountWidth + 1
	axis := level(low, high, b.chart.Measure, width-left)
	zero := round(axis.offset(0))
	spaced := 2*len(b.bars) <= height-chrome
	for i, bar := range shown {
		marker, text, paint := "  ", theme.Plain, theme.Chart
		if b.top+i == b.at {
			marker, text, paint = theme.Accent.Render("▸ "), theme.Accent, theme.Accent
		}
		var below, above string
		if length := axis.offset(bar.Value) - axis.offset(0); b.top+i >= len(own) {
			above = theme.Faint.Render(" not drawn")
		} else if bar.Value < 0 {
			below = paint.Render(leftward(-length, spaced))
		} else if bar.Value > 0 {
			above = paint.Render(rightward(length, spaced))
		}
		if spaced {
			lines = append(lines, strings.Repeat(" ", left+zero)+theme.Faint.Render("│"))
		}
		lines = append(lines, marker+theme.Fit(text.Render(labelText(bar.Label, labelWidth)), labelWidth+2)+
			theme.FitRight(text.Render(amountText(bar.Amount)), amountWidth)+" "+theme.FitRight(below, zero)+theme.Faint.Render("│")+above)
	}
	rule, labels := levelAxis(left, axis.cells(), axis.marks())
	rule[zero] = '┼'
	if zero == 0 {
		rule[zero] = '├'
	}
	return append(lines, strings.Repeat(" ", left)+theme.Faint.Render(string(rule)), labels, b.reading(width, len(shown)))
}

func (b *bars) reading(width, shown int) string {
	bar := b.bars[b.at]
	var amount, window string
	if b.chart.Adds {
		amount = amountText(bar.Amount)
	}
	if shown < len(b.bars) {
		window = theme.Caution.Render(fmt.Sprintf("bars %s–%s of %s", diag.Number(b.top+1), diag.Number(b.top+shown), diag.Number(len(b.bars))))
	}
	rows := diag.Count(bar.Rows, "row") + " (" + grid.Share(bar.Rows, b.chart.Rows) + ")"
	label := labelText(bar.Label, max(width-theme.Width(reading(" ", amount, rows)+window)-1, width/5))
	return theme.Spread(reading(label, amount, rows), window, width)
}

// closeBar draws a bar that has no blank line above it. Its blocks stop short of the top, and fonts have no parts of those.
func closeBar(length float64) string { return strings.Repeat("▇", round(length)) }

// rightward draws a bar of some length in cells. Even the shortest shows.
func rightward(length float64, spaced bool) string {
	if !spaced && length >= 1 {
		return closeBar(length)
	}
	eighths := max(round(length*8), 1)
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// leftward is rightward for a negative amount. Fonts have only half a block for that side.
func leftward(length float64, spaced bool) string {
	halves := round(length * 2)
	switch {
	case halves == 0:
		return "▕"
	case !spaced && length >= 1:
		return closeBar(length)
	}
	return strings.Repeat("▐", halves%2) + strings.Repeat("█", halves/2)
}
