package local

import (
	"bytes"
	"math"
	"slices"

	"decant/engine"
	"decant/engine/local/records"
)

// top asks for the first rows in some order, of each group. With ties, so are those that are level with the last.
type top struct {
	by, order []operand
	rows      int64
	ties      bool
}

// candidates passes on the rows that may be among the top, which is far fewer to sort. When memory runs out it passes on all.
func (r run) candidates(in relation, wanted top) relation {
	const mostRows = 100_000 // beyond that, keeping the leaders costs as much as sorting
	if wanted.rows > mostRows {
		return in
	}
	l := &leaders{top: wanted, groups: records.NewTable(records.Layout{}, r.engine.budget)}
	in.Stream = engine.Stages[topScratch]{
		Prepare: func(b *engine.Batch, s *topScratch) error {
			if _, err := r.hashKeys(wanted.by, b, &s.group); err != nil {
				return err
			}
			_, err := r.readKeys(wanted.order, b, &s.order)
			return err
		},
		Step:   l.admit,
		Finish: func(b *engine.Batch, s *topScratch, emit engine.Emit) error { return s.emitRows(b, emit) },
	}.Over(in.Stream, in.uses).AfterClose(l.groups.Release)
	return in
}

type topScratch struct {
	gathered
	group, order reading
	ids          []int32
}

// leaders holds the best keys of each group so far.
type leaders struct {
	top
	groups *records.Table
	// Once a group has enough keys they are a heap, the worst first, and its bound is that one's prefix.
	keys   records.Array[[][]byte]
	bounds records.Array[uint64]
}

func worse(a, b []byte) bool { return bytes.Compare(a, b) > 0 }

// admit lists the rows of a batch that are still among the leaders at its end.
func (l *leaders) admit(b *engine.Batch, s *topScratch) error {
	s.rows = s.rows[:0]
	if l.groups.Full() {
		for row := range int32(b.Rows) {
			s.rows = append(s.rows, row)
		}
		return nil
	}
	s.ids = l.groups.Assign(b, &s.group.Keys, s.ids)
	l.keys.Extend(l.groups.Len(), nil)
	l.bounds.Extend(l.groups.Len(), math.MaxUint64)
	for row, id := range s.ids {
		if key := s.order.At(row); records.Prefix(key) <= *l.bounds.At(id) && l.enter(id, key) {
			s.rows = append(s.rows, int32(row))
		}
	}
	s.rows = slices.DeleteFunc(s.rows, func(row int32) bool {
		keys := *l.keys.At(s.ids[row])
		return len(keys) == int(l.rows) && worse(s.order.At(int(row)), keys[0])
	})
	return nil
}

// enter reports whether a key is among its group's leaders for now.
func (l *leaders) enter(id int32, key []byte) bool {
	const keyBytes = 80
	keys := l.keys.At(id)
	if len(*keys) < int(l.rows) {
		*keys = append(*keys, slices.Clone(key))
		l.groups.Use(keyBytes + len(key))
		if len(*keys) < int(l.rows) {
			return true
		}
		slices.SortFunc(*keys, func(a, b []byte) int { return bytes.Compare(b, a) })
	} else {
		worst := &(*keys)[0]
		if !worse(*worst, key) {
			return l.ties && bytes.Equal(*worst, key)
		}
		*worst = append((*worst)[:0], key...)
		records.SiftDown(*keys, 0, worse)
	}
	*l.bounds.At(id) = records.Prefix((*keys)[0])
	return true
}
