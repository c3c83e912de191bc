package trace

import (
	"context"

	"github.com/bits-and-blooms/bitset"

	"decant/engine/rel"
)

// pairs returns the left and the right row of each of a join's first rows. A join that only filters gives no right ones.
func (t Tracer) pairs(ctx context.Context, node *rel.Join, count int) (left, right numbers, err error) {
	probe := rel.WithInputs(node, withNumber(node.Left), withNumber(node.Right))
	columns := []int{len(node.Left.Schema())}
	if !node.OnlyFilters() {
		columns = append(columns, columns[0]+1+len(node.Right.Schema()))
	}
	_, sides, err := t.read(ctx, probe, count, columns...)
	if err != nil {
		return nil, nil, err
	}
	return sides[0], append(sides, nil)[1], nil
}

// matches returns all pairs of rows that a join matches, whichever it keeps.
func (t Tracer) matches(ctx context.Context, node *rel.Join) (left, right numbers, err error) {
	inner := *node
	inner.Kind = rel.InnerJoin
	return t.pairs(ctx, &inner, allRows)
}

// join traces a cell to the side that it is from. The null of a side with no match comes from the other side's keys.
func (t Tracer) join(ctx context.Context, node *rel.Join, asked Cells) ([]Cells, error) {
	left, right, err := t.pairs(ctx, node, asked.end())
	if err != nil {
		return nil, err
	}
	sides := []Cells{noCells(node.Left), noCells(node.Right)}
	if node.OnlyFilters() {
		before := once(left.of)
		sides[0].add(before(asked.rows))
		for column, rows := range asked.columns {
			sides[0].add(before(rows), column)
		}
		if node.Kind == rel.SemiJoin && asked.rows != nil {
			err = t.addPartners(ctx, node, sides[0].rows, &sides[1])
		}
		return sides, err
	}
	keys := [][]int{rel.ColumnsIn(node.Exprs()[0]...), rel.ColumnsIn(node.Exprs()[1]...)}
	parents, column := []numbers{left, right}, 0
	for side, own := range parents {
		other := 1 - side
		before := once(own.of)
		lone := once(func(rows *bitset.BitSet) *bitset.BitSet { return parents[other].of(own.lacking(rows)) })
		sides[side].add(before(asked.rows))
		for from := range sides[side].columns {
			sides[side].add(before(asked.columns[column]), from)
			sides[other].add(lone(asked.columns[column]), keys[other]...)
			column++
		}
	}
	for _, rows := range asked.columns[column:] { // The status and the score.
		sides[0].add(left.of(rows), keys[0]...)
		sides[1].add(right.of(rows), keys[1]...)
	}
	return sides, nil
}

// addPartners adds the right rows that some left rows match.
func (t Tracer) addPartners(ctx context.Context, node *rel.Join, rows *bitset.BitSet, cells *Cells) error {
	left, right, err := t.matches(ctx, node)
	partners := new(bitset.BitSet)
	for pair, row := range left {
		if rows.Test(uint(row)) {
			partners.Set(uint(right[pair]))
		}
	}
	cells.add(partners)
	return err
}
