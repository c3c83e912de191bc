package local

import (
	"math/rand/v2"
	"slices"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/store"
)

func (r run) sample(node *rel.Sample) (engine.Stream, error) {
	chance := rand.New(rand.NewPCG(node.Seed, 0))
	if node.Count > 0 {
		// All input is read before the first row comes out, so that waits until a row is asked for.
		return engine.Concat(1, func(int) (engine.Stream, error) { return r.reservoir(node, chance) }), nil
	}
	in, err := r.open(node.Input)
	if err != nil {
		return in, err
	}
	return keepRows(in, func(int64) bool { return chance.Float64() < node.Fraction }), nil
}

// reservoir draws a fixed number of rows in one pass. Each row that enters the draw goes to a
// table, which spills to disk; memory holds only the numbers of those that are still in it.
func (r run) reservoir(node *rel.Sample, chance *rand.Rand) (engine.Stream, error) {
	in, err := r.open(node.Input)
	if err != nil {
		return in, err
	}
	var drawn []int64
	var entered int64
	entrants := store.NewTable(len(node.Schema()))
	err = entrants.Append(r.ctx, keepRows(in, func(row int64) bool {
		if row < node.Count {
			drawn = append(drawn, entered)
		} else {
			slot := chance.Int64N(row + 1)
			if slot >= node.Count {
				return false
			}
			drawn[slot] = entered
		}
		entered++
		return true
	}))
	if err != nil {
		return engine.Stream{}, err
	}
	slices.Sort(drawn)
	return keepRows(entrants.Rows(), func(row int64) bool {
		if len(drawn) == 0 || drawn[0] != row {
			return false
		}
		drawn = drawn[1:]
		return true
	}), nil
}

// keepRows asks keep about each row by its number, in order, so how batches are cut makes no difference.
func keepRows(in engine.Stream, keep func(row int64) bool) engine.Stream {
	var out gathered
	var first int64
	return engine.InOrder(in, func(b *engine.Batch, emit engine.Emit) error {
		out.rows = out.rows[:0]
		for row := range b.Rows {
			if keep(first + int64(row)) {
				out.rows = append(out.rows, int32(row))
			}
		}
		first += int64(b.Rows)
		if len(out.rows) == 0 {
			return nil
		}
		out.start(b, len(b.Columns), true)
		for i, column := range b.Columns {
			out.take(i, column)
		}
		return emit(&out.batch)
	})
}
