package result

import (
	"context"
	"errors"

	"decant/engine"
	"decant/engine/examples"
)

var errScanFull = errors.New("the scan is full")

// Learner returns the first rows, as many as a scan takes, and a learner of formulas over some of their columns.
func (r *Result) Learner(ctx context.Context, columns []int) (*examples.Learner, []examples.Row, error) {
	var scan examples.Scan
	err := engine.Each(ctx, r.Rows(ctx, 0, r.Len()), func(b *engine.Batch) error {
		for n := range b.Rows {
			if !scan.Add(b, n) {
				return errScanFull
			}
		}
		return nil
	})
	if err != nil && !errors.Is(err, errScanFull) {
		return nil, nil, err
	}
	return examples.NewLearner(r.Columns, columns, scan.Rows, r.zone), scan.Rows, nil
}
