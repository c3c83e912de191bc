package local

import (
	"context"
	"fmt"

	"decant/engine"
	"decant/engine/rel"
)

func init() {
	implement(run.transpose)
	implement(run.remark)
}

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
				return blame(r.Log.Step(), fmt.Errorf("the input had %d rows when the columns were named, and now has %d", len(row)-1, len(column.Cells)))
			}
			row[0] = out.AddString(names[node.Turned[i]], engine.Bare)
			for n, cell := range column.Cells {
				row[n+1] = out.Adopt(cell, column.Data)
			}
			if out.AddRow(row, 0); out.Full() {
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
func (r run) wholeColumns(node rel.Node, positions []int) ([]engine.Vector, error) {
	const cellBytes = 8
	in, err := r.open(node)
	if err != nil {
		return nil, err
	}
	columns, held := make([]engine.Vector, len(positions)), 0
	return columns, engine.Each(r.ctx, in, func(b *engine.Batch) error {
		if held += b.TextBytes() + b.Rows*len(columns)*cellBytes; held > maxTransposeBytes {
			return blame(r.Log.Step(), fmt.Errorf("the table is larger than the limit of %d GB; unpivot has no such limit", maxTransposeBytes>>30))
		}
		for i, position := range positions {
			to, from := &columns[i], b.Columns[position]
			for _, cell := range from.Cells {
				to.Cells = append(to.Cells, engine.NewCell(len(to.Data), cell.Size(), cell.Form()))
				to.Data = append(to.Data, cell.In(from.Data)...)
			}
		}
		return nil
	})
}

func (r run) remark(node *rel.Note) (engine.Stream, error) {
	for _, note := range node.Notes {
		r.Log.Notef(0, "%s", note)
	}
	return r.open(node.Input)
}
