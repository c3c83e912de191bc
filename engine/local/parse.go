package local

import (
	"cmp"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// parser makes each part a view into the cell that it came from.
type parser struct {
	*rel.Parse
	log     *engine.Log
	limited bool
	name    string // of the column that is parsed
}

type parseScratch struct {
	gathered
	out    engine.Batch
	parts  []engine.Cell
	bounds []int
}

func (r run) parse(node *rel.Parse) (engine.Stream, error) {
	in, err := r.withPositions().open(node.Input)
	if err != nil {
		return in, err
	}
	p := &parser{Parse: node, log: r.Log, limited: r.limited, name: node.Input.Schema()[node.Column].Name}
	return engine.MapRejecting(in, r.Log, func(b *engine.Batch, s *parseScratch, refuse engine.Reject, emit engine.Emit) error {
		step := max(1, maxOutputCells/(len(b.Columns)+len(p.Into)))
		for from := 0; from < b.Rows; from += step {
			if err := p.apply(b.Slice(from, min(from+step, b.Rows)), s, refuse, emit); err != nil {
				return err
			}
		}
		return nil
	}), nil
}

func (p *parser) apply(b *engine.Batch, s *parseScratch, refuse engine.Reject, emit engine.Emit) error {
	source := b.Columns[p.Column]
	s.out = engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: append(s.out.Columns[:0], b.Columns...)}
	s.parts = engine.Resize(s.parts, b.Rows*len(p.Into))
	clear(s.parts)
	for i := range p.Into {
		s.out.Columns = append(s.out.Columns, engine.Vector{Data: source.Data, Cells: s.parts[i*b.Rows : (i+1)*b.Rows]})
	}
	s.rows = s.rows[:0]
	var blanked rowCount
	for row := range b.Rows {
		switch {
		case p.fill(s, source, row):
		case p.OnError == rel.Blank:
			blanked.add(b, row)
		case p.OnError == rel.Reject:
			refuse(b.Position(row), "the cell in column "+diag.Quote(p.name)+" does not match", engine.RowText(b.Columns, row))
			continue
		default:
			if !p.limited {
				s.rows = s.rows[:0]
			}
			failure := p.log.Place(b.Position(row)).Errorf("%s in column %q does not match", diag.Quote(source.Bytes(row)), p.name).
				Hintf("change the template or pattern, or set on_error to blank or reject")
			return cmp.Or(s.emitRows(&s.out, emit), diag.InStep(failure, p.log.Step()))
		}
		s.rows = append(s.rows, int32(row))
	}
	p.log.Add(blanked.first, diag.Countf(blanked.rows, "cell", "blanked the parts of %s in column %s that did not match", diag.Quote(p.name)))
	return s.emitRows(&s.out, emit)
}

// fill sets one row of the new columns, and reports whether its cell matches. An empty one does, and has no parts.
func (p *parser) fill(s *parseScratch, source engine.Vector, row int) (matches bool) {
	text := source.Bytes(row)
	if len(text) == 0 {
		return true
	}
	s.bounds, matches = p.Matcher.Match(s.bounds[:0], text)
	if !matches {
		return false
	}
	whole, form := source.Cells[row], engine.Bare
	if whole.IsSimple() {
		form |= engine.Simple
	}
	for i := range p.Into {
		from, to := s.bounds[2*i], s.bounds[2*i+1]
		if from < to && !slices.ContainsFunc(p.Nulls, func(word string) bool { return word == string(text[from:to]) }) {
			s.parts[i*s.out.Rows+row] = engine.NewCell(whole.Offset()+from, to-from, form)
		}
	}
	return true
}
