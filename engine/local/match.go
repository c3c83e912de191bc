package local

import (
	"cmp"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/optimise"
)

// match keeps the rows that meet a predicate. Like a formula, it stops at the first invalid value in any column that it reads.
func (r run) match(node *optimise.Match) (engine.Stream, error) {
	in, err := r.withPositions().open(node.Input)
	if err != nil {
		return in, err
	}
	type scratch struct {
		gathered
		values [][]cells.Value
		holds  []bool
	}
	schema := node.Schema()
	r.warnOfNanoseconds(schema, node.Predicate.Typed)
	return engine.Map(in, func(b *engine.Batch, s *scratch, emit engine.Emit) error {
		var fault error
		valid := b.Rows
		s.values = engine.Resize(s.values, len(node.Predicate.Typed))
		for i, column := range node.Predicate.Typed {
			s.values[i] = engine.Resize(s.values[i], b.Rows)
			if row := cells.ReadValues(s.values[i], b.Columns[column], schema[column].Type, r.Zone, false); row < valid {
				invalid := cells.InvalidValue(r.Log.Place(b.Position(row)), schema[column], b.Columns[column].Bytes(row))
				valid, fault = row, diag.InStep(invalid, r.Log.Step())
			}
		}
		if fault != nil && !r.limited {
			return fault
		}
		s.holds, s.rows = engine.Resize(s.holds, valid), s.rows[:0]
		node.Predicate.Mark(b, s.values, s.holds)
		for row, holds := range s.holds {
			if holds {
				s.rows = append(s.rows, int32(row))
			}
		}
		return cmp.Or(s.emitRows(b, emit), fault)
	}), nil
}
