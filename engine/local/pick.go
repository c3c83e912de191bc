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

// union gives the rows of each part in turn, with its columns arranged by name.
func (r run) union(node *rel.Union) (engine.Stream, error) {
	open := func(part int) (engine.Stream, error) {
		return r.pick(node.Parts[part], node.Parts[part].Schema().Indexes(node.Schema()))
	}
	// An assertion or an edit is checked when it is opened, which has to be before the first part gives a row.
	early := map[int]engine.Stream{}
	rows := engine.Concat(len(node.Parts), func(part int) (engine.Stream, error) {
		if opened, ok := early[part]; ok {
			delete(early, part)
			return opened, nil
		}
		return open(part)
	}).AfterClose(func() {
		for _, opened := range early {
			opened.Close()
		}
	})
	for i, part := range node.Parts {
		if rel.Holds[*rel.Assert](part) || rel.Holds[*rel.Edit](part) {
			opened, err := open(i)
			if err != nil {
				rows.Close()
				return engine.Stream{}, err
			}
			early[i] = opened
		}
	}
	return rows, nil
}
