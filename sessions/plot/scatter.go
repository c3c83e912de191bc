package plot

import (
	"context"
	"math"
)

// The lattice that a scatter's rows are gathered on. It is finer than a terminal's dots.
const latticeWidth, latticeHeight = 512, 256

// Scatter is where the rows lie by two numbers.
type Scatter struct {
	X, Y   Axis
	Series []Label
	Points []Point
}

// Point is the rows of one series that lie too close to tell apart.
type Point struct {
	Slot, Series int
	Rows         int64
	X, Y         Range
}

// Range is the least and the most of some values.
type Range struct{ Low, High float64 }

// Union returns the range of the values of both.
func (r Range) Union(other Range) Range { return Range{min(r.Low, other.Low), max(r.High, other.High)} }

func (c *Chart) makeScatter(ctx context.Context, _ Request) error {
	s := c.source
	x, y := s.numbers[0], s.numbers[1]
	scatter := &Scatter{X: x.axis(), Y: y.axis()}
	c.Title = withUnit(y.Name, y.Type) + " ↑ against " + withUnit(x.Name, x.Type) + " →"
	if len(s.categories) > 0 {
		c.Title += " by " + names(s.categories)
	}
	ranked, err := c.series(ctx, nil, false)
	if err != nil {
		return err
	}
	scatter.Series = ranked.labels
	const lattice = latticeWidth * latticeHeight
	c.place = func(b *block, row int) int {
		across, up := b.floats[x.index][row], b.floats[y.index][row]
		if math.IsNaN(across) || math.IsNaN(up) {
			return noSlot
		}
		return ranked.of(b, row)*lattice + y.step(up, latticeHeight)*latticeWidth + x.step(across, latticeWidth)
	}
	numbers := make([]int32, len(ranked.labels)*lattice) // of each slot's point, counted from 1
	err = s.scan(ctx, c.place, func(b *block) {
		for row, slot := range b.slots {
			if slot == noSlot {
				continue
			}
			across, up := b.floats[x.index][row], b.floats[y.index][row]
			one := Point{Slot: slot, Series: slot / lattice, X: Range{across, across}, Y: Range{up, up}}
			if numbers[slot] == 0 {
				scatter.Points = append(scatter.Points, one)
				numbers[slot] = int32(len(scatter.Points))
			}
			p := &scatter.Points[numbers[slot]-1]
			p.Rows, p.X, p.Y = p.Rows+1, p.X.Union(one.X), p.Y.Union(one.Y)
		}
	})
	if len(scatter.Points) > 0 {
		c.Scatter = scatter
	}
	return err
}

// step returns which of some equal steps of the column's range holds a value.
func (f *field) step(value float64, steps int) int {
	if f.low == f.high {
		return 0
	}
	return min(int((value-f.low)/(f.high-f.low)*float64(steps)), steps-1)
}
