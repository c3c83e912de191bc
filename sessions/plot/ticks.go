package plot

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"decant/engine/rel"
)

// Ticks returns round values at equal steps, from low or below to high or above. They are at least two, and part at most some steps.
// Only a range across zero may need two steps where one is asked for.
func Ticks(low, high float64, steps int, t rel.Type) []float64 {
	const finest = 1e-13 // of the values, so that floats tell the ticks apart
	least := max((high-low)/float64(max(steps, 1)), max(-low, high)*finest, 1e-300)
	if low == high {
		least = max(math.Abs(low)/10, 1e-300)
	}
	if t.Kind.IsExact() || low == 0 && high == 0 {
		least = max(least, math.Pow10(-t.Scale))
	}
	for {
		factor, exponent := roundStep(least, t)
		// A tick is read from its digits, so that it is the same float as a cell with those digits.
		tick := func(n int64) float64 {
			value, _ := strconv.ParseFloat(strconv.FormatInt(n*factor, 10)+"e"+strconv.Itoa(exponent), 64) // It is a number.
			return value
		}
		n := int64(math.Floor(low/tick(1))) + 1
		for tick(n) > low {
			n--
		}
		ticks := []float64{tick(n), tick(n + 1)}
		for ticks[len(ticks)-1] < high {
			ticks = append(ticks, tick(n+int64(len(ticks))))
		}
		if len(ticks)-1 <= max(steps, 2) {
			return ticks
		}
		least = tick(1) * 1.01
	}
}

// clockSteps holds the round durations, in seconds.
var clockSteps = []int64{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 2 * 3600, 3 * 3600, 6 * 3600, 12 * 3600}

// roundStep returns the smallest round step of at least some size, as factor × 10^exponent.
func roundStep(least float64, t rel.Type) (factor int64, exponent int) {
	const slack = 1 - 1e-9 // A tenth of 3 may be a little more than 0.3.
	if t.Kind == rel.Duration && least > 0.5 {
		if at := slices.IndexFunc(clockSteps, func(step int64) bool { return float64(step) >= least*slack }); at >= 0 {
			return clockSteps[at], 0
		}
		factor, exponent = roundStep(least/3600, rel.Of(rel.Float))
		return factor * 3600, exponent
	}
	exponent = int(math.Floor(math.Log10(least)))
	for _, factor := range []int64{1, 2, 5} {
		if float64(factor)*math.Pow10(exponent) >= least*slack {
			return factor, exponent
		}
	}
	return 1, exponent + 1
}

// TickLabels writes ticks briefly, as in 1.5M, and yet so that each is exact.
func TickLabels(ticks []float64, t rel.Type) []string {
	largest, step := max(-ticks[0], ticks[len(ticks)-1]), rounded(ticks[1]-ticks[0], 1)
	suffixes, thousands := []string{"", "k", "M", "B", "T"}, 0
	for t.Unit != "%" && largest >= 1e4 && thousands+1 < len(suffixes) {
		if next := math.Pow10(3 * (thousands + 1)); largest < next || step < next/100 {
			break
		}
		thousands++
	}
	unit := math.Pow10(3 * thousands)
	scale := max(-int(math.Floor(math.Log10(step/unit)+1e-9)), 0)
	labels := make([]string, len(ticks))
	for i, tick := range ticks {
		switch {
		case t.Kind == rel.Duration:
			labels[i] = Spell(tick, t)
		case largest >= 1e15 || largest < 1e-6:
			labels[i] = strconv.FormatFloat(tick, 'g', -1, 64)
		case t.Unit == "%":
			labels[i] = spellDigits(strconv.FormatFloat(tick, 'f', scale, 64), t, scale)
		case tick == 0:
			labels[i] = "0"
		case largest < 1e4: // Years have no comma.
			labels[i] = strconv.FormatFloat(tick, 'f', scale, 64)
		default:
			labels[i] = spellDigits(strconv.FormatFloat(tick/unit, 'f', scale, 64), rel.Type{}, scale) + suffixes[thousands]
		}
	}
	return labels
}

// withUnit puts the currency of some numbers behind their name, since an axis leaves it out.
func withUnit(name string, t rel.Type) string {
	if t.Unit == "" || t.Unit == "%" || strings.Contains(name, t.Unit) {
		return name
	}
	return name + " (" + t.Unit + ")"
}
