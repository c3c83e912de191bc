package trace

import (
	"context"

	"github.com/bits-and-blooms/bitset"

	"decant/engine/rel"
)

// window traces an added cell to the rows of its frame. A number or rank comes from the row's own place in the order.
func (t Tracer) window(ctx context.Context, node *rel.Window, asked Cells) (Cells, error) {
	width := len(node.Input.Schema())
	cells := Cells{columns: append([]*bitset.BitSet(nil), asked.columns[:width]...), rows: asked.rows}
	w := &frames{tracer: t, node: node, neighbours: map[rel.WindowColumn]numbers{}}
	for i, added := range node.Added {
		rows := asked.columns[width+i]
		if rows == nil {
			continue
		}
		frame, err := w.of(ctx, added, rows)
		if err != nil {
			return Cells{}, err
		}
		columns := rel.ColumnsIn(added.Arg)
		if added.Op == rel.Rank || added.Op == rel.DenseRank || added.Op == rel.RowNumber {
			for _, key := range node.Order {
				columns = append(columns, rel.ColumnsIn(key.Expr)...)
			}
		}
		cells.add(frame, columns...)
	}
	return cells, nil
}

// frames finds the rows that a window's columns are worked out from.
type frames struct {
	tracer     Tracer
	node       *rel.Window
	neighbours map[rel.WindowColumn]numbers
}

func (f *frames) of(ctx context.Context, added rel.WindowColumn, rows *bitset.BitSet) (*bitset.BitSet, error) {
	switch added.Op {
	case rel.Lag, rel.Lead:
		others, err := f.neighbour(ctx, added.Op, added.Offset)
		if err != nil {
			return nil, err
		}
		return others.of(rows).Union(others.lacking(rows)), nil
	case rel.Difference, rel.RelativeChange:
		others, err := f.neighbour(ctx, rel.Lag, added.Offset)
		if err != nil {
			return nil, err
		}
		return others.of(rows).Union(rows), nil
	case rel.FillDown:
		return f.nearestFilled(ctx, rel.Lag, added.Arg, rows)
	case rel.FillUp:
		return f.nearestFilled(ctx, rel.Lead, added.Arg, rows)
	case rel.RunningSum, rel.MovingSum, rel.MovingMean, rel.MovingMin, rel.MovingMax:
		return f.stretch(ctx, rel.Lag, added.Rows, rows)
	case rel.PartitionSum, rel.PartitionRows:
		before, err := f.stretch(ctx, rel.Lag, 0, rows)
		if err != nil {
			return nil, err
		}
		return f.stretch(ctx, rel.Lead, 0, before)
	}
	return rows, nil
}

// neighbour returns, for each row, the one of its partition that lies some rows before or after it.
func (f *frames) neighbour(ctx context.Context, side rel.WindowOp, offset int) (numbers, error) {
	input, width := withNumber(f.node.Input), len(f.node.Input.Schema())
	added := rel.WindowColumn{Op: side, Offset: offset, Arg: input.Schema().Ref(width)}
	if f.neighbours[added] == nil {
		probe := &rel.Window{Unary: rel.Over(input), Partition: f.node.Partition, Order: f.node.Order, Added: []rel.WindowColumn{added}}
		_, found, err := f.tracer.read(ctx, probe, allRows, width+1)
		if err != nil {
			return nil, err
		}
		f.neighbours[added] = found[0]
	}
	return f.neighbours[added], nil
}

// stretch returns the rows that lie within a length of some rows on one side, those included. A length of 0 has no end.
func (f *frames) stretch(ctx context.Context, side rel.WindowOp, length int, rows *bitset.BitSet) (*bitset.BitSet, error) {
	next, err := f.neighbour(ctx, side, 1)
	if err != nil {
		return nil, err
	}
	found := rows.Clone()
	for row := range each(rows) {
		// Another of the rows reaches further than this one, so each row is passed once.
		for at, taken := next[row], 1; at != none && taken != length && !rows.Test(uint(at)); at, taken = next[at], taken+1 {
			found.Set(uint(at))
		}
	}
	return found, nil
}

// nearestFilled returns, for each of some rows, the nearest on one side that has a cell. A row with none stands for itself.
func (f *frames) nearestFilled(ctx context.Context, side rel.WindowOp, arg rel.Expr, rows *bitset.BitSet) (*bitset.BitSet, error) {
	filled, err := f.tracer.filled(ctx, f.node.Input, arg)
	if err != nil || filled.IsSuperSet(rows) {
		return rows, err
	}
	next, err := f.neighbour(ctx, side, 1)
	if err != nil {
		return nil, err
	}
	found := rows.Intersection(filled)
	for row := range each(rows.Difference(filled)) {
		at := next[row]
		for at != none && !filled.Test(uint(at)) && !rows.Test(uint(at)) {
			at = next[at]
		}
		if at == none {
			found.Set(uint(row))
		} else if filled.Test(uint(at)) {
			found.Set(uint(at))
		}
	}
	return found, nil
}
