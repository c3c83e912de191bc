package local

import (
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
	from    rel.Schema
	casters []*cast.Caster // for each converted column
}

type castScratch struct {
	gathered
	out       engine.Batch
	converted []engine.Vector
	misfits   []misfit
	room      [128]byte
}

// misfit is a cell that could not be converted.
type misfit struct {
	row, column int
	err         error
}

func (r run) cast(node *rel.Cast) (engine.Stream, error) {
	c := &casting{Cast: node, log: r.Log, from: node.Input.Schema()}
	for _, at := range node.Converted {
		caster, err := cast.New(c.from[at], node.Conversion, r.Zone)
		if err != nil {
			return engine.Stream{}, err
		}
		c.casters = append(c.casters, caster)
	}
	in, err := r.located().open(node.Input)
	if err != nil {
		return in, err
	}
	return engine.MapRejecting(in, r.Log, c.apply), nil
}

func (c *casting) apply(b *engine.Batch, s *castScratch, refuse engine.Reject, emit engine.Emit) error {
	s.out = engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: append(s.out.Columns[:0], b.Columns...)}
	s.converted, s.misfits = engine.Resize(s.converted, len(c.casters)), s.misfits[:0]
	for i, at := range c.Converted {
		c.convert(b, i, s)
		s.out.Columns[at] = s.converted[i]
	}
	if len(s.misfits) == 0 {
		return emit(&s.out)
	}
	slices.SortStableFunc(s.misfits, func(a, b misfit) int { return a.row - b.row })
	s.rows = s.rows[:0]
	next := 0 // the first row that has been neither kept nor refused
	keepUpTo := func(end int) {
		for ; next < end; next++ {
			s.rows = append(s.rows, int32(next))
		}
	}
	for _, m := range s.misfits {
		complaint := cast.Complaint(c.from[m.column].Name, b.Columns[m.column].Bytes(m.row), m.err)
		if c.OnError != rel.Reject || errors.Is(m.err, cast.ErrAmbiguous) {
			return diag.InStep(c.log.Place(b.Position(m.row)).Errorf("%s", complaint), c.log.Step())
		}
		if m.row >= next {
			keepUpTo(m.row)
			next++
			refuse(b.Position(m.row), complaint, engine.RowText(b.Columns, m.row))
		}
	}
	keepUpTo(b.Rows)
	return s.emitRows(&s.out, emit)
}

// convert fills the i-th converted column. A misfit is null there, and unless it is to be blanked, it is added to s.misfits.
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
		switch value, err := c.casters[i].Cast(s.room[:0], cell.In(in.Data), cell.Form()); {
		case err == nil:
			out.Cells[row] = engine.NewCell(len(out.Data), len(value.Text), value.Form)
			out.Data = append(out.Data, value.Text...)
			if value.Cut {
				cut.add(b, row)
			}
		case c.OnError == rel.Blank && !errors.Is(err, cast.ErrAmbiguous):
			blanked.add(b, row)
		default:
			s.misfits = append(s.misfits, misfit{row, at, err})
		}
	}
	column, lost := diag.Quote(c.from[at].Name), "the digits past a microsecond"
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
