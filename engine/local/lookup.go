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

// lookUp opens a join's right side, and returns the left again. If that turns out to be small, the right's
// source is asked for only its keys. If it fails, it closes the left.
func (r run) lookUp(join *rel.Join, left relation) (_, right relation, err error) {
	node := join.Right
	if ask := optimise.Lookup(join, r.uses, r); ask != nil {
		var first *store.Table
		var whole bool
		first, left.Stream, whole, err = store.Peek(r.ctx, left.Stream, left.width(), optimise.MostKeys, math.MaxInt64)
		if err != nil {
			return left, right, err
		}
		if whole {
			keys, err := distinctCells(r.ctx, first, join.LeftKeys)
			if err != nil {
				return left, right, err
			}
			node = ask(keys)
			r.uses = rel.UsesOf(node, slices.Clone(r.uses[join.Right]))
		}
	}
	r.limited = false
	right, err = r.input(node)
	if err != nil {
		left.Close()
	}
	return left, right, err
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
