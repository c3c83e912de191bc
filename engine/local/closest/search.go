package closest

import (
	"cmp"
	"slices"

	"decant/engine/rel"
)

// match is the closest point of the other side.
type match struct {
	point int32 // none if there is no match
	score int32
	// next is where the point's unpaired rows started. While they still do, no other point can be closer.
	next int32
	tied bool // another point is as close
}

const none = -1

// searcher is one core's memory for finding the closest point.
type searcher struct {
	rule     *Rule
	key      Key
	among    *Points
	fromLeft bool
	bands    int

	best           match
	score          int32 // of the text that is being tried
	gaps, bestGaps []gap
	texts          textSearch
}

// closest returns the point that is closest to a key of the other side, among those that have a row left.
func (s *searcher) closest(rule *Rule, key Key, among *Points, fromLeft bool) match {
	s.rule, s.key, s.among, s.fromLeft = rule, key, among, fromLeft
	s.bands = len(key.Values) - len(rule.Axes)
	s.best, s.score, s.gaps = match{point: none}, rel.FullScore, s.gaps[:0]
	if rule.Similarity == 0 {
		s.walk(span{0, int32(among.Len())})
		return s.best
	}
	s.walk(among.withText(key.Text))
	if s.best.point == none && rule.Similarity < rel.FullScore {
		s.texts.search(among.indexed(), key.Text, rule.Similarity, s.tryText)
	}
	return s.best
}

// tryText walks the points of a text, and returns the lowest score that is still of interest.
func (s *searcher) tryText(points span, score int) int {
	s.score = int32(score)
	s.walk(points)
	return max(s.rule.Similarity, int(s.best.score))
}

// walk tries some points, which are alike on the axes that s.gaps holds. On the next axis it goes outwards
// from the key's value, always to the nearer side, until the gap is too wide or wider than the best one.
func (s *searcher) walk(points span) {
	p, axis := s.among, len(s.gaps)
	if points.from == points.to {
		return
	}
	if axis == len(s.key.Values) {
		s.offer(points.from)
		return
	}
	above := points.first(func(point int32) bool { return !p.value(point, axis).Less(s.key.Values[axis]) })
	below := above - 1
	for {
		above, below = skip(p.up, above), skip(p.down, below)
		gapAbove, hasAbove := s.gapTo(above, points)
		gapBelow, hasBelow := s.gapTo(below, points)
		if !hasAbove && !hasBelow {
			return
		}
		point, nearer := above, gapAbove
		if !hasAbove || hasBelow && gapBelow.compare(gapAbove) < 0 {
			point, nearer = below, gapBelow
		}
		run := span{point, point + 1}
		if axis < len(s.key.Values)-1 {
			run = p.withValue(points, axis, p.value(point, axis))
		}
		if axis < s.bands { // a band says nothing of which pair is closer
			nearer = gap{}
		}
		s.gaps = append(s.gaps, nearer)
		worthIt := s.compareWithBest() <= 0
		if worthIt {
			s.walk(run)
		}
		s.gaps = s.gaps[:axis]
		if !worthIt {
			return
		}
		above, below = max(above, run.to), min(below, run.from-1)
	}
}

// gapTo returns a point's gap on the next axis, and whether it is among some points and may pair.
func (s *searcher) gapTo(point int32, among span) (_ gap, ok bool) {
	if point < among.from || point >= among.to {
		return gap{}, false
	}
	axis := len(s.gaps)
	left, right := s.key.Values[axis], s.among.value(point, axis)
	if !s.fromLeft {
		left, right = right, left
	}
	if axis < s.bands {
		return nextBand.between(left, right)
	}
	return s.rule.Axes[axis-s.bands].between(left, right)
}

// compareWithBest is negative if the score and the gaps so far are better than those of the best match.
func (s *searcher) compareWithBest() int {
	if s.best.point == none {
		return -1
	}
	return cmp.Or(cmp.Compare(s.best.score, s.score), slices.CompareFunc(s.gaps, s.bestGaps[:len(s.gaps)], gap.compare))
}

// offer makes a point the best match, if it is.
func (s *searcher) offer(point int32) {
	p := s.among
	if len(p.rowsOf(point)) == 0 {
		return
	}
	order := s.compareWithBest()
	tied := order == 0
	if tied {
		s.best.tied = true
		order = slices.CompareFunc(p.Key(int(point)).Values[s.bands:], p.Key(int(s.best.point)).Values[s.bands:], compareValues)
	}
	if order == 0 {
		order = cmp.Compare(s.rule.rowOf(p, point), s.rule.rowOf(p, s.best.point))
		if s.rule.takesLast() {
			order = -order
		}
	}
	if order < 0 {
		s.best = match{point: point, score: s.score, next: p.unpaired[point].from, tied: tied}
		s.bestGaps = append(s.bestGaps[:0], s.gaps...)
	}
}
