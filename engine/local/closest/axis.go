package closest

import (
	"cmp"
	"math"
	"math/bits"

	"decant/engine/cells"
	"decant/engine/rel"
)

// Axis is a key whose values have a distance.
type Axis struct {
	// Direction says where a right value may lie, seen from the left one.
	Direction rel.Direction
	// Within is the widest gap, or null for any.
	Within cells.Value
	Floats bool
}

// A search goes along the first axis, and would pass many points that a later one rules out. So each later axis that
// has a Within is also cut into bands of about that width, which come before all axes. A partner is in the same band or the next.

// nextBand is how bands pair.
var nextBand = Axis{Direction: rel.Nearest, Within: cells.Int(1)}

// Banded returns the axes that have bands. A Key holds those before its values.
func (r *Rule) Banded() (axes []int) {
	for i, axis := range r.Axes {
		if i > 0 && !axis.Within.IsNull() {
			axes = append(axes, i)
		}
	}
	return axes
}

// Band returns the band that a value falls into.
func (a *Axis) Band(v cells.Value) cells.Value {
	if a.Floats {
		// Beyond so many bands, rounding is wider than one. A Within of 0 leaves only those on either side of 0.
		const most = 1 << 40
		t := rel.Of(rel.Float)
		band := v.Float64(t) / max(2*a.Within.Float64(t), math.SmallestNonzeroFloat64)
		return cells.Int(int64(math.Floor(min(max(band, -most), most))))
	}
	shift := bits.Len64(a.Within.Low)
	if a.Within.High > 0 {
		return cells.Int(v.High >> bits.Len64(uint64(a.Within.High)))
	}
	return cells.Value{Low: v.Low>>shift | uint64(v.High)<<(64-shift), High: v.High >> shift}
}

// gap is the distance of two values. It has no sign, so that of any two fits.
type gap struct{ high, low uint64 }

func (g gap) compare(other gap) int {
	return cmp.Or(cmp.Compare(g.high, other.high), cmp.Compare(g.low, other.low))
}

// between returns the gap from a left value to a right one, and whether the two may pair.
func (a *Axis) between(left, right cells.Value) (_ gap, ok bool) {
	if a.Direction == rel.Before && left.Less(right) || a.Direction == rel.After && right.Less(left) {
		return gap{}, false
	}
	low, high := left, right
	if high.Less(low) {
		low, high = high, low
	}
	if a.Floats {
		t := rel.Of(rel.Float)
		from, to := low.Float64(t), high.Float64(t)
		// As floats, 1.1 and 1.05 are a little more than 0.05 apart.
		rounding := max(-from, to) * 0x1p-51
		return gap{low: math.Float64bits(to - from)}, a.Within.IsNull() || from == to || to-from <= a.Within.Float64(t)+rounding
	}
	lowBits, borrow := bits.Sub64(high.Low, low.Low, 0)
	g := gap{high: uint64(high.High-low.High) - borrow, low: lowBits}
	return g, a.Within.IsNull() || g.compare(gap{uint64(a.Within.High), a.Within.Low}) <= 0
}

func compareValues(a, b cells.Value) int {
	return cmp.Or(cmp.Compare(a.High, b.High), cmp.Compare(a.Low, b.Low))
}
