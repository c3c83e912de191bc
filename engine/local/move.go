package local

import (
	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
)

// typed checks the guessed types that the outcome depends on.
func (r run) typed(node *rel.Typed) (engine.Stream, error) {
	var doubtful []int
	for i, guessed := range node.Guessed {
		if guessed && r.uses[node][i].Typed() && !r.Head {
			doubtful = append(doubtful, i)
		}
	}
	in, err := r.open(node.Input)
	if err != nil || doubtful == nil {
		return in, err
	}
	return engine.Map(in, func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
		for _, i := range doubtful {
			if !cells.AllFit(b.Columns[i], node.Columns[i].Type, node.Pinned[i]) {
				return engine.ErrWrongGuess
			}
		}
		return emit(b)
	}), nil
}

func (r run) pick(node *rel.Project) (engine.Stream, error) {
	positions := make([]int, len(node.Fields))
	for i, field := range node.Fields {
		positions[i] = field.Expr.(rel.Ref).Index
	}
	return r.arrange(node.Input, positions)
}

// arrange gives the input's columns at the given positions. -1 gives nulls.
func (r run) arrange(input rel.Node, positions []int) (engine.Stream, error) {
	type scratch struct {
		out   engine.Batch
		nulls []engine.Cell
	}
	in, err := r.open(input)
	if err != nil {
		return in, err
	}
	return engine.Map(in, func(b *engine.Batch, s *scratch, emit engine.Emit) error {
		s.out = engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: engine.Resize(s.out.Columns, len(positions))}
		for i, position := range positions {
			if position >= 0 {
				s.out.Columns[i] = b.Columns[position]
			} else {
				s.nulls = engine.Resize(s.nulls, b.Rows)
				s.out.Columns[i] = engine.Vector{Cells: s.nulls}
			}
		}
		return emit(&s.out)
	}), nil
}

func (r run) union(node *rel.Union) (engine.Stream, error) {
	open := func(part int) (engine.Stream, error) {
		return r.arrange(node.Parts[part], node.Parts[part].Schema().Positions(node.Schema()))
	}
	// An assertion is checked when it is opened, which has to be before the first part gives a row.
	early := map[int]engine.Stream{}
	rows := engine.Concat(len(node.Parts), func(part int) (engine.Stream, error) {
		if opened, ok := early[part]; ok {
			delete(early, part)
			return opened, nil
		}
		return open(part)
	}).AfterClose(func() {
		for _, opened := range early {
			opened.Close()
		}
	})
	for i, part := range node.Parts {
		if rel.Holds[*rel.Assert](part) {
			opened, err := open(i)
			if err != nil {
				rows.Close()
				return engine.Stream{}, err
			}
			early[i] = opened
		}
	}
	return rows, nil
}

func (r run) limit(node *rel.Limit) (engine.Stream, error) {
	in, err := r.open(node.Input)
	if err != nil {
		return in, err
	}
	return engine.Take(in, node.Offset, node.Count), nil
}

// gathered is the scratch of an operator that repeats or drops rows.
type gathered struct {
	rows  []int32 // for each output row, its input row
	batch engine.Batch
	cells [][]engine.Cell
	place []engine.Position
}

// start begins an output batch of the given width, with one row for each of g.rows.
func (g *gathered) start(in *engine.Batch, width int, places bool) {
	g.batch = engine.Batch{Rows: len(g.rows), Columns: engine.Resize(g.batch.Columns, width)}
	clear(g.batch.Columns)
	g.cells = engine.Resize(g.cells, width)
	if places && in.Positions != nil {
		g.place = engine.Gather(g.place, in.Positions, g.rows)
		g.batch.Positions = g.place
	}
}

// take fills an output column from an input column.
func (g *gathered) take(to int, from engine.Vector) {
	if from.Cells != nil {
		g.cells[to] = engine.Gather(g.cells[to], from.Cells, g.rows)
		g.batch.Columns[to] = engine.Vector{Data: from.Data, Cells: g.cells[to]}
	}
}

// blank returns an output column's cells for the caller to set.
func (g *gathered) blank(to int, data []byte) []engine.Cell {
	g.cells[to] = engine.Resize(g.cells[to], len(g.rows))
	g.batch.Columns[to] = engine.Vector{Data: data, Cells: g.cells[to]}
	return g.cells[to]
}
