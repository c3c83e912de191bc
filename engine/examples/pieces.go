package examples

import (
	"context"
	"slices"
	"strings"
)

// piece is an expression that gives a part of each example.
type piece struct {
	*expr
	price float64
	basis *basis
	// directive is set if the piece is strftime of its basis, so that it can share the call with its neighbours.
	directive string
	// field tells which part of a time it writes, if any.
	field timeField
	// computed marks a number or a mask, whose shape says nothing.
	computed bool
}

// basis is a value that pieces are made from, such as a date. A formula pays for it once.
type basis struct {
	text   string
	cost   float64
	parent *basis
}

// collector gathers the pieces for some examples.
type collector struct {
	examples []Example
	folded   []string // the wanted texts in small letters
	numbers  writtenNumbers
	// offered holds the pieces that are yet to be tried on other rows, in groups that give the same for the examples.
	offered [][]*piece
	groups  map[string]int
	pieces  []*piece
}

// effort bounds a search. The dearer kinds of piece are sought only in the columns that share most with the examples.
type effort struct {
	// These count columns: those that are searched in every way, those that are also split, and those that are read at all.
	promising, plausible, considered int
	// patterns is how many regular expressions are tried on the most promising column, if its cells are short.
	patterns int
	// characters is how much of a row is compared with its example to rank the columns.
	characters int
}

var (
	fullEffort = effort{promising: 4, plausible: 12, considered: 200, patterns: 600, characters: 150_000}
	// A formula with branches takes several searches.
	branchEffort = effort{promising: 2, plausible: 4, considered: 6, patterns: 200, characters: 15_000}
)

// piecesFor returns the pieces that the columns offer.
func (l *Learner) piecesFor(ctx context.Context, examples []Example) []*piece {
	c := &collector{examples: examples, numbers: findNumbers(examples), groups: map[string]int{}}
	for _, example := range examples {
		c.folded = append(c.folded, strings.ToLower(example.Want))
	}
	type source struct {
		*expr
		spans []span
	}
	var sources []source
	for i, column := range l.columns {
		e := columnExpr(column, examples)
		e.total = float64(i) / 1e3 // A tie goes to the earlier column.
		sources = append(sources, source{e, c.spansOf(e, max(l.effort.characters/len(l.columns), longCell))})
	}
	const shortCell = 40
	cheapestFirst(sources, func(s source) float64 { return -coverage(s.spans) })
	for rank, s := range firstOf(sources, l.effort.considered) {
		if ctx.Err() != nil {
			return nil
		}
		text, _ := s.longest()
		if text == "" {
			continue
		}
		c.offerText(s.expr)
		if rank < l.effort.plausible || len(text) <= shortCell {
			c.offerNumbers(s.expr)
			c.offerTimes(s.expr)
		}
		if rank < l.effort.plausible {
			c.offerParts(s.expr, rank < l.effort.promising)
		}
		if rank < l.effort.promising {
			c.offerPatterns(s.expr, s.spans, l.effort.patterns>>rank)
		}
	}
	for _, group := range c.offered {
		if ctx.Err() == nil {
			c.keepBest(group)
		}
	}
	return c.pieces
}

// fits reports whether each value stands in its example, and some value is not empty.
func (c *collector) fits(values []cell) (some bool) {
	for i, value := range values {
		if !strings.Contains(c.examples[i].Want, value.Text) {
			return false
		}
		some = some || value.Text != ""
	}
	return some
}

// offer takes a piece if it fits the examples.
func (c *collector) offer(p piece) bool {
	if !c.fits(p.values) {
		return false
	}
	p.price = pieceCost + p.total
	key := keyOf(p.values)
	if p.computed {
		key += "#"
	}
	group, known := c.groups[key]
	if !known {
		group, c.groups[key] = len(c.offered), len(c.offered)
		c.offered = append(c.offered, nil)
	}
	c.offered[group] = append(c.offered[group], &p)
	return true
}

// offerCased offers an expression as it is, or else in another letter case.
func (c *collector) offerCased(e *expr) {
	if c.offer(piece{expr: e}) {
		return
	}
	for i, value := range e.values {
		if len(value.Text) > 2*len(c.folded[i]) || !strings.Contains(c.folded[i], strings.ToLower(value.Text)) {
			return
		}
	}
	for _, letterCase := range letterCases {
		c.offer(piece{expr: e.then(letterCase)})
	}
}

func keyOf(values []cell) string {
	var key strings.Builder
	for _, value := range values {
		key.WriteString(value.Text)
		key.WriteByte(0)
	}
	return key.String()
}

// keepBest tries pieces that agree on the examples on the other rows, and keeps the best few that differ there.
func (c *collector) keepBest(group []*piece) {
	const mostTried, mostKept, mostComputed = 40, 3, 12
	fullPrice := func(p *piece) float64 { return p.price + p.basis.unpaid(nil) }
	cheapestFirst(group, fullPrice)
	margin, most := rivalMargin, mostKept
	if group[0].computed { // Its basis may be paid for by another piece.
		margin, most = margin+stepCost, mostComputed
	}
	var tried []*piece
	best := 0.0
	for _, p := range firstOf(group, mostTried) {
		if len(tried) > 0 && fullPrice(p) > best+margin {
			break
		}
		p.price += p.misfit()
		if len(tried) == 0 || fullPrice(p) < best {
			best = fullPrice(p)
		}
		tried = append(tried, p)
	}
	cheapestFirst(tried, fullPrice)
	var kept []*piece
	for _, p := range tried {
		same := func(other *piece) bool {
			return other.column == p.column && other.basis == p.basis && slices.Equal(other.onSample(), p.onSample())
		}
		if len(kept) < most && fullPrice(p) <= best+margin && !slices.ContainsFunc(kept, same) {
			kept = append(kept, p)
		}
	}
	c.pieces = append(c.pieces, kept...)
}

// misfit is what a piece pays for how it does on the other rows.
func (p *piece) misfit() (cost float64) {
	var shapes []string
	for _, value := range p.values {
		shapes = append(shapes, shapeOf(value.Text))
	}
	longest, _ := p.longest()
	others := p.onSample()
	varies := len(others) < 3
	for _, other := range others {
		varies = varies || other.Text != p.values[0].Text
		switch {
		case other.Text == "":
			cost += emptyCost
		case !p.computed && !slices.Contains(shapes, shapeOf(other.Text)):
			cost += unlikeCost
			if trim.on(other) != other {
				cost += unlikeCost
			}
		case !p.computed && len(other.Text) > 2*len(longest)+1 && classOf(rune(other.Text[0])) == digit:
			cost += unlikeCost
		}
	}
	cost /= float64(max(len(others), 1))
	if !varies {
		cost += unvaryingCost
	}
	return cost
}
