package local

import (
	"decant/engine"
	"decant/engine/rel"
)

type recodeScratch struct {
	batch   engine.Batch
	columns []engine.Vector
	stored  map[*string]engine.Cell // the new texts that the column at hand has so far
}

func (r run) recode(node *rel.Recode) (engine.Stream, error) {
	in, err := r.open(node.Input)
	if err != nil {
		return in, err
	}
	var changed changedCells
	rows := engine.Map(in, func(b *engine.Batch, s *recodeScratch, emit engine.Emit) error {
		return b.Bounded(func(part *engine.Batch, _ int) error {
			s.batch = engine.Batch{Rows: part.Rows, Positions: part.Positions, Columns: append(s.batch.Columns[:0], part.Columns...)}
			s.columns = engine.Resize(s.columns, len(node.Columns))
			for i, column := range node.Columns {
				s.recode(&s.columns[i], part.Columns[column], node.Values)
				s.batch.Columns[column] = s.columns[i]
				if node.Counted {
					changed.add(part.Columns[column], s.columns[i])
				}
			}
			return emit(&s.batch)
		})
	})
	if node.Counted {
		rows = changed.tellAfter(rows, r.Log)
	}
	return rows, nil
}

// recode copies a column with its cells swapped. One that stays keeps its form, so a JSON string is still one.
func (s *recodeScratch) recode(to *engine.Vector, from engine.Vector, values map[string]*string) {
	to.Data = to.Data[:0]
	to.Cells = engine.Resize(to.Cells, len(from.Cells))
	s.stored = map[*string]engine.Cell{nil: 0}
	for row, cell := range from.Cells {
		text := from.Bytes(row)
		value, listed := values[string(text)]
		if !listed || cell.IsNull() {
			to.Cells[row] = engine.NewCell(len(to.Data), len(text), cell.Form())
			to.Data = append(to.Data, text...)
			continue
		}
		swapped, known := s.stored[value]
		if !known {
			swapped = engine.NewCell(len(to.Data), len(*value), engine.Bare)
			to.Data = append(to.Data, *value...)
			s.stored[value] = swapped
		}
		to.Cells[row] = swapped
	}
}
