package local

import (
	"decant/engine"
	"decant/engine/local/records"
	"decant/engine/rel"
)

// spill sets aside the rows whose keys find no room in a hash table. They come back sorted by their keys' partitions,
// each in the order in which it came, so an operator can work on a few partitions at a time. Each row gains two columns:
// its partition, and its ordinal, by which the results are put back in order.
type spill struct {
	*sorter
	width            int // without those
	next             int64
	marks            [spillColumns]engine.Vector
	aside, remaining gathered
}

const spillColumns = 2

func (r run) newSpill(uses []rel.Use) *spill {
	marked := relation{uses: uses}.widened(engine.Stream{}, spillColumns)
	return &spill{sorter: r.newSorter(marked.uses, textOperands(len(uses))), width: len(uses)}
}

func (s *spill) partitionColumn() int { return s.width }

func (s *spill) ordinalColumn() int { return s.width + 1 }

// mark returns the next batch with its two more columns.
func (s *spill) mark(b *engine.Batch, keys *records.Keys) *engine.Batch {
	s.marks[0] = ordinals(s.marks[0], b.Rows, partitionBytes, func(row int) int64 { return int64(keys.Partition(row)) })
	s.marks[1] = ordinals(s.marks[1], b.Rows, ordinalBytes, func(row int) int64 { return s.next + int64(row) })
	s.next += int64(b.Rows)
	return b.With(s.marks[:]...)
}

// divert sets aside the rows whose ids are missing, and passes on the others, which are marked too.
func (s *spill) divert(b *engine.Batch, keys *records.Keys, ids []int32, found engine.Emit) error {
	s.aside.rows, s.remaining.rows = s.aside.rows[:0], s.remaining.rows[:0]
	for row, id := range ids {
		if id == records.Missing {
			s.aside.rows = append(s.aside.rows, int32(row))
		} else {
			s.remaining.rows = append(s.remaining.rows, int32(row))
		}
	}
	b = s.mark(b, keys)
	if err := s.aside.emitRows(b, s.add); err != nil {
		return err
	}
	return s.remaining.emitRows(b, found)
}

// replay drains the rows of a spill, as engine.Drain does. Before some batches it calls restart,
// after which no key that has come so far comes again.
func replay[Scratch any](
	s *spill, prepare func(*engine.Batch, int, *Scratch) error, commit func(*engine.Batch, *Scratch) error, restart func() error,
) error {
	rows, err := s.Rows()
	if err != nil {
		return err
	}
	partition := func(b *engine.Batch, row int) int64 { return ordinalAt(b.Columns[s.partitionColumn()], row) }
	rows = engine.Map(rows, func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
		end := 1 // of the first partition
		for end < b.Rows && partition(b, end) == partition(b, 0) {
			end++
		}
		for _, part := range []*engine.Batch{b.Slice(0, end), b.Slice(end, b.Rows)} {
			if part.Rows == 0 {
				continue
			}
			if err := emit(part); err != nil {
				return err
			}
		}
		return nil
	})
	const mostBytes = 1 << 20
	var last int64
	var rowsSince, bytesSince int
	return engine.Drain(s.run.ctx, rows, prepare, func(b *engine.Batch, scratch *Scratch) error {
		if (rowsSince >= records.BatchRows(s.width) || bytesSince >= mostBytes) && partition(b, 0) != last {
			rowsSince, bytesSince = 0, 0
			if err := restart(); err != nil {
				return err
			}
		}
		last, rowsSince, bytesSince = partition(b, b.Rows-1), rowsSince+b.Rows, bytesSince+b.TextBytes()
		return commit(b, scratch)
	})
}
