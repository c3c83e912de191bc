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
	return engine.Keep(in, func(int) bool { return chance.Float64() < node.Fraction }), nil
}

// reservoir draws a fixed number of rows in one pass. Each row that enters the draw goes to a
// table, which spills to disk; memory holds only the numbers of those that are still in it.
func (r run) reservoir(node *rel.Sample, chance *rand.Rand) (engine.Stream, error) {
	in, err := r.open(node.Input)
	if err != nil {
		return in, err
	}
	var drawn []int
	var entered int
	entrants := store.NewTable(len(node.Schema()))
	err = entrants.Append(r.ctx, engine.Keep(in, func(row int) bool {
		if int64(row) < node.Count {
			drawn = append(drawn, entered)
		} else {
			slot := chance.Int64N(int64(row) + 1)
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
	return engine.Keep(entrants.Rows(), func(row int) bool {
		if len(drawn) == 0 || drawn[0] != row {
			return false
		}
		drawn = drawn[1:]
		return true
	}), nil
}
