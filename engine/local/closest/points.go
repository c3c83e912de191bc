// Package closest pairs the rows of two sides by keys that need not be equal: a similar text, and the nearest values.
// It knows rows only by their numbers, and holds one group at a time: the rows whose other keys are equal.
//
// Pairs have one order, so no result depends on how they are found. The higher score comes first, then the smaller gap
// on each axis in turn, then the lower right values, the lower left values, the earlier left row and the earlier right row.
package closest

import (
	"slices"
	"sort"
	"sync"
	"unicode/utf8"

	"decant/engine/cells"
)

// Key is what a row is paired by. Text is empty unless the rule has a similarity.
type Key struct {
	Text   string
	Values []cells.Value // one for each of the rule's bands, and then for each axis
}

// Points is the rows of one side. A point is those that have one Key. The zero Points is empty.
type Points struct {
	axes      int
	texts     []string // for each point, if keys have any
	values    []cells.Value
	rows      []int64
	unpaired  []span // for each point, its part of rows
	textBytes int    // of the texts, and of their pieces in the index

	// up and down lead past the points that have no row left. An entry is the number of points to skip.
	up, down []int32

	indexing sync.Mutex
	index    *textIndex
}

// span is a range of points, or of rows.
type span struct{ from, to int32 }

// Len returns the number of points.
func (p *Points) Len() int { return len(p.unpaired) }

// Rows returns the number of rows that are held.
func (p *Points) Rows() int { return len(p.rows) }

// Bytes returns about how much memory the points take, once they are indexed and searched.
func (p *Points) Bytes() int64 {
	const perRow, perPoint, perAxis, perText = 10, 36, 20, 72
	return int64(perRow*len(p.rows) + (perPoint+perAxis*p.axes)*p.Len() + perText*len(p.texts) + p.textBytes)
}

// Add adds a row. Rows have to come in the order of their keys, and those of one key in their own.
func (p *Points) Add(key Key, row int64) {
	if !p.endsIn(key) {
		p.axes, p.values = len(key.Values), append(p.values, key.Values...)
		if key.Text != "" {
			const copies, perCharacter = 2, 4*longestPiece + 1
			p.texts = append(p.texts, key.Text)
			p.textBytes += copies*len(key.Text) + perCharacter*utf8.RuneCountInString(key.Text)
		}
		p.unpaired = append(p.unpaired, span{int32(len(p.rows)), int32(len(p.rows))})
		p.up, p.down = append(p.up, 0), append(p.down, 0)
	}
	p.rows = append(p.rows, row)
	p.unpaired[p.Len()-1].to++
}

// AddEnds is Add, but of each point it keeps only the first and the last row, which is all that is needed of the right side without Once.
func (p *Points) AddEnds(key Key, row int64) {
	if p.endsIn(key) && len(p.rowsOf(int32(p.Len()-1))) > 1 {
		p.rows[len(p.rows)-1] = row
		return
	}
	p.Add(key, row)
}

func (p *Points) endsIn(key Key) bool {
	if p.Len() == 0 {
		return false
	}
	last := p.Key(p.Len() - 1)
	return last.Text == key.Text && slices.Equal(last.Values, key.Values)
}

// Key returns a point's key.
func (p *Points) Key(point int) Key {
	key := Key{Values: p.values[point*p.axes:][:p.axes]}
	if len(p.texts) > 0 {
		key.Text = p.texts[point]
	}
	return key
}

// Reset empties the points, and keeps their memory.
func (p *Points) Reset() {
	p.texts, p.values, p.rows, p.unpaired = p.texts[:0], p.values[:0], p.rows[:0], p.unpaired[:0]
	p.up, p.down, p.textBytes, p.index = p.up[:0], p.down[:0], 0, nil
}

// Tail returns a copy of the last points.
func (p *Points) Tail(count int) *Points {
	tail := &Points{}
	for point := p.Len() - count; point < p.Len(); point++ {
		for _, row := range p.rowsOf(int32(point)) {
			tail.Add(p.Key(point), row)
		}
	}
	return tail
}

// rowsOf returns a point's rows that have no partner yet.
func (p *Points) rowsOf(point int32) []int64 {
	return p.rows[p.unpaired[point].from:p.unpaired[point].to]
}

// take returns a point's first unpaired row, which from now on is paired.
func (p *Points) take(point int32) int64 {
	rows := p.rowsOf(point)
	p.unpaired[point].from++
	if len(rows) == 1 {
		p.up[point], p.down[point] = 1, -1
	}
	return rows[0]
}

// skip returns the first point that has a row left, going up or down from one. It is past the end if there is none.
func skip(way []int32, point int32) int32 {
	end := point
	for end >= 0 && int(end) < len(way) && way[end] != 0 {
		end += way[end]
	}
	for point != end { // the next search takes one step
		point, way[point] = point+way[point], end-point
	}
	return end
}

func (p *Points) value(point int32, axis int) cells.Value { return p.values[int(point)*p.axes+axis] }

// first returns the first of some points for which a test holds, which then holds for all after it.
func (s span) first(holds func(point int32) bool) int32 {
	return s.from + int32(sort.Search(int(s.to-s.from), func(i int) bool { return holds(s.from + int32(i)) }))
}

// withValue returns those of some points that have a value, or else the empty span where they would be.
// The points have to be alike on the axes before.
func (p *Points) withValue(among span, axis int, value cells.Value) span {
	among.from = among.first(func(point int32) bool { return !p.value(point, axis).Less(value) })
	return span{among.from, among.first(func(point int32) bool { return value.Less(p.value(point, axis)) })}
}

// withText returns the points that have a text.
func (p *Points) withText(text string) span {
	among := span{0, int32(p.Len())}
	among.from = among.first(func(point int32) bool { return p.texts[point] >= text })
	return span{among.from, among.first(func(point int32) bool { return p.texts[point] > text })}
}

// indexed returns the index of the texts, which is made when the first search needs it.
func (p *Points) indexed() *textIndex {
	p.indexing.Lock()
	defer p.indexing.Unlock()
	if p.index == nil {
		p.index = newTextIndex(p.texts)
	}
	return p.index
}
