package local

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/local/records"
	"decant/engine/rel"
)

// windowing is what slide works out for each row from those above it in its group.
type windowing struct {
	by []operand
	// ranking tells which rows are level. They come in its order.
	ranking []operand
	added   []sliding
	// top, unless it is 0, leaves out the rows whose one added number is greater.
	top int64
}

func (w *windowing) operands() []operand {
	args := make([]operand, len(w.added))
	for i, added := range w.added {
		args[i] = added.arg
	}
	return args
}

// sliding is an added column.
type sliding struct {
	rel.WindowColumn
	arg    operand
	unused bool
}

type windowScratch struct {
	group, ranking, args reading
	ids                  []int32
	results              []result
	kept                 gathered
	spilled              bool
}

// slider runs a windowing.
type slider struct {
	run
	*windowing
	args []operand
	in   relation
	out  relation
	held *windows
	// Once memory is full, the rows of new groups go to later, and all results wait in ordered.
	later   *spill
	ordered *sorter
}

// slide adds columns to rows as they pass.
func (r run) slide(in relation, w *windowing) relation {
	s := &slider{run: r, windowing: w, args: w.operands(), in: in, out: in.widened(engine.Stream{}, len(w.added))}
	for i, added := range w.added {
		if added.unused {
			s.out.uses[in.width()+i] = 0
		}
	}
	s.held = s.newWindows()
	rows := engine.Stages[windowScratch]{Prepare: s.prepare, Step: s.step, Finish: s.finish}.Over(in.Stream, in.uses)
	// The input finishes only with the output. Otherwise, under a limit, its notes would depend on how far the cores had got.
	s.out.Stream = engine.Then(engine.Stream{Next: rows.Next}, s.finishSpilled).
		AfterFinish(rows.Finish).AfterClose(rows.Close).AfterClose(s.close)
	return s.out
}

func (s *slider) close() {
	s.held.Release()
	if s.later != nil {
		s.later.Close()
		s.ordered.Close()
	}
}

func (s *slider) prepare(b *engine.Batch, w *windowScratch) error {
	if _, err := s.hashKeys(s.by, b, &w.group); err != nil {
		return err
	}
	if _, err := s.readKeys(s.ranking, b, &w.ranking); err != nil {
		return err
	}
	rows, err := s.read(s.args, b, &w.args)
	if err != nil {
		*b = *b.Slice(0, rows)
		w.group.Truncate(rows)
	}
	return err
}

func (s *slider) step(b *engine.Batch, w *windowScratch) error {
	if s.later == nil && s.lacksRoom(w) {
		s.later = s.withPositions().newSpill(s.in.uses)
		marked := slices.Insert(slices.Clone(s.out.uses), s.in.width(), make([]rel.Use, spillColumns)...)
		s.ordered = s.newSorter(marked, textOperands(s.later.ordinalColumn()))
	}
	w.spilled = s.later != nil
	if !w.spilled {
		return s.held.advance(b, w)
	}
	w.ids = s.held.Find(&w.group.Keys, w.ids)
	return s.later.divert(b, &w.group.Keys, w.ids, func(b *engine.Batch) error {
		b = new(*b)
		if err := s.prepare(b, w); err != nil {
			return err
		}
		return s.setAside(b, w)
	})
}

// lacksRoom reports whether memory is full and a batch has a new group. Until then, rows need not wait.
func (s *slider) lacksRoom(w *windowScratch) bool {
	if len(s.by) == 0 || !s.held.Full() {
		return false
	}
	w.ids = s.held.Find(&w.group.Keys, w.ids)
	return slices.Contains(w.ids, records.Missing)
}

// setAside works out a prepared batch whose rows have to wait for their turn.
func (s *slider) setAside(b *engine.Batch, w *windowScratch) error {
	b = new(*b)
	if err := s.held.advance(b, w); err != nil {
		return err
	}
	return s.emit(b, w, s.ordered.add)
}

func (s *slider) finish(b *engine.Batch, w *windowScratch, emit engine.Emit) error {
	if w.spilled {
		return nil
	}
	return s.emit(b, w, emit)
}

func (s *slider) emit(b *engine.Batch, w *windowScratch, emit engine.Emit) error {
	w.kept.rows = w.kept.rows[:0]
	for row := range int32(b.Rows) {
		if s.top == 0 || w.results[0].values[row].Int64() <= s.top {
			w.kept.rows = append(w.kept.rows, row)
		}
	}
	if s.top > 0 {
		w.results[0].values = engine.Gather(w.results[0].values, w.results[0].values, w.kept.rows)
	}
	return w.kept.emitRows(b, func(b *engine.Batch) error {
		added := make([]engine.Vector, len(s.added))
		for i, column := range s.added {
			if !column.unused {
				added[i] = w.results[i].vector(column.Type(), s.Zone)
				added[i].Cells = added[i].Cells[:b.Rows]
			}
		}
		return emit(b.With(added...))
	})
}

// finishSpilled works out the groups that found no room, and gives all rows that have waited.
func (s *slider) finishSpilled(emit engine.Emit) error {
	if s.later == nil {
		return nil
	}
	restart := func() error {
		s.held.Release()
		s.held = s.newWindows()
		return nil
	}
	prepare := func(b *engine.Batch, _ int, w *windowScratch) error { return s.prepare(new(*b), w) }
	if err := cmp.Or(restart(), replay(s.later, prepare, s.setAside, restart)); err != nil {
		return err
	}
	rows, err := s.ordered.Rows()
	if err != nil {
		return err
	}
	marked := s.out.widened(rows, spillColumns)
	return engine.Each(s.ctx, marked.without(s.in.width(), s.in.width()+spillColumns).Stream, emit)
}

// windows is a hash table of groups, and the state of each added column for them.
type windows struct {
	*records.Table
	slider *slider
	states []windowState
}

func (s *slider) newWindows() *windows {
	held := &windows{Table: records.NewTable(records.Layout{}, s.engine.budget), slider: s}
	for _, added := range s.added {
		held.states = append(held.states, newWindowState(added, held.Account))
	}
	return held
}

// advance works out the results of a batch. At a fault, it shortens the batch to the rows above.
func (h *windows) advance(b *engine.Batch, w *windowScratch) error {
	const stateBytes = 48 // the most that a column keeps for a group, besides text
	known := h.Len()
	w.ids = h.Assign(b, &w.group.Keys, w.ids)
	h.Use((h.Len() - known) * len(h.states) * stateBytes)
	w.results = engine.Resize(w.results, len(h.states))
	for i, state := range h.states {
		w.results[i].reset()
		err := state.advance(windowRows{groups: w.ids, count: h.Len(), arg: w.args.parts[i], ranking: &w.ranking.Keys}, &w.results[i])
		if overflow, ok := errors.AsType[overflowError](err); ok {
			err = h.slider.locate(err, b, h.slider.added[i].Name)
			*b = *b.Slice(0, overflow.row)
		}
		if len(w.results[i].cells.Data) > math.MaxUint32 { // a cell's offset would wrap around
			err = diag.InStep(diag.Errorf("column %q: the cells for one block of rows come to more than 4 GB", h.slider.added[i].Name), h.slider.Log.Step())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
