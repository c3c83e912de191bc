package local

import (
	"cmp"
	"errors"
	"slices"

	"decant/engine"
	"decant/engine/cast"
	"decant/engine/diag"
	"decant/engine/rel"
)

type casting struct {
	*rel.Cast
	log     *engine.Log
	limited bool
	from    rel.Schema
	casters []*cast.Caster // for each converted column
}

type castScratch struct {
	gathered
	out       engine.Batch
	converted []engine.Vector
	invalid   []invalidValue
	room      [128]byte
}

// invalidValue is a cell that could not be converted.
type invalidValue struct {
	row, column int
	err         error
}

func (r run) cast(node *rel.Cast) (engine.Stream, error) {
	c := &casting{Cast: node, log: r.Log, limited: r.limited, from: node.Input.Schema()}
	for _, at := range node.Converted {
		caster, err := cast.New(c.from[at], node.Conversion, r.Zone)
		if err != nil {
			return engine.Stream{}, err
		}
		c.casters = append(c.casters, caster)
	}
	in, err := r.withPositions().open(node.Input)
	if err != nil {
		return in, err
	}
	return engine.MapRejecting(in, r.Log, c.apply), nil
}

func (c *casting) apply(b *engine.Batch, s *castScratch, refuse engine.Reject, emit engine.Emit) error {
	s.out = engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: append(s.out.Columns[:0], b.Columns...)}
	s.converted = engine.Resize(s.converted, len(c.casters))
	s.invalid = s.invalid[:0]
	for i, at := range c.Converted {
		c.convert(b, i, s)
		s.out.Columns[at] = s.converted[i]
	}
	if len(s.invalid) == 0 {
		return emit(&s.out)
	}
	slices.SortStableFunc(s.invalid, func(a, b invalidValue) int { return a.row - b.row })
	s.rows = s.rows[:0]
	next := 0 // the first row that has been neither kept nor refused
	keepUpTo := func(end int) {
		for ; next < end; next++ {
			s.rows = append(s.rows, int32(next))
		}
	}
	for _, bad := range s.invalid {
		failure := cast.InvalidValue(c.from[bad.column].Name, b.Columns[bad.column].Bytes(bad.row), bad.err)
		if c.OnError != rel.Reject || errors.Is(bad.err, cast.ErrAmbiguous) {
			failure.Place = c.log.Place(b.Position(bad.row))
			keepUpTo(bad.row)
			if !c.limited {
				s.rows = s.rows[:0]
			}
			return cmp.Or(s.emitRows(&s.out, emit), diag.InStep(failure, c.log.Step()))
		}
		if bad.row >= next {
			keepUpTo(bad.row)
			next++
			refuse(b.Position(bad.row), failure.Error(), engine.RowText(b.Columns, bad.row))
		}
	}
	keepUpTo(b.Rows)
	return s.emitRows(&s.out, emit)
}

// convert fills the i-th converted column. An invalid value is null there.
// Unless it is to be blanked, it is added to s.invalid.
func (c *casting) convert(b *engine.Batch, i int, s *castScratch) {
	at, out := c.Converted[i], &s.converted[i]
	in := b.Columns[at]
	out.Data, out.Cells = out.Data[:0], engine.Resize(out.Cells, b.Rows)
	var blanked, cut rowCount
	for row, cell := range in.Cells {
		out.Cells[row] = 0
		if cell.IsNull() {
			continue
		}
		value, err := c.casters[i].Cast(s.room[:0], cell.In(in.Data), cell.Form())
		switch {
		case err == nil:
			out.Cells[row] = engine.NewCell(len(out.Data), len(value.Text), value.Form)
			out.Data = append(out.Data, value.Text...)
			if value.Cut {
				cut.add(b, row)
			}
		case c.OnError == rel.Blank && !errors.Is(err, cast.ErrAmbiguous):
			blanked.add(b, row)
		default:
			s.invalid = append(s.invalid, invalidValue{row, at, err})
		}
	}
	column := diag.Quote(c.from[at].Name)
	lost := "the digits past a microsecond"
	if c.To == rel.Date {
		lost = "the time of day"
	}
	c.log.Add(blanked.first, diag.Countf(blanked.rows, "cell", "blanked %s in column %s that could not be cast to %s", column, c.To))
	c.log.Add(cut.first, diag.Countf(cut.rows, "cell", "dropped "+lost+" from %s in column %s", column))
}

// rowCount counts rows for a note.
type rowCount struct {
	rows  int
	first engine.Position
}

func (c *rowCount) add(b *engine.Batch, row int) {
	c.rows++
	if c.rows == 1 {
		c.first = b.Position(row)
	}
}
