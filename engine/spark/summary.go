package spark

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/spark/connect"
	"decant/engine/spark/sparksql"
)

// witness is a cell that stands for count others of its shape.
type witness struct {
	cell  engine.Cell
	count int64
}

// Summarize passes visit a few made-up rows whose cells have the types, and JSON keys, that all of a plan's would show.
// It costs the cluster one pass over the data.
func (e *Engine) Summarize(ctx context.Context, plan rel.Node, pass engine.Pass, visit engine.Emit) error {
	columns := make([][]witness, len(plan.Schema()))
	if len(columns) == 0 {
		return nil
	}
	out := engine.NewBuilder(len(columns))
	defer out.Release()
	err := e.run(ctx, plan, pass, rel.UseCell, func(query *sparksql.Query) error {
		return e.client.Query(ctx, connect.SQL(query.Witnesses()), func(b *engine.Batch) error {
			for row := range b.Rows {
				index, _ := strconv.Atoi(string(b.Columns[0].Bytes(row))) // the query wrote both numbers
				count, _ := strconv.ParseInt(string(b.Columns[3].Bytes(row)), 10, 64)
				cell := out.Add(b.Columns[1].Bytes(row), formOf(b.Columns[2].Bytes(row)))
				columns[index] = append(columns[index], witness{cell: cell, count: count})
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	batch := &engine.Batch{Rows: 1}
	for _, witnesses := range columns {
		batch.Columns = append(batch.Columns, engine.Vector{Data: out.Data, Cells: inProportion(witnesses)})
		batch.Rows = max(batch.Rows, len(batch.Columns[len(batch.Columns)-1].Cells))
	}
	for i := range batch.Columns {
		column := &batch.Columns[i]
		column.Cells = append(column.Cells, make([]engine.Cell, batch.Rows-len(column.Cells))...)
	}
	return visit(batch)
}

// inProportion returns each witness once, and then the common ones again, since a type goes by the majority.
func inProportion(witnesses []witness) (cells []engine.Cell) {
	const repeats = 2000
	var total int64
	for _, w := range witnesses {
		cells = append(cells, w.cell)
		total += w.count
	}
	slices.SortStableFunc(witnesses, func(a, b witness) int { return cmp.Compare(b.count, a.count) })
	for _, w := range witnesses {
		cells = append(cells, slices.Repeat([]engine.Cell{w.cell}, int((w.count-1)*repeats/max(total, repeats)))...)
	}
	return cells
}
