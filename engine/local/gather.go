package local

import "decant/engine"

// gathered is the scratch of an operator that repeats or drops rows.
type gathered struct {
	rows         []int32 // for each output row, its input row
	batch        engine.Batch
	cells        [][]engine.Cell
	rowPositions []engine.Position
}

// start begins an output batch of the given width, with one row for each of g.rows.
func (g *gathered) start(in *engine.Batch, width int, positions bool) {
	g.batch = engine.Batch{Rows: len(g.rows), Columns: engine.Resize(g.batch.Columns, width)}
	clear(g.batch.Columns)
	g.cells = engine.Resize(g.cells, width)
	if positions && in.Positions != nil {
		g.rowPositions = engine.Gather(g.rowPositions, in.Positions, g.rows)
		g.batch.Positions = g.rowPositions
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

// emitRows passes on the rows of a batch that g.rows lists, each at most once.
func (g *gathered) emitRows(b *engine.Batch, emit engine.Emit) error {
	switch len(g.rows) {
	case 0:
		return nil
	case b.Rows:
		return emit(b)
	}
	g.start(b, len(b.Columns), true)
	for i, column := range b.Columns {
		g.take(i, column)
	}
	return emit(&g.batch)
}
