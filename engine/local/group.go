package local

import (
	"io"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/local/records"
	"decant/engine/rel"
)

// grouping is how a rel.Aggregate is worked out. Keys are read on all cores, and then each row is folded
// into its group in the order of the input, so no digit of a result depends on the cores or the memory.
type grouping struct {
	run
	node       *rel.Aggregate
	keys, args []operand
	// firsts holds, for each output column, the input column whose first cell it shows, or -1.
	firsts []int
	width  int // of the input
}

type groupScratch struct {
	keys, args reading
	ids        []int32
}

func (r run) group(node *rel.Aggregate) (engine.Stream, error) {
	r.limited = false
	in, err := r.input(node.Input)
	if err != nil {
		return engine.Stream{}, err
	}
	g, schema := &grouping{run: r, node: node}, node.Input.Schema()
	for _, key := range node.Keys {
		g.keys = append(g.keys, operandOf(key.Expr, schema))
		g.firsts = append(g.firsts, g.keys[len(g.keys)-1].index)
	}
	for _, agg := range node.Aggs {
		arg, first := operandOf(agg.Arg, schema).compared(), -1
		if agg.Op == rel.First {
			first = arg.index
		}
		if agg.Distinct || agg.Op == rel.CountDistinct {
			seen := []sliding{{WindowColumn: rel.WindowColumn{Op: firstSeen}, arg: operand{index: arg.index}}}
			in = r.withPositions().slide(in, &windowing{by: append(slices.Clip(g.keys), arg), added: seen})
			arg.index = in.width() - 1
		}
		g.args, g.firsts = append(g.args, arg), append(g.firsts, first)
	}
	g.width = in.width()
	return g.foldAll(in)
}

func (g *grouping) prepare(b *engine.Batch, _ int, s *groupScratch) error {
	if _, err := g.hashKeys(g.keys, b, &s.keys); err != nil {
		return err
	}
	_, err := g.read(g.args, b, &s.args)
	return err
}

// foldAll reads all rows. Once memory is full, those of new groups are spilled, and their groups come last.
func (g *grouping) foldAll(in relation) (engine.Stream, error) {
	held := g.newGroups()
	var later *spill
	err := engine.Drain(g.ctx, in.Stream, g.prepare, func(b *engine.Batch, s *groupScratch) error {
		if later == nil && (len(g.keys) == 0 || !held.Full()) {
			return held.fold(b, s)
		}
		if later == nil {
			later = g.withPositions().newSpill(in.uses)
		}
		s.ids = held.Find(&s.keys.Keys, s.ids)
		return later.divert(b, &s.keys.Keys, s.ids, func(b *engine.Batch) error {
			if err := g.prepare(b, 0, s); err != nil {
				return err
			}
			return held.fold(b, s)
		})
	})
	var rest engine.Stream
	if later != nil {
		defer later.Close()
		if err == nil {
			rest, err = g.foldSpilled(later)
		}
	}
	switch {
	case err != nil:
		held.close()
		return engine.Stream{}, err
	case later != nil:
		return engine.Chain(held.rows(), rest), nil
	case len(g.keys) == 0 && held.Len() == 0:
		held.addEmpty()
	}
	return held.rows(), nil
}

// foldSpilled works out the groups of spilled rows, and returns them in the order of their first rows.
func (g *grouping) foldSpilled(rows *spill) (engine.Stream, error) {
	g = new(*g) // these groups show one more column
	g.positions = false
	results := g.newSorter(g.uses[g.node], textOperands(len(g.firsts)))
	g.firsts, g.width = append(slices.Clip(g.firsts), rows.ordinalColumn()), g.width+spillColumns
	some := g.newGroups()
	defer func() { some.close() }()
	restart := func() error {
		done := some
		some = g.newGroups()
		return results.addAll(done.rows())
	}
	err := replay(rows, g.prepare, func(b *engine.Batch, s *groupScratch) error { return some.fold(b, s) }, restart)
	if err == nil {
		err = restart()
	}
	if err != nil {
		results.Close()
		return engine.Stream{}, err
	}
	return results.Rows()
}

// groups is a hash table of groups, each with its first row, and the state of their aggregates.
type groups struct {
	*records.Table
	plan *grouping
	// aggregators has nil for an aggregate that shows the first row.
	aggregators []aggregator
}

