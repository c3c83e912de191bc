package local

import (
	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
)

// typed checks the guessed types that the outcome depends on.
func (r run) typed(node *rel.Typed) (engine.Stream, error) {
	checked := node.Checked(r.uses[node])
	in, err := r.open(node.Input)
	if err != nil || checked == nil || r.Head {
		return in, err
	}
	return engine.Map(in, func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
		for _, i := range checked {
			if !cells.AllFit(b.Columns[i], node.Columns[i].Type, node.Pinned[i]) {
				return engine.ErrWrongGuess
			}
		}
		return emit(b)
	}), nil
}
