package examples

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// path is the start of a formula: its last part, which is a piece or a constant, and the path before that.
type path struct {
	before   *path
	piece    *piece
	constant string
	cost     float64
	basis    *basis // that of the last piece which has one
}

// unpaid returns the cost of as much of a basis as no piece of a path has used.
func (b *basis) unpaid(by *path) float64 {
	if b == nil {
		return 0
	}
	for p := by; p != nil; p = p.before {
		for used := p.basis; used != nil; used = used.parent {
			if used == b {
				return 0
			}
		}
	}
	return b.cost + b.parent.unpaid(by)
}

// place is how far into each example some paths have come.
type place struct {
	offsets []int
	paths   []*path
}

// prune keeps the cheapest paths, and the cheapest of each basis, which may yet repay its cost.
func (p *place) prune() {
	const most, mostPlain, mostOfBasis = 32, 6, 3
	cheapestFirst(p.paths, func(p *path) float64 { return p.cost })
	counts := map[*basis]int{}
	p.paths = firstOf(slices.DeleteFunc(p.paths, func(p *path) bool {
		counts[p.basis]++
		return counts[p.basis] > mostPlain || p.basis != nil && counts[p.basis] > mostOfBasis
	}), most)
}

// joiner finds the cheapest paths through all examples at once.
type joiner struct {
	examples []Example
	// startingAt holds the pieces by their offsets in the first example, and absent those that are empty there.
	startingAt map[int][]*piece
	absent     []*piece
	places     map[string]*place
	// waiting holds the places by the sum of their offsets, which each part raises.
	waiting [][]*place
}

// joins returns formulas that join pieces and constants, cheapest first.
func (l *Learner) joins(ctx context.Context, examples []Example) (found []Formula) {
	const mostPlaces, mostPerSum = 600, 8
	j := newJoiner(examples, l.piecesFor(ctx, examples))
	last, visited := len(j.waiting)-1, 0
	for sum := 0; sum < last && visited < mostPlaces && ctx.Err() == nil; sum++ {
		for _, at := range j.waiting[sum] {
			at.prune()
		}
		cheapestFirst(j.waiting[sum], func(p *place) float64 { return p.paths[0].cost })
		for _, at := range firstOf(j.waiting[sum], mostPerSum) {
			j.addPieces(at)
			j.addConstants(at)
			visited++
		}
	}
	for _, end := range j.waiting[last] {
		for _, p := range end.paths {
			p.cost += p.finalCost()
		}
		end.prune()
		for _, p := range end.paths {
			found = append(found, p.formula())
		}
	}
	return found
}

func newJoiner(examples []Example, pieces []*piece) *joiner {
	const mostAtOffset, mostOffsets = 120, 16
	j := &joiner{examples: examples, startingAt: map[int][]*piece{}, places: map[string]*place{}}
	total := 0
	for _, example := range examples {
		total += len(example.Want)
	}
	j.waiting = make([][]*place, total+1)
	j.placeAt(make([]int, len(examples))).paths = []*path{{}}
	cheapestFirst(pieces, func(p *piece) float64 { return p.price + p.basis.unpaid(nil) })
	for _, p := range pieces {
		text := p.values[0].Text
		if text == "" {
			j.absent = firstOf(append(j.absent, p), mostAtOffset)
			continue
		}
		for from, count := 0, 0; count < mostOffsets; count++ {
			at := strings.Index(examples[0].Want[from:], text)
			if at < 0 {
				break
			}
			j.startingAt[from+at] = firstOf(append(j.startingAt[from+at], p), mostAtOffset)
			from += at + 1
		}
	}
	return j
}

func (j *joiner) placeAt(offsets []int) *place {
	key := fmt.Sprint(offsets)
	if j.places[key] == nil {
		sum := 0
		for _, offset := range offsets {
			sum += offset
		}
		j.places[key] = &place{offsets: offsets}
		j.waiting[sum] = append(j.waiting[sum], j.places[key])
	}
	return j.places[key]
}

// after returns the place that is reached by adding a text to each example, and what it costs to end a part there.
func (j *joiner) after(from *place, text func(example int) string) (to *place, cost float64) {
	const crowded = 200
	for i, example := range j.examples {
		if !strings.HasPrefix(example.Want[from.offsets[i]:], text(i)) {
			return nil, 0
		}
	}
	offsets := slices.Clone(from.offsets)
	for i, example := range j.examples {
		offsets[i] += len(text(i))
		if withinWord(example.Want, offsets[i]) {
			cost += midWordCost / float64(len(offsets))
		}
	}
	to = j.placeAt(offsets)
	if len(to.paths) > crowded {
		to.prune()
	}
	return to, cost
}

func (j *joiner) addPieces(from *place) {
	for _, p := range slices.Concat(j.startingAt[from.offsets[0]], j.absent) {
		to, cost := j.after(from, func(example int) string { return p.values[example].Text })
		if to == nil {
			continue
		}
		best, added := 0.0, false
		for _, before := range from.paths {
			next := path{before: before, piece: p, basis: p.basis, cost: before.cost + p.price + p.basis.unpaid(before) + p.styleCost(before) + cost}
			if p.basis == nil {
				next.basis = before.basis
			} else if added && next.cost > best+rivalMargin { // The paths end in one basis, so a dear one cannot catch up.
				continue
			}
			if !added || next.cost < best {
				best, added = next.cost, true
			}
			to.paths = append(to.paths, new(next))
		}
	}
}

// addConstants adds each constant that ends where a piece may start, or the example ends.
func (j *joiner) addConstants(from *place) {
	const mostEnds = 40
	rest := j.examples[0].Want[from.offsets[0]:]
	if !slices.ContainsFunc(from.paths, func(p *path) bool { return p.constant == "" }) {
		return
	}
	for size, ends := 1, 0; size <= len(rest); size++ {
		mayEnd := utf8.RuneStart(rest[size%len(rest)]) && ends < mostEnds && len(j.startingAt[from.offsets[0]+size])+len(j.absent) > 0
		if size < len(rest) && !mayEnd {
			continue
		}
		constant := rest[:size]
		to, cost := j.after(from, func(int) string { return constant })
		if to == nil {
			return
		}
		ends++
		cost += constantCost(constant)
		for _, before := range from.paths {
			if before.constant == "" {
				to.paths = append(to.paths, &path{before: before, constant: constant, basis: before.basis, cost: before.cost + cost})
			}
		}
	}
}