func (g *grouping) newGroups() *groups {
	shown := make([]rel.Use, g.width)
	for _, column := range g.firsts {
		if column >= 0 {
			shown[column] = rel.UseCell
		}
	}
	held := &groups{Table: records.NewTable(layoutOf(shown, false), g.engine.budget), plan: g}
	for i, agg := range g.node.Aggs {
		held.aggregators = append(held.aggregators, g.newAggregator(agg, g.args[i], held.Account))
	}
	return held
}

func (h *groups) close() {
	h.Release()
	for _, a := range h.aggregators {
		if holder, ok := a.(interface{ Close() }); ok {
			holder.Close()
		}
	}
}

func (h *groups) fold(b *engine.Batch, s *groupScratch) error {
	const stateBytes = 32 // the most that an aggregate keeps for a group, besides text
	known := h.Len()
	s.ids = h.Assign(b, &s.keys.Keys, s.ids)
	h.Use((h.Len() - known) * len(h.aggregators) * stateBytes)
	for i, a := range h.aggregators {
		if a == nil {
			continue
		}
		a.grow(h.Len())
		if err := a.fold(s.ids, s.args.parts[i]); err != nil {
			return h.plan.locate(err, b, h.plan.node.Aggs[i].Name)
		}
	}
	return nil
}

// addEmpty adds the one group that has no keys, for an input with no rows.
func (h *groups) addEmpty() {
	var none records.Keys
	none.Encode(nil, 1)
	none.Hash()
	h.Assign(&engine.Batch{Rows: 1, Columns: slices.Repeat([]engine.Vector{{Cells: []engine.Cell{0}}}, h.Width)}, &none, nil)
	for _, a := range h.aggregators {
		if a != nil {
			a.grow(1)
		}
	}
}

// groupRange is some groups on their way out.
type groupRange struct {
	ids      []int32
	results  []result
	unpacker records.Unpacker
	batch    engine.Batch
}

// rows returns a row for each group. Closing the stream frees the groups.
func (h *groups) rows() engine.Stream {
	var spare engine.FreeList[groupRange]
	next := int32(0)
	return engine.Stream{OnClose: h.close, Next: func() (engine.Morsel, error) {
		if int(next) == h.Len() {
			return nil, io.EOF
		}
		out := spare.Get()
		if err := h.collect(next, out); err != nil {
			return nil, diag.InStep(err, h.plan.Log.Step())
		}
		next += int32(len(out.ids))
		return func(emit engine.Emit) error {
			defer spare.Put(out)
			return h.emit(out, emit)
		}, nil
	}}
}

// collect takes the aggregates of a batch of groups, from one on.
func (h *groups) collect(from int32, out *groupRange) error {
	const mostBytes = 1 << 20
	out.ids, out.results = out.ids[:0], engine.Resize(out.results, len(h.aggregators))
	for i := range out.results {
		out.results[i].reset()
	}
	end := int32(min(h.Len(), int(from)+records.BatchRows(len(h.plan.firsts))))
	for id, size := from, 0; id < end && size < mostBytes; id++ {
		out.ids, size = append(out.ids, id), 0
		for i, a := range h.aggregators {
			if a == nil {
				continue
			}
			if err := a.result(id, &out.results[i]); err != nil {
				return diag.Errorf("column %q: %w", h.plan.node.Aggs[i].Name, err)
			}
			size += len(out.results[i].cells.Data)
		}
	}
	return nil
}

func (h *groups) emit(out *groupRange, emit engine.Emit) error {
	g := h.plan
	out.batch = engine.Batch{Rows: len(out.ids), Columns: engine.Resize(out.batch.Columns, len(g.firsts))}
	clear(out.batch.Columns)
	for i, agg := range g.node.Aggs {
		if h.aggregators[i] != nil {
			out.batch.Columns[len(g.keys)+i] = out.results[i].vector(agg.Type(), g.Zone)
		}
	}
	for done := 0; done < len(out.ids); {
		first := h.Rows(out.ids[done:], &out.unpacker)
		part := out.batch.Slice(done, done+first.Rows)
		for i, column := range g.firsts {
			if column >= 0 {
				part.Columns[i] = first.Columns[column]
			}
		}
		if err := emit(part); err != nil {
			return err
		}
		done += first.Rows
	}
	return nil
}
