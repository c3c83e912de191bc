package local

import (
	"bytes"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
)

type keyScratch struct {
	batch  engine.Batch
	keyers []cells.Keyer
	keys   []engine.Vector
}

func (r run) keyed(node *rel.Keyed) (engine.Stream, error) {
	watched := node.Twins != rel.IgnoreTwins && slices.ContainsFunc(node.Keys, rel.Key.MayHaveTwins)
	r.positions = r.positions || watched
	in, err := r.open(node.Input)
	if err != nil {
		return in, err
	}
	rows := engine.Map(in, func(b *engine.Batch, s *keyScratch, emit engine.Emit) error {
		if s.keyers == nil {
			s.keyers, s.keys = r.keyers(node.Keys, node.Rule), make([]engine.Vector, len(node.Keys))
		}
		return b.Bounded(func(part *engine.Batch, _ int) error {
			s.batch = engine.Batch{Rows: part.Rows, Positions: part.Positions, Columns: append(s.batch.Columns[:0], part.Columns...)}
			for i, key := range node.Keys {
				s.batch.Columns = append(s.batch.Columns, keysOf(&s.keyers[i], part.Columns[key.Column], &s.keys[i]))
			}
			return emit(&s.batch)
		})
	})
	switch {
	case !watched:
		return rows, nil
	case node.Twins == rel.StopAtTwins:
		return r.stopAtTwins(node, rows), nil
	}
	return r.warnOfTwins(node, rows), nil
}

func (r run) keyers(keys []rel.Key, rule rel.KeyRule) []cells.Keyer {
	keyers := make([]cells.Keyer, len(keys))
	for i, key := range keys {
		keyers[i] = cells.NewKeyer(key.As, rule, r.Zone)
	}
	return keyers
}

// keysOf returns the keys of a column: the column itself if each cell is its own key, and otherwise a vector in the memory of spare.
func keysOf(keyer *cells.Keyer, column engine.Vector, spare *engine.Vector) engine.Vector {
	differs := func(cell engine.Cell) bool {
		text := cell.In(column.Data)
		return !bytes.Equal(keyer.Key(text), text)
	}
	if !slices.ContainsFunc(column.Cells, differs) {
		return column
	}
	spare.Data, spare.Cells = spare.Data[:0], engine.Resize(spare.Cells, len(column.Cells))
	for row, cell := range column.Cells {
		key := keyer.Key(cell.In(column.Data))
		spare.Cells[row] = engine.NewCell(len(spare.Data), len(key), min(cell.Form(), engine.Bare))
		spare.Data = append(spare.Data, key...)
	}
	return *spare
}

// stopAtTwins passes on rows with keys under rel.Matching, and fails if a column has one value with two sets of digits.
// It does so only after the last row, since any row may show that the column was wrongly guessed to hold numbers.
func (r run) stopAtTwins(node *rel.Keyed, rows engine.Stream) engine.Stream {
	schema, keyers := node.Schema(), r.keyers(node.Keys, rel.Grouping)
	firsts := make([]map[string]string, len(node.Keys)) // the first cell of each value
	for i, key := range node.Keys {
		if key.MayHaveTwins() {
			firsts[i] = map[string]string{}
		}
	}
	var digits []byte
	var failure error
	rows = engine.InOrder(rows, func(b *engine.Batch, emit engine.Emit) error {
		for row := 0; row < b.Rows && failure == nil; row++ {
			for i, key := range node.Keys {
				if firsts[i] == nil {
					continue
				}
				cell, value := b.Columns[key.Column].Bytes(row), b.Columns[len(schema)-len(node.Keys)+i].Bytes(row)
				first, seen := firsts[i][string(value)]
				if !seen {
					firsts[i][string(value)] = string(cell)
				}
				if !seen || first == string(cell) {
					continue
				}
				digits = append(digits[:0], keyers[i].Key(cell)...)
				if !bytes.Equal(digits, keyers[i].Key([]byte(first))) {
					const reason = "the other side has both %s and %s in column %q, which may be one number or two versions"
					err := r.Log.Place(b.Position(row)).Errorf(reason, diag.Quote(first), diag.Quote(cell), schema[key.Column].Name)
					failure = diag.InStep(err.Hintf("%s", cells.TwinsHint(schema[key.Column].Name)), r.Log.Step())
				}
			}
		}
		return emit(b)
	}).AfterFinish(func() error {
		if r.Head && r.Log.Partial() {
			return nil
		}
		return failure
	}).CloseOnce()
	// Concat finishes a part in its last morsel, so the join fails before it gives a row.
	return engine.Concat(1, func(int) (engine.Stream, error) { return rows, nil }).AfterClose(rows.Close)
}
