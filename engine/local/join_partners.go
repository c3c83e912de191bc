package local

import (
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/local/records"
	"decant/engine/rel"
	"decant/engine/store"
)

// A join that picks one partner for a row stores both sides, and has a pairing find the partners by the rows' numbers.
// The rows are then put together by the hash join, whose key is the partner's number.

func (j *joining) joinPartners(left, right relation) (engine.Stream, error) {
	leftRows, rightRows := store.NewTable(left.width()), store.NewTable(right.width())
	if err := rightRows.Append(j.ctx, right.Stream); err != nil {
		left.Close()
		return engine.Stream{}, err
	}
	if err := leftRows.Append(j.ctx, left.Stream); err != nil {
		return engine.Stream{}, err
	}
	partners, err := j.pair(j.node, leftRows, rightRows, &j.counts)
	if err != nil {
		return engine.Stream{}, err
	}
	// The left side gains its partner's number and the score, and the right side its own number.
	partner, score, firstRight := left.width(), left.width()+1, left.width()+2
	asked, shown := j.outUses, make(rel.Schema, left.width()).All()
	j.outUses = append(slices.Clone(asked[:left.width()]), 0, 0)
	if !j.node.OnlyFilters() {
		j.outUses = slices.Concat(j.outUses, asked[left.width():][:right.width()], []rel.Use{0})
		for column := range right.width() {
			shown = append(shown, firstRight+column)
		}
		if j.node.Status {
			shown, j.outUses = append(shown, len(j.outUses)), append(j.outUses, asked[len(shown)])
		}
		if j.node.Similar != nil {
			shown, j.outUses[score] = append(shown, score), asked[len(shown)]
		}
	}
	j.leftKeys, j.rightKeys = textOperands(partner), textOperands(right.width())
	left.Stream, right.Stream = leftRows.Part(0, leftRows.Len(), left.uses), rightRows.Part(0, rightRows.Len(), right.uses)
	rows, err := j.joinEqual(partners.beside(left), right.numbered())
	return arrange(rows, shown), err
}

// partners is the pairs of a join. Each is a key of the left row's number, the right row's and the score.
type partners struct {
	*sortedKeys
	added [3][]cells.Value
	keys  records.Keys
}

func (p *partners) add(left, right int64, score int) error {
	for i, number := range [...]int64{left, right, int64(score)} {
		p.added[i] = append(p.added[i], cells.Int(number))
	}
	if len(p.added[0]) < records.BatchRows(0) {
		return nil
	}
	return p.flush()
}

func (p *partners) flush() error {
	rows := len(p.added[0])
	p.keys.Encode([]records.Part{{Values: p.added[0]}, {Values: p.added[1]}, {Values: p.added[2]}}, rows)
	for i := range p.added {
		p.added[i] = p.added[i][:0]
	}
	return p.sortedKeys.add(new(records.Packer).Pack(records.Layout{}, &engine.Batch{Rows: rows}, &p.keys, nil), rows)
}

// beside adds each left row's partner as an ordinal, and its score in hundredths. Both are null for a row that has none.
func (p *partners) beside(left relation) relation {
	type scratch struct {
		partners []int64
		numbers  engine.Vector
		scores   result
	}
	var next int64
	rows := engine.Stages[scratch]{
		Step: func(b *engine.Batch, s *scratch) error {
			s.partners = s.partners[:0]
			s.scores.reset()
			for end := next + int64(b.Rows); next < end; next++ {
				partner, score, err := p.of(next)
				if err != nil {
					return err
				}
				s.partners = append(s.partners, partner)
				s.scores.addValue(score)
			}
			return nil
		},
		Finish: func(b *engine.Batch, s *scratch, emit engine.Emit) error {
			s.numbers = ordinals(s.numbers, b.Rows, ordinalBytes, func(row int) int64 { return s.partners[row] })
			for row, partner := range s.partners {
				if partner < 0 {
					s.numbers.Cells[row] = 0
				}
			}
			return emit(b.With(s.numbers, s.scores.vector(rel.Exact(2), nil)))
		},
	}.Over(left.Stream, left.uses)
	return left.widened(rows.AfterClose(p.Close), 2)
}

// of returns the partner of the next left row, or -1.
func (p *partners) of(row int64) (partner int64, hundredths cells.Value, err error) {
	if p.key == nil {
		return -1, cells.NoValue(), nil
	}
	left, rest := records.CutValue(p.key)
	if left.Int64() != row {
		return -1, cells.NoValue(), nil
	}
	right, rest := records.CutValue(rest)
	score, _ := records.CutValue(rest)
	return right.Int64(), cells.Int(score.Int64() / (rel.FullScore / 100)), p.advance()
}
