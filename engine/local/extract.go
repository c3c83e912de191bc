package local

import (
	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/rel"
)

func (r run) extract(node *rel.Extract) (engine.Stream, error) {
	plan, err := extract.Compile(node.Paths)
	if err != nil {
		return engine.Stream{}, err
	}
	in, err := r.withPositions().open(node.Input)
	if err != nil {
		return in, err
	}
	extraction, column, uses := plan.Start(r.Log), node.Input.Schema()[node.Column], r.uses[node]
	return engine.Map(in, func(b *engine.Batch, s *gathered, emit engine.Emit) error {
		var later error // from an operator further on, which names its own step
		err := extraction.Cells(b, node.Column, column.Name, func(found *engine.Batch, parents []int32) error {
			s.rows = parents
			s.start(b, len(node.Columns), r.positions)
			copy(s.batch.Columns[node.At:], found.Columns)
			for i, kept := range node.Keep {
				if to := node.ColumnOf(i); uses[to] != 0 {
					s.take(to, b.Columns[kept])
				}
			}
			later = emit(&s.batch)
			return later
		})
		if later != nil {
			return later
		}
		return diag.InStep(err, r.Log.Step())
	}).AfterFinish(extraction.Finish), nil
}
