package engine

import (
	"slices"
	"sync/atomic"

	"decant/engine/diag"
)

// RowCount is the number of rows that a source or a step has given.
type RowCount struct {
	// Source is the source's name, or empty for a step.
	Source string
	Step   diag.Step
	Rows   atomic.Int64
}

// Count returns rows that are counted, as those of the named source or else of the log's step.
// Where the same rows are read again, the count is that of the longest reading.
func (l *Log) Count(rows Stream, source string) Stream {
	count := &RowCount{Source: source, Step: l.step}
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	l.shared.counts = append(l.shared.counts, count)
	return Counted(rows, &count.Rows)
}

// Counted returns rows whose number is added to a count as they pass.
func Counted(rows Stream, count *atomic.Int64) Stream {
	return Map(rows, func(b *Batch, _ *struct{}, emit Emit) error {
		count.Add(int64(b.Rows))
		return emit(b)
	})
}

// Counts returns what has been counted, with each source or step after those that it reads.
func (l *Log) Counts() (counts []*RowCount) {
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	for _, log := range l.shared.all() {
		for _, count := range log.counts {
			at := slices.IndexFunc(counts, func(known *RowCount) bool { return known.Source == count.Source && known.Step == count.Step })
			if at < 0 {
				counts = append(counts, count)
			} else if count.Rows.Load() > counts[at].Rows.Load() {
				counts[at] = count
			}
		}
	}
	return counts
}
