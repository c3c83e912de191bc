package local

import (
	"decant/engine"
	"decant/engine/local/records"
	"decant/engine/rel"
)

func (r run) sort(node *rel.Sort) (engine.Stream, error) {
	r.limited = false
	in, err := r.input(node.Input)
	if err != nil {
		return engine.Stream{}, err
	}
	order := orderOf(node.Keys, node.Input.Schema())
	if node.Top > 0 {
		in = r.candidates(in, top{order: order, rows: node.Top})
	}
	in.uses = r.uses[node]
	out, err := r.sorted(in, order)
	return out.Stream, err
}

// sorted reads all rows, and returns them in an order.
func (r run) sorted(in relation, order []operand) (relation, error) {
	s := r.newSorter(in.uses, order)
	if err := s.addAll(in.Stream); err != nil {
		s.Close()
		return relation{}, err
	}
	rows, err := s.Rows()
	return relation{rows, in.uses}, err
}

// sorter sorts batches.
type sorter struct {
	*records.Sorter
	run   run
	order []operand
	own   packing
}

// packing is the memory for making one batch into records.
type packing struct {
	reading
	records.Packer
	block []byte
}

func (r run) newSorter(uses []rel.Use, order []operand) *sorter {
	return &sorter{Sorter: records.NewSorter(r.ctx, layoutOf(uses, r.positions), r.engine.budget), run: r, order: order}
}

func (s *sorter) pack(b *engine.Batch, _ int, p *packing) error {
	if _, err := s.run.readKeys(s.order, b, &p.reading); err != nil {
		return err
	}
	p.block = p.Pack(s.Layout, b, &p.Keys, nil)
	return nil
}

func (s *sorter) commit(b *engine.Batch, p *packing) error { return s.Add(p.block, b.Rows) }

// addAll adds a stream's rows, on all cores.
func (s *sorter) addAll(rows engine.Stream) error {
	return engine.Drain(s.run.ctx, rows, s.pack, s.commit)
}

// add adds one batch. Its rows may share a long cell, of which each record gets a copy, so it goes in parts.
func (s *sorter) add(b *engine.Batch) error {
	return b.Bounded(func(part *engine.Batch, textBytes int) error {
		if err := s.pack(part, textBytes, &s.own); err != nil {
			return err
		}
		return s.commit(part, &s.own)
	})
}

// sortedKeys is records that have no cells. It takes them in any order, and after start gives them one by one.
type sortedKeys struct {
	*records.Sorter
	cursor records.Cursor
	unread int64
	key    []byte // nil after the last
}

func (r run) newSortedKeys() *sortedKeys {
	return &sortedKeys{Sorter: records.NewSorter(r.ctx, records.Layout{}, r.engine.budget)}
}

func (s *sortedKeys) add(block []byte, keys int) error {
	s.unread += int64(keys)
	return s.Add(block, keys)
}

func (s *sortedKeys) start() (err error) {
	s.cursor, err = s.Cursor()
	if err != nil {
		return err
	}
	return s.advance()
}

func (s *sortedKeys) advance() (err error) {
	s.key = nil
	if s.unread > 0 {
		s.unread--
		s.key, _, err = s.cursor.Next(0)
	}
	return err
}
