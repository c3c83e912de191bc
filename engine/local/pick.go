package local

import (
	"decant/engine"
	"decant/engine/rel"
)

// pick runs a projection that computes nothing.
func (r run) pick(node *rel.Project) (engine.Stream, error) {
	indexes := make([]int, len(node.Fields))
	for i, field := range node.Fields {
		indexes[i] = field.Expr.(rel.Ref).Index
	}
	return r.arrange(node.Input, indexes)
}

// arrange gives the input's columns at the given indexes. -1 gives nulls.
func (r run) arrange(input rel.Node, indexes []int) (engine.Stream, error) {
	type scratch struct {
		out   engine.Batch
		nulls []engine.Cell
	}
	in, err := r.open(input)
	if err != nil {
		return in, err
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
	}), nil
}

// union gives the rows of each part in turn, with its columns arranged by name.
func (r run) union(node *rel.Union) (engine.Stream, error) {
	open := func(part int) (engine.Stream, error) {
		return r.arrange(node.Parts[part], node.Parts[part].Schema().Indexes(node.Schema()))
	}
	// An assertion is checked when it is opened, which has to be before the first part gives a row.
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
		if rel.Holds[*rel.Assert](part) {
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
