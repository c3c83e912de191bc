package local

import (
	"context"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// maxTransposeBytes bounds the cells that a transposition holds, all of which are in memory at once.
const maxTransposeBytes = 1 << 30

func (r run) transpose(node *rel.Transpose) (engine.Stream, error) {
	return engine.Produce(r.ctx, func(ctx context.Context, send func(engine.Morsel) error) error {
		r.ctx = ctx
		columns, err := r.wholeColumns(node.Input, node.Turned)
		if err != nil {
			return err
		}
		out, row := engine.NewBuilder(len(node.Columns)), make([]engine.Cell, len(node.Columns))
		names := node.Input.Schema().Names()
		for i, column := range columns {
			if len(column.Cells) != len(row)-1 {
				err := diag.Errorf("the input had %d rows when the columns were named, and now has %d", len(row)-1, len(column.Cells))
				return diag.InStep(err, r.Log.Step())
			}
			row[0] = out.AddString(names[node.Turned[i]], engine.Bare)
			for n, cell := range column.Cells {
				row[n+1] = out.Adopt(cell, column.Data)
			}
			out.AddRow(row, 0)
			if out.Full() {
				if err := send(out.Morsel()); err != nil {
					return err
				}
				out = engine.NewBuilder(len(row))
			}
		}
		return send(out.Morsel())
	}), nil
}

// wholeColumns reads some of a node's columns into memory.
func (r run) wholeColumns(node rel.Node, indexes []int) ([]engine.Vector, error) {
	const cellBytes = 8
	in, err := r.open(node)
	if err != nil {
		return nil, err
	}
	columns, held := make([]engine.Vector, len(indexes)), 0
	return columns, engine.Each(r.ctx, in, func(b *engine.Batch) error {
		held += b.TextBytes() + b.Rows*len(columns)*cellBytes
		if held > maxTransposeBytes {
			return diag.InStep(diag.Errorf("the table is larger than the limit of %d GB", maxTransposeBytes>>30).
				Hintf("unpivot has no such limit"), r.Log.Step())
		}
		for i, index := range indexes {
			to, from := &columns[i], b.Columns[index]
			for _, cell := range from.Cells {
				to.Cells = append(to.Cells, engine.NewCell(len(to.Data), cell.Size(), cell.Form()))
				to.Data = append(to.Data, cell.In(from.Data)...)
			}
		}
		return nil
	})
}
