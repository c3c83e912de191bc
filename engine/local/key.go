package local

import (
	"bytes"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
	"decant/engine/store"
)

type keyScratch struct {
	batch  engine.Batch
	keyers []cells.Keyer
	keys   []engine.Vector
}

func (r run) keyed(node *rel.Keyed) (engine.Stream, error) {
	watched := node.Twins != rel.IgnoreTwins && slices.ContainsFunc(node.Keys, rel.Key.MayHaveTwins)
	// Twins are told of at the end of the rows, which a limit further on would keep from coming.
	readsAhead := watched && r.limited
	r.positions, r.limited = r.positions || watched, r.limited && !watched
	in, err := r.open(node.Input)
	if err != nil {
		return in, err
	}
	if watched {
		in = r.watchForTwins(node, in)
	}
	if readsAhead {
		all := store.NewTable(len(node.Input.Schema()))
		if err := all.Append(r.ctx, in); err != nil {
			return engine.Stream{}, err
		}
		in = all.Rows()
	}
	return r.withKeys(in, node.Keys, node.RuleOf), nil
}

// withKeys adds a column for each of some keys.
func (r run) withKeys(in engine.Stream, keys []rel.Key, rule func(rel.Key) rel.KeyRule) engine.Stream {
	return engine.Map(in, func(b *engine.Batch, s *keyScratch, emit engine.Emit) error {
		if s.keyers == nil {
			s.keys = make([]engine.Vector, len(keys))
			for _, key := range keys {
				s.keyers = append(s.keyers, cells.NewKeyer(key.As, rule(key), r.Zone))
			}
		}
		return b.Bounded(func(part *engine.Batch, _ int) error {
			s.batch = engine.Batch{Rows: part.Rows, Positions: part.Positions, Columns: append(s.batch.Columns[:0], part.Columns...)}
			for i, key := range keys {
				s.batch.Columns = append(s.batch.Columns, keysOf(&s.keyers[i], part.Columns[key.Column], &s.keys[i]))
			}
			return emit(&s.batch)
		})
	})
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
