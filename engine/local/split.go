package local

import (
	"bytes"
	"iter"
	"strconv"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// splitter makes each part a view into the cell that it came from.
type splitter struct {
	*rel.Split
	run
	separator []byte
	name      string // of the column that is cut
}

type splitScratch struct {
	gathered
	parts, ordinals []engine.Cell
	digits          []byte
}

func (r run) split(node *rel.Split) (engine.Stream, error) {
	in, err := r.withPositions().open(node.Input)
	if err != nil {
		return in, err
	}
	s := &splitter{Split: node, run: r, separator: []byte(node.Separator), name: node.Input.Schema()[node.Column].Name}
	if node.Rows {
		return engine.Map(in, s.intoRows), nil
	}
	return engine.Map(in, s.intoColumns), nil
}

// spans yields where each part of text starts and ends. There is always one.
func (s *splitter) spans(text []byte) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		from := 0
		if s.Pattern != nil {
			for _, match := range s.Pattern.FindAllIndex(text, -1) {
				if !yield(from, match[0]) {
					return
				}
				from = match[1]
			}
		}
		for s.Pattern == nil {
			size := bytes.Index(text[from:], s.separator)
			if size < 0 {
				break
			}
			if !yield(from, from+size) {
				return
			}
			from += size + len(s.separator)
		}
		yield(from, len(text))
	}
}

// part returns the cell for the bytes in [from, to) of another.
func (s *splitter) part(whole engine.Cell, data []byte, from, to int) engine.Cell {
	text := whole.In(data)[from:to]
	if s.Trim != "" {
		text = bytes.TrimLeft(text, s.Trim)
		from = to - len(text)
		text = bytes.TrimRight(text, s.Trim)
	}
	switch {
	case len(text) == 0:
		return 0
	case whole.IsSimple():
		return engine.NewCell(whole.Offset()+from, len(text), engine.Bare|engine.Simple)
	}
	return engine.NewCell(whole.Offset()+from, len(text), engine.Bare)
}

func (s *splitter) intoColumns(b *engine.Batch, out *splitScratch, emit engine.Emit) error {
	source, width := b.Columns[s.Column], len(b.Columns)+len(s.Into)
	step := max(1, maxOutputCells/width)
	for from := 0; from < b.Rows; from += step {
		in := b.Slice(from, min(from+step, b.Rows))
		out.batch = engine.Batch{Rows: in.Rows, Positions: in.Positions, Columns: append(out.batch.Columns[:0], in.Columns...)}
		out.parts = engine.Resize(out.parts, in.Rows*len(s.Into))
		clear(out.parts)
		for i := range s.Into {
			out.batch.Columns = append(out.batch.Columns, engine.Vector{Data: source.Data, Cells: out.parts[i*in.Rows : (i+1)*in.Rows]})
		}
		if err := s.spread(in, out.batch.Columns[len(in.Columns):]); err != nil {
			return diag.InStep(err, s.Log.Step())
		}
		if err := emit(&out.batch); err != nil {
			return err
		}
	}
	return nil
}

// spread sets the cells of the new columns, and tells of the rows that have too many parts.
func (s *splitter) spread(b *engine.Batch, into []engine.Vector) error {
	source := b.Columns[s.Column]
	long, firstLong := 0, 0
	for row, cell := range source.Cells {
		count, last := 0, 0
		for from, to := range s.spans(source.Bytes(row)) {
			part := s.part(cell, source.Data, from, to)
			if count < len(into) {
				into[count].Cells[row] = part
				count++
				last = from
				continue
			}
			if s.Surplus == rel.DropSurplus && part.IsNull() {
				continue
			}
			if s.Surplus == rel.KeepSurplus {
				into[count-1].Cells[row] = s.part(cell, source.Data, last, cell.Size())
			}
			long++
			if long == 1 {
				firstLong = row
			}
			break
		}
	}
	at := b.Position(firstLong)
	switch {
	case long > 0 && s.Surplus == rel.FailSurplus:
		cell := diag.Quote(source.Bytes(firstLong))
		return s.Log.Place(at).Errorf("%s in column %q has more than %s", cell, s.name, diag.Count(len(into), "part")).
			Hintf("add names to into, or set extra to keep or drop")
	case s.Surplus == rel.DropSurplus:
		s.Log.Add(at, diag.Countf(long, "cell", "split dropped the extra parts of %s"))
	default:
		s.Log.Add(at, diag.Countf(long, "cell", "split left the extra parts of %s in its last column"))
	}
	return nil
}

func (s *splitter) intoRows(b *engine.Batch, out *splitScratch, emit engine.Emit) error {
	source, most := b.Columns[s.Column], max(1, maxOutputCells/(len(b.Columns)+len(s.Into)))
	out.reset()
	for row, cell := range source.Cells {
		ordinal := int64(0)
		for from, to := range s.spans(source.Bytes(row)) {
			if len(out.rows) == most {
				if err := s.flush(b, out, emit); err != nil {
					return err
				}
			}
			out.rows = append(out.rows, int32(row))
			out.parts = append(out.parts, s.part(cell, source.Data, from, to))
			ordinal++
			if len(s.Into) > 1 {
				start := len(out.digits)
				out.digits = strconv.AppendInt(out.digits, ordinal, 10)
				out.ordinals = append(out.ordinals, engine.NewCell(start, len(out.digits)-start, engine.Bare|engine.Simple))
			}
		}
	}
	return s.flush(b, out, emit)
}

func (s *splitScratch) reset() {
	s.rows, s.parts, s.ordinals, s.digits = s.rows[:0], s.parts[:0], s.ordinals[:0], s.digits[:0]
}

func (s *splitter) flush(b *engine.Batch, out *splitScratch, emit engine.Emit) error {
	defer out.reset()
	out.start(b, len(b.Columns)+len(s.Into), s.positions)
	for i, column := range b.Columns {
		if s.uses[s.Split][i] != 0 {
			out.take(i, column)
		}
	}
	copy(out.batch.Columns[len(b.Columns):], []engine.Vector{
		{Data: b.Columns[s.Column].Data, Cells: out.parts}, {Data: out.digits, Cells: out.ordinals},
	})
	return emit(&out.batch)
}
