package chart

import (
	"image"
	"math"
	"slices"

	"decant/engine/diag"
	"decant/sessions/plot"
	"decant/tui/theme"
)

// scatter draws a few rows as marks, more as dots, and a crowd as shades. Its cursor goes between the cells that have rows.
type scatter struct {
	*plot.Scatter

	// The rest is worked out for a size.
	size       image.Point
	across, up scale
	left       int
	picture    *canvas
	legend     []string
	spots      []spot // by column, and then upward
	at         int
}

// spot is the points in one cell.
type spot struct {
	image.Point
	rows     int64
	bySeries [plot.MostSeries]int64
	x, y     plot.Range
	slots    []int
}

var shades = []rune("·░▒▓█")

func (s *scatter) layout(width, height int) {
	if s.size == image.Pt(width, height) {
		return
	}
	s.size = image.Pt(width, height)
	s.legend = nil
	if s.Series[0].Cells != nil {
		var entries []string
		for i, label := range s.Series {
			entries = append(entries, seriesStyle(i).Render(string(seriesMarks[i]))+" "+labelText(label, min(longestLabel, width/4)))
		}
		s.legend = flow(entries, width)
	}
	s.up = upright(s.Y.Low, s.Y.High, s.Y.Type, max(height-chrome-max(len(s.legend), 1), leastHeight-chrome))
	s.left = gutter(s.up.labels, width)
	s.across = level(s.X.Low, s.X.High, s.X.Type, width-s.left)
	s.picture = newCanvas(s.across.cells(), s.up.cells())
	s.gather()
	s.paint()
	s.legend = s.legend[:min(len(s.legend), height-chrome-s.picture.height)]
}

// gather finds the spots, and draws each point as a dot. The cursor stays on its rows.
func (s *scatter) gather() {
	slot := -1
	if s.spots != nil {
		slot = s.spots[s.at].slots[0]
	}
	all := make([]spot, len(s.picture.cells))
	for _, p := range s.Points {
		x, y := s.across.dot(p.X.Low, dotsAcross), s.up.dot(p.Y.Low, dotsUp)
		s.picture.dot(x, y, 0)
		at := image.Pt(x/dotsAcross, y/dotsUp)
		here := &all[at.X*s.picture.height+at.Y]
		if here.rows == 0 {
			here.Point, here.x, here.y = at, p.X, p.Y
		}
		here.rows += p.Rows
		here.bySeries[p.Series] += p.Rows
		here.x, here.y, here.slots = here.x.Union(p.X), here.y.Union(p.Y), append(here.slots, p.Slot)
	}
	s.spots = slices.DeleteFunc(all, func(here spot) bool { return here.rows == 0 })
	s.at = max(slices.IndexFunc(s.spots, func(here spot) bool { return slices.Contains(here.slots, slot) }), 0)
}

// paint puts marks or shades in the place of the dots, where those would be too faint or would all run together.
func (s *scatter) paint() {
	const fewRows, crowd = 100, 40
	var rows, most int64
	for _, here := range s.spots {
		rows, most = rows+here.rows, max(most, here.rows)
	}
	switch {
	case s.Series[0].Cells != nil || rows <= fewRows:
		for _, here := range s.spots {
			series := here.commonest()
			*s.picture.at(here.X, here.Y) = cell{seriesMarks[series], ink(series)}
		}
	case most > crowd:
		// Each shade starts at some times the rows of the one before.
		factor := int64(math.Ceil(math.Pow(float64(most+1), 1/float64(len(shades)))))
		entries := []string{theme.Faint.Render("rows in a cell:")}
		for i, from := 0, int64(1); from <= most && i < len(shades); i, from = i+1, from*factor {
			entries = append(entries, seriesStyle(0).Render(string(shades[i]))+" "+diag.Number(from)+"+")
			for _, here := range s.spots {
				if here.rows >= from {
					s.picture.at(here.X, here.Y).sign = shades[i]
				}
			}
		}
		s.legend = flow(entries, math.MaxInt)
	}
}

func (here *spot) commonest() int {
	return slices.Index(here.bySeries[:], slices.Max(here.bySeries[:]))
}

// move goes to the nearest spot in a direction, as many times as is asked.
func (s *scatter) move(right, down int) {
	toward := image.Pt(max(min(right, 1), -1), max(min(-down, 1), -1))
	for range min(max(right, -right, down, -down), s.size.X+s.size.Y) {
		from, least := s.spots[s.at].Point, math.MaxInt
		for i, here := range s.spots {
			d := here.Sub(from)
			// Columns count before lines, so that every spot can be reached.
			far := max(d.X, -d.X)*s.size.Y + max(d.Y, -d.Y)
			if d.X*toward.X+d.Y*toward.Y > 0 && far < least {
				s.at, least = i, far
			}
		}
	}
}

func (s *scatter) selection() Selection {
	here := s.spots[s.at]
	return Selection{rangeText(s.X, here.x) + " · " + rangeText(s.Y, here.y), here.rows, here.slots}
}

func rangeText(axis plot.Axis, r plot.Range) string {
	text := theme.Clip(axis.Name, longestLabel) + " " + plot.Spell(r.Low, axis.Type)
	if r.High > r.Low {
		text += " to " + plot.Spell(r.High, axis.Type)
	}
	return diag.Printable(text)
}

func (s *scatter) draw(_, height int) []string {
	here := s.spots[s.at]
	c := &canvas{s.picture.width, s.picture.height, slices.Clone(s.picture.cells)}
	for x := range here.X {
		if target := c.at(x, here.Y); target.sign == ' ' {
			target.sign = '┈'
		}
	}
	for y := range here.Y {
		if target := c.at(here.X, y); target.sign == ' ' {
			target.sign = '┊'
		}
	}
	var series string
	sign := '◆'
	if commonest := here.commonest(); s.Series[0].Cells != nil {
		series, sign = labelText(s.Series[commonest], longestLabel), seriesMarks[commonest]
		if here.bySeries[commonest] < here.rows {
			series = diag.Number(here.bySeries[commonest]) + " of " + series
		}
	}
	*c.at(here.X, here.Y) = cell{sign, reversedInk}
	return slices.Concat(theme.Pad(c.framed(s.left, s.up.marks(), s.across.marks(), here.X), height-1-len(s.legend)),
		s.legend, []string{reading(diag.Count(here.rows, "row"), s.selection().Name, series)})
}
