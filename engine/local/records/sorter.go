package records

import (
	"context"
	"io"

	"decant/engine"
)

// Sorter gives records back in the order of their keys, and those of one key in the order in which they came.
// When its account is full it writes them to a temporary file as a sorted run, and in the end merges the runs.
type Sorter struct {
	Layout
	ctx     context.Context
	account *Account
	heap    heap
	runs    runFile
	sorted  []entry
}

// entryBytes is what a record takes while it is sorted.
const entryBytes = 32

// NewSorter returns an empty sorter, which takes its memory from a budget until it is closed.
func NewSorter(ctx context.Context, layout Layout, budget *Budget) *Sorter {
	return &Sorter{Layout: layout, ctx: ctx, account: budget.Open()}
}

// Add takes a block of some records.
func (s *Sorter) Add(block []byte, records int) error {
	if records == 0 {
		return nil
	}
	_, taken := s.heap.add(block)
	s.account.Use(taken + entryBytes*records)
	if s.account.Full() {
		return s.spill()
	}
	return nil
}

func (s *Sorter) spill() error {
	err := s.runs.write(s.ctx, &heldCursor{heap: s.heap, entries: sortRecords(s.heap)})
	s.forget()
	return err
}

func (s *Sorter) forget() {
	s.heap, s.sorted = nil, nil
	s.account.Release()
}

// Close frees the sorter, once nothing reads it.
func (s *Sorter) Close() {
	s.forget()
	s.runs.close()
}

// Cursor reads sorted records one by one.
type Cursor struct {
	records cursor
}

// cursor gives sorted records.
type cursor interface {
	// next skips some records and returns the one after them, which is valid until the next call, or nil at the end.
	next(skip int) ([]byte, error)
}

// Cursor ends the adding.
func (s *Sorter) Cursor() (Cursor, error) {
	if s.runs.isEmpty() {
		s.sorted = sortRecords(s.heap)
		return Cursor{&heldCursor{heap: s.heap, entries: s.sorted}}, nil
	}
	if err := s.spill(); err != nil {
		return Cursor{}, err
	}
	merged, err := s.runs.merge(s.ctx)
	return Cursor{merged}, err
}

// Next skips some records, and returns the key of the next one, and the text of its first cell if it has any. There has to be one.
func (c Cursor) Next(skip int) (key, text []byte, err error) {
	record, err := c.records.next(skip)
	if err != nil {
		return nil, nil, err
	}
	start, payload, end := open(record, 0)
	var cell [1]engine.Cell
	if payload < end {
		engine.UnpackRow(record, payload, []engine.Vector{{Cells: cell[:]}}, 0)
	}
	return record[start:payload], cell[0].In(record), nil
}

// Rows ends the adding, and returns the stream of the records' rows. Closing that closes the sorter, as does a failure.
func (s *Sorter) Rows() (engine.Stream, error) {
	c, err := s.Cursor()
	if err != nil {
		s.Close()
		return engine.Stream{}, err
	}
	if s.runs.isEmpty() {
		return engine.Stream{Next: s.gathering(), OnClose: s.Close}, nil
	}
	return engine.Stream{Next: s.merging(c.records), OnClose: s.Close}, nil
}

func (s *Sorter) gathering() func() (engine.Morsel, error) {
	var spare engine.FreeList[Unpacker]
	left := s.sorted
	return func() (engine.Morsel, error) {
		if len(left) == 0 {
			return nil, io.EOF
		}
		entries := left[:min(len(left), BatchRows(len(s.Columns)))]
		left = left[len(entries):]
		return func(emit engine.Emit) error {
			u := spare.Get()
			defer spare.Put(u)
			u.refs = engine.Resize(u.refs, len(entries))
			for i, e := range entries {
				u.refs[i] = e.ref
			}
			for refs := u.refs; len(refs) > 0; {
				b := u.gather(s.heap, s.Layout, refs)
				refs = refs[b.Rows:]
				if err := emit(b); err != nil {
					return err
				}
			}
			return nil
		}, nil
	}
}

func (s *Sorter) merging(records cursor) func() (engine.Morsel, error) {
	var spare engine.FreeList[Unpacker]
	return func() (_ engine.Morsel, err error) {
		u := spare.Get()
		u.data, err = fill(u.data[:0], records, batchBytes, BatchRows(len(s.Columns)))
		if err != nil {
			return nil, err
		}
		if len(u.data) == 0 {
			return nil, io.EOF
		}
		return func(emit engine.Emit) error {
			defer spare.Put(u)
			return emit(u.whole(u.data, s.Layout))
		}, nil
	}
}

// fill appends records to a block until it has some bytes or some records, or there are no more.
func fill(block []byte, from cursor, bytes, records int) ([]byte, error) {
	for ; records > 0 && len(block) < bytes; records-- {
		record, err := from.next(0)
		if record == nil {
			return block, err
		}
		block = append(block, record...)
	}
	return block, nil
}

// heldCursor gives the records of sorted entries.
type heldCursor struct {
	heap    heap
	entries []entry
	fetched int // how many of them are in the processor's cache
}

func (c *heldCursor) next(skip int) ([]byte, error) {
	if skip >= len(c.entries) {
		return nil, nil
	}
	c.entries, c.fetched = c.entries[skip:], max(0, c.fetched-skip)
	if skip == 0 && c.fetched == 0 {
		const ahead = 16 // few, since the next call may skip them
		c.fetched = min(ahead, len(c.entries))
		c.heap.fetchEntries(c.entries[:c.fetched])
	}
	block, at := c.heap.at(c.entries[0].ref)
	_, _, end := open(block, at)
	c.entries, c.fetched = c.entries[1:], c.fetched-1
	return block[at:end], nil
}
