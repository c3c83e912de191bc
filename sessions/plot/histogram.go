package plot

import (
	"context"
	"math"
	"slices"

	"decant/engine/rel"
)

// MostBins is the most bins of a histogram. Each has a column of its own on the narrowest screen.
const MostBins = 28

// Histogram is the count of rows between round values.
type Histogram struct {
	Axis Axis
	// Bins[i] counts the values from Edges[i] to below Edges[i+1].
	Edges []float64
	Bins  []Amount
	// Single says that each bin can hold only the value of its first edge.
	Single bool
}

// Axis is a column of numbers, and their range.
type Axis struct {
	Name      string
	Type      rel.Type
	Low, High float64
}

func (f *field) axis() Axis { return Axis{f.Name, f.Type, f.low, f.high} }

func (c *Chart) makeHistogram(ctx context.Context, _ Request) error {
	const leastBins = 10
	f := c.source.numbers[0]
	c.Title = "rows by " + withUnit(f.Name, f.Type)
	if f.values == 0 {
		return nil
	}
	bins := min(max(int(2*math.Sqrt(float64(f.values))), leastBins), MostBins)
	edges := Ticks(f.low, math.Nextafter(f.high, math.Inf(1)), bins, f.Type)
	if f.low == f.high {
		edges = Ticks(f.low, f.high, bins, f.Type)
	}
	c.place = func(b *block, row int) int {
		value := b.floats[f.index][row]
		if math.IsNaN(value) {
			return noSlot
		}
		at, onEdge := slices.BinarySearch(edges, value)
		if onEdge {
			return at
		}
		return at - 1
	}
	counts, err := c.tally(ctx, len(edges)-1, nil, false)
	if err != nil {
		return err
	}
	single := f.Type.Kind.IsExact() && edges[1]-edges[0] < 1.5*math.Pow10(-f.Type.Scale)
	c.Histogram = &Histogram{Axis: f.axis(), Edges: edges, Bins: counts[0], Single: single}
	return nil
}
