package local

import (
	"bytes"
	"cmp"

	"github.com/dustin/go-humanize"

	"decant/engine/diag"
	"decant/engine/local/closest"
	"decant/engine/rel"
	"decant/engine/store"
)

// pairing finds each left row's partner. It merges the two sides' sorted keys, and takes one group at a time:
// the rows whose equal keys are the same.
type pairing struct {
	run
	closest.Pairer
	left, right             *sideKeys
	leftPoints, rightPoints *closest.Points
	// room is the most bytes that a group's points may take.
	room     int64
	partners *partners
	counts   *rel.JoinCounts
}

// leastRoom is what a group may take however small the memory.
const leastRoom = 16 << 20

// pointsAtOnce is how many points are held of a side that need not be held whole.
const pointsAtOnce = 8 << 10

// pair returns the partners of a join's stored rows, and counts the doubtful ones.
func (r run) pair(node *rel.Join, left, right *store.Table, counts *rel.JoinCounts) (_ *partners, err error) {
	p := &pairing{run: r, leftPoints: &closest.Points{}, rightPoints: &closest.Points{}, counts: counts}
	p.Rule, p.room = ruleOf(node), max(leastRoom, r.engine.memory/2)
	if p.holdsGroups() { // the sorters leave room for them
		reserved := r.engine.budget.Open()
		reserved.Use(int(r.engine.memory / 2))
		defer reserved.Release()
	}
	p.left, p.right = r.newSideKeys(node, &p.Rule, 0), r.newSideKeys(node, &p.Rule, 1)
	defer p.left.Close()
	defer p.right.Close()
	if err := p.left.sort(left); err != nil {
		return nil, err
	}
	if err := p.right.sort(right); err != nil {
		return nil, err
	}
	p.partners = &partners{sortedKeys: r.newSortedKeys()}
	if err := p.merge(); err != nil {
		p.partners.Close()
		return nil, err
	}
	return p.partners, nil
}

// holdsGroups reports whether all of a group's right rows have to be in memory at once.
func (p *pairing) holdsGroups() bool {
	return p.Similarity > 0 || len(p.Axes) > 1 || len(p.Axes) == 1 && p.Once
}

func (p *pairing) merge() error {
	pairGroup := p.pairEach
	if p.Once {
		pairGroup = p.pairOnce
	}
	if p.Once && !p.holdsGroups() {
		pairGroup = p.pairInOrder
	}
	var group []byte
	for p.left.key != nil && p.right.key != nil {
		var err error
		switch bytes.Compare(p.left.group, p.right.group) {
		case -1:
			err = p.left.next()
		case 1:
			err = p.right.next()
		default:
			group = append(group[:0], p.left.group...)
			err = pairGroup(group)
		}
		if err := cmp.Or(err, p.ctx.Err()); err != nil {
			return err
		}
	}
	if err := p.partners.flush(); err != nil {
		return err
	}
	return p.partners.start()
}

// pairInOrder pairs the next row of each side, for keys that are all equal.
func (p *pairing) pairInOrder([]byte) error {
	return cmp.Or(p.add(closest.Pair{Left: p.left.row, Right: p.right.row, Score: rel.FullScore}), p.left.next(), p.right.next())
}

// pairOnce holds both sides of a group, since any row may be the closest for any other.
func (p *pairing) pairOnce(group []byte) error {
	p.leftPoints.Reset()
	p.rightPoints.Reset()
	if err := p.load(p.left, p.leftPoints.Add, func() bool { return p.left.isIn(group) }); err != nil {
		return err
	}
	if err := p.load(p.right, p.rightPoints.Add, func() bool { return p.right.isIn(group) }); err != nil {
		return err
	}
	return p.Pair(p.ctx, p.leftPoints, p.rightPoints, p.add)
}

// pairEach passes a group's left rows by its right ones. With one axis, those are a window that moves along it.
func (p *pairing) pairEach(group []byte) error {
	p.rightPoints.Reset()
	for p.left.isIn(group) {
		err := p.load(p.right, p.rightPoints.AddEnds, func() bool {
			return p.right.isIn(group) && (p.holdsGroups() || p.rightPoints.Len() < pointsAtOnce)
		})
		if err != nil {
			return err
		}
		// The window's last point may have more rows, so a left value is sure of its partner only up to the one before.
		isLastWindow := !p.right.isIn(group)
		isCovered := func() bool {
			return p.left.isIn(group) && (isLastWindow || !p.rightPoints.Key(p.rightPoints.Len() - 2).Values[0].Less(p.left.point.Values[0]))
		}
		for isCovered() {
			p.leftPoints.Reset()
			if err := p.load(p.left, p.leftPoints.Add, func() bool { return isCovered() && p.leftPoints.Rows() < pointsAtOnce }); err != nil {
				return err
			}
			if err := p.Pair(p.ctx, p.leftPoints, p.rightPoints, p.add); err != nil {
				return err
			}
		}
		if !isLastWindow {
			p.rightPoints = p.rightPoints.Tail(2)
		}
	}
	return nil
}

// load adds a side's next rows to its points, while a condition holds.
func (p *pairing) load(side *sideKeys, add func(closest.Key, int64), while func() bool) error {
	for while() {
		add(side.point, side.row)
		held, points := p.rightPoints.Bytes(), p.rightPoints.Len()
		if p.Once {
			held, points = held+p.leftPoints.Bytes(), points+p.leftPoints.Len()
		}
		if held > p.room || p.Similarity > 0 && points >= closest.MostPoints {
			const reason = "the keys among which the join has to find the closest need more than %s, which is its share of the memory"
			err := diag.Errorf(reason, humanize.IBytes(uint64(p.room))).Hintf("raise --memory, or add a key that has to be equal")
			return diag.InStep(err, p.Log.Step())
		}
		if err := side.next(); err != nil {
			return err
		}
	}
	return nil
}

func (p *pairing) add(pair closest.Pair) error {
	if pair.Tied {
		p.counts.Tied++
	}
	if pair.Score < rel.FullScore {
		p.counts.Inexact++
		p.counts.LowestScore = min(cmp.Or(p.counts.LowestScore, rel.FullScore), pair.Score)
	}
	return p.partners.add(pair.Left, pair.Right, pair.Score)
}
