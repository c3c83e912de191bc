package local

import (
	"context"
	"maps"
	"math"
	"slices"

	"decant/engine"
	"decant/engine/optimise"
	"decant/engine/rel"
	"decant/engine/store"
)

// looksUp reports whether a join has yet to ask its right side's source for the keys of its left.
func (r run) looksUp(join *rel.Join) bool {
	scan, isScan := join.Left.(*engine.Scan)
	if isScan {
		if _, done := scan.Source.(started); done {
			return false
		}
	}
	return optimise.Lookup(join, r.uses, r) != nil
}

// lookUp reads the start of a join's left side. If that is all of it, the right side's source is asked for only its keys.
func (r run) lookUp(join *rel.Join) (engine.Stream, error) {
	left, err := r.withPositions().open(join.Left)
	if err != nil {
		return left, err
	}
	first, left, whole, err := store.Peek(r.ctx, left, len(join.Left.Schema()), optimise.MostKeys, math.MaxInt64)
	if err != nil {
		return engine.Stream{}, err
	}
	left = left.CloseOnce()
	right := join.Right
	if whole {
		keys, err := distinctCells(r.ctx, first, join.LeftKeys)
		if err != nil {
			return engine.Stream{}, err
		}
		right = optimise.Lookup(join, r.uses, r)(keys)
	}
	narrow := rel.WithInputs(join, &engine.Scan{Source: started{left}, Columns: join.Left.Schema()}, right)
	r.uses = rel.UsesOf(narrow, slices.Clone(r.uses[join]))
	rows, err := r.open(narrow)
	if err != nil {
		left.Close()
	}
	return rows, err
}

// distinctCells returns, for each of some columns, its different cells that are not null, in order.
func distinctCells(ctx context.Context, table *store.Table, columns []int) ([][]string, error) {
	all := make([][]string, len(columns))
	for i, column := range columns {
		seen := map[string]bool{}
		err := engine.Each(ctx, table.Rows(), func(b *engine.Batch) error {
			for _, cell := range b.Columns[column].Cells {
				if !cell.IsNull() {
					seen[string(cell.In(b.Columns[column].Data))] = true
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		all[i] = slices.Sorted(maps.Keys(seen))
	}
	return all, nil
}

// started is a source whose rows are a stream that is open already.
type started struct{ engine.Stream }

func (started) String() string { return "the left side" }

func (s started) Rows(context.Context, engine.Pass, []rel.Use) (engine.Stream, error) {
	return s.Stream, nil
}
