package chart

import (
	"slices"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sessions/plot"
	"decant/tui/grid"
	"decant/tui/theme"
)

// histogram stands its bins side by side.
type histogram struct {
	*plot.Histogram
	at int
}

func (*histogram) layout(_, _ int) {}

func (h *histogram) move(right, down int) { h.at = clamp(h.at+right+down, len(h.Bins)) }

func (h *histogram) selection() Selection {
	name := plot.Spell(h.Edges[h.at], h.Axis.Type)
	if !h.Single {
		name += " to under " + plot.Spell(h.Edges[h.at+1], h.Axis.Type)
	}
	return Selection{diag.Printable(name), h.Bins[h.at].Rows, []int{h.Bins[h.at].Slot}}
}

func (h *histogram) draw(width, height int) []string {
	const widestBin = 16
	var most, rows int64
	for _, bin := range h.Bins {
		most, rows = max(most, bin.Rows), rows+bin.Rows
	}
	// The bars stand on the axis, which is the tick of zero.
	up := upright(0, float64(most), rel.Of(rel.Integer), height-chrome+1)
	left := gutter(up.labels, width)
	each := min(max((width-left-1)/len(h.Bins), 1), widestBin)
	c := newCanvas(each*len(h.Bins)+1, up.cells()-1)
	for i, bin := range h.Bins {
		with := chartInk
		if i == h.at {
			with = cursorInk
		}
		// A tick is in the middle of its cell, so a bar that reaches one ends there.
		eighths := max(round((up.offset(bin.Value)-0.5)*8), int(min(bin.Rows, 1)))
		for x := range each {
			for y := 0; 8*y < eighths && (x > 0 || each < 3); y++ {
				*c.at(i*each+x, y) = cell{[]rune("▁▂▃▄▅▆▇█")[min(eighths-8*y, 8)-1], with}
			}
		}
	}
	counts := up.marks()[1:]
	for i := range counts {
		counts[i].at--
	}
	chosen := h.selection()
	return append(theme.Pad(c.framed(left, counts, h.marks(each), h.at*each+each/2), height-1),
		reading(chosen.Name, diag.Count(chosen.Rows, "row")+" ("+grid.Share(chosen.Rows, rows)+")"))
}

// marks labels every few edges, or the middles of bins that hold one value each.
func (h *histogram) marks(each int) (marks []mark) {
	labels, shift := plot.TickLabels(h.Edges, h.Axis.Type), 0
	if h.Single {
		labels, shift = labels[:len(h.Bins)], each/2
	}
	strides := []int{1, 2, 5, 10, plot.MostBins}
	stride := strides[slices.IndexFunc(strides, func(n int) bool { return n*each >= widest(labels)+2 || n == plot.MostBins })]
	first := round(h.Edges[0] / (h.Edges[1] - h.Edges[0]))
	if len(labels) <= stride {
		first = 0
	}
	for i, label := range labels {
		if (first+i)%stride == 0 {
			marks = append(marks, mark{i*each + shift, label})
		}
	}
	return marks
}
