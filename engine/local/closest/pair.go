package closest

import (
	"context"
	"slices"

	"decant/engine"
	"decant/engine/rel"
)

// Rule says which rows may pair.
type Rule struct {
	// Similarity is the lowest score of two texts, out of rel.FullScore, or 0 if keys have no text.
	Similarity int
	Axes       []Axis
	// Once gives each right row to at most one left row.
	Once bool
}

// takesLast reports whether the last of equally close rows wins. It does for an as-of join, where a later entry replaces an earlier one.
func (r *Rule) takesLast() bool {
	return !r.Once && slices.ContainsFunc(r.Axes, func(axis Axis) bool { return axis.Direction == rel.Before })
}

// rowOf returns the row that a point would give.
func (r *Rule) rowOf(p *Points, point int32) int64 {
	rows := p.rowsOf(point)
	if r.takesLast() {
		return rows[len(rows)-1]
	}
	return rows[0]
}

// Pair is a left row and its partner.
type Pair struct {
	Left, Right int64
	Score       int
	// Tied says that another right row was as close. It is never set under Once.
	Tied bool
}

// Pairer pairs one group after another, and keeps its memory between them.
type Pairer struct {
	Rule
	searchers engine.FreeList[searcher]
	known     [2][]match // for each point of the left and of the right side, its closest
	chain     []int32
}

const leftSide, rightSide = 0, 1

// unknown stands for the point of a match that has not been searched for.
const unknown = -2

// Pair passes on each left row that has a partner, in no useful order. Without Once, the left rows may come in any number of parts.
func (p *Pairer) Pair(ctx context.Context, left, right *Points, emit func(Pair) error) error {
	sides := [2]*Points{left, right}
	p.known[leftSide] = engine.Resize(p.known[leftSide], left.Len())
	p.searchAll(ctx, sides, leftSide, func(int) bool { return true })
	if err := ctx.Err(); err != nil {
		return err
	}
	if p.Once {
		return p.pairOnce(ctx, sides, emit)
	}
	for point, best := range p.known[leftSide] {
		if best.point == none {
			continue
		}
		pair := Pair{Right: p.rowOf(right, best.point), Score: int(best.score), Tied: best.tied || len(right.rowsOf(best.point)) > 1}
		for _, pair.Left = range left.rowsOf(int32(point)) {
			if err := emit(pair); err != nil {
				return err
			}
		}
	}
	return nil
}

// searchAll finds the closest point for the wanted ones of a side, on all cores. No row may have been taken yet.
func (p *Pairer) searchAll(ctx context.Context, sides [2]*Points, side int, wanted func(point int) bool) {
	const share = 128
	from := sides[side]
	search := func(part int) {
		s := p.searchers.Get()
		defer p.searchers.Put(s)
		for point := part * share; point < min((part+1)*share, from.Len()) && ctx.Err() == nil; point++ {
			if wanted(point) {
				p.known[side][point] = s.closest(&p.Rule, from.Key(point), sides[1-side], side == leftSide)
			}
		}
	}
	if from.Len() <= share { // most groups are tiny, and not worth a goroutine
		search(0)
		return
	}
	engine.Parallel((from.Len()+share-1)/share, search)
}

// pairOnce gives what taking the closest of all pairs, again and again, would give. It follows a chain from a point to
// its closest, and on to that one's, until two are each other's closest. No closer pair can need those, so they pair.
// The rest of the chain still holds, which is why there are only a few searches for each row.
func (p *Pairer) pairOnce(ctx context.Context, sides [2]*Points, emit func(Pair) error) error {
	p.searchChosen(ctx, sides)
	s := p.searchers.Get()
	defer p.searchers.Put(s)
	closestTo := func(side int, point int32) match {
		best, among := &p.known[side][point], sides[1-side]
		if best.point == unknown || best.point != none && among.unpaired[best.point].from != best.next {
			*best = s.closest(&p.Rule, sides[side].Key(int(point)), among, side == leftSide)
		}
		return *best
	}
	left, right := sides[leftSide], sides[rightSide]
	for start := range int32(left.Len()) {
		for len(left.rowsOf(start)) > 0 && closestTo(leftSide, start).point != none {
			for p.chain = append(p.chain[:0], start); len(p.chain) > 0; {
				if err := ctx.Err(); err != nil {
					return err
				}
				last := len(p.chain) - 1
				side := last % 2
				best := closestTo(side, p.chain[last])
				switch {
				case best.point == none: // only the start can have none
					p.chain = p.chain[:0]
				case last == 0 || best.point != p.chain[last-1]:
					p.chain = append(p.chain, best.point)
				default:
					pair := Pair{Left: left.take(p.chain[last-side]), Right: right.take(p.chain[last-1+side]), Score: int(best.score)}
					p.chain = p.chain[:last-1]
					if err := emit(pair); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

// searchChosen finds the closest left point of each right one that is the closest of some, while all cores can still do so.
func (p *Pairer) searchChosen(ctx context.Context, sides [2]*Points) {
	known := engine.Resize(p.known[rightSide], sides[rightSide].Len())
	for point := range known {
		known[point] = match{point: unknown}
	}
	for _, best := range p.known[leftSide] {
		if best.point != none {
			known[best.point].point = none
		}
	}
	p.known[rightSide] = known
	p.searchAll(ctx, sides, rightSide, func(point int) bool { return known[point].point != unknown })
}
