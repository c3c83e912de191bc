package local

import (
	"decant/engine"
	"decant/engine/rel"
)

// picked returns the input column of each of a projection's fields, or nil if it computes some.
// A cell that is read only so that its type is checked is no computing.
func (r run) picked(node *rel.Project) []int {
	indexes := make([]int, len(node.Fields))
	for i, field := range node.Fields {
		switch e := field.Expr.(type) {
		case rel.Ref:
			indexes[i] = e.Index
		case rel.Cell:
			if r.uses[node][i] != 0 {
				return nil
			}
			indexes[i] = e.Index
		default:
			return nil
		}
	}
	return indexes
}

// pick gives the input's columns at the given indexes. -1 gives nulls.
func (r run) pick(input rel.Node, indexes []int) (engine.Stream, error) {
	in, err := r.open(input)
	if err != nil {
		return in, err
	}
	return arrange(in, indexes), nil
}

// arrange is pick for open rows.
func arrange(in engine.Stream, indexes []int) engine.Stream {
	type scratch struct {
		out   engine.Batch
		nulls []engine.Cell
	}
	return engine.Map(in, func(b *engine.Batch, s *scratch, emit engine.Emit) error {
		s.out = engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: engine.Resize(s.out.Columns, len(indexes))}
		for i, index := range indexes {
			if index >= 0 {
				s.out.Columns[i] = b.Columns[index]
			} else {
				s.nulls = engine.Resize(s.nulls, b.Rows)
				s.out.Columns[i] = engine.Vector{Cells: s.nulls}
			}
		}
		return emit(&s.out)
	})
}
