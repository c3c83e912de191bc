package trace

import (
	"bytes"
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"decant/engine"
	"decant/engine/rel"
)

// group traces a key to all rows of its group, and an aggregate to the cells that counted.
func (t Tracer) group(ctx context.Context, node *rel.Aggregate, asked Cells) (Cells, error) {
	groups, err := t.groupsOf(ctx, node, asked.Rows())
	if err != nil {
		return Cells{}, err
	}
	members := once(func(wanted *bitset.BitSet) *bitset.BitSet {
		found := bitset.New(uint(len(groups)))
		for row, group := range groups {
			if group != none && wanted.Test(uint(group)) {
				found.Set(uint(row))
			}
		}
		return found
	})
	cells := noCells(node.Input)
	cells.add(members(asked.rows))
	for column, key := range node.Keys {
		cells.add(members(asked.columns[column]), rel.ColumnsIn(key.Expr)...)
	}
	for i, agg := range node.Aggs {
		rows := members(asked.columns[len(node.Keys)+i])
		if rows == nil {
			continue
		}
		counted, err := t.counted(ctx, node, agg, rows, groups)
		if err != nil {
			return Cells{}, err
		}
		// A group's null, or its count of 0, comes from all that were passed over.
		passedOver := members(groups.of(rows).Difference(groups.of(counted)))
		cells.add(counted.Union(passedOver), rel.ColumnsIn(agg.Arg)...)
	}
	return cells, nil
}

// groupsOf returns the group of each input row, or none unless that is among the wanted.
func (t Tracer) groupsOf(ctx context.Context, node *rel.Aggregate, wanted *bitset.BitSet) (groups numbers, err error) {
	keys := rel.NewProject(node.Input, node.Keys)
	distinct := &rel.Aggregate{Unary: rel.Over(keys), Keys: keys.Schema().Refs(keys.Schema().All())}
	numberOf := map[string]int{"": 0} // With no keys there is one group.
	var key []byte
	keyOf := func(b *engine.Batch, row int) []byte {
		key = engine.AppendTexts(key[:0], b.Columns, row)
		return key
	}
	if len(node.Keys) > 0 {
		err = t.scan(ctx, first(distinct, Cells{rows: wanted}.end()), func(b *engine.Batch, row, number int) {
			if wanted.Test(uint(number)) {
				numberOf[string(keyOf(b, row))] = number
			}
		})
	}
	if err != nil {
		return nil, err
	}
	err = t.scan(ctx, keys, func(b *engine.Batch, row, _ int) {
		group, found := numberOf[string(keyOf(b, row))]
		if !found {
			group = none
		}
		groups = append(groups, group)
	})
	return groups, err
}

// counted returns those of some groups' rows that gave an aggregate its value.
func (t Tracer) counted(ctx context.Context, node *rel.Aggregate, agg rel.Agg, rows *bitset.BitSet, groups numbers) (*bitset.BitSet, error) {
	showsKey := agg.Op == rel.First && slices.ContainsFunc(node.Keys, func(key rel.Field) bool { return key.Name == agg.Name })
	switch {
	case showsKey || agg.Arg == nil || agg.Op == rel.List:
		return rows, nil
	case agg.Op == rel.First || agg.Op == rel.Last:
		taken := map[int]int{}
		for row := range each(rows) {
			if _, known := taken[groups[row]]; !known || agg.Op == rel.Last {
				taken[groups[row]] = row
			}
		}
		found := new(bitset.BitSet)
		for _, row := range taken {
			found.Set(uint(row))
		}
		return found, nil
	}
	filled, err := t.filled(ctx, node.Input, agg.Arg)
	if err != nil {
		return nil, err
	}
	rows = rows.Intersection(filled)
	if agg.Op != rel.Min && agg.Op != rel.Max {
		return rows, nil
	}
	extremes, err := t.extremes(ctx, node, agg)
	return rows.Intersection(extremes), err
}

// filled returns the rows in which the cells that an expression reads are not all null. A blank is a null number, but it is text.
func (t Tracer) filled(ctx context.Context, node rel.Node, arg rel.Expr) (*bitset.BitSet, error) {
	_, asRead := arg.(rel.Ref)
	takesBlanks := asRead || arg.Type().Kind.IsText()
	rows := new(bitset.BitSet)
	err := t.scan(ctx, only(node, rel.ColumnsIn(arg)...), func(b *engine.Batch, row, number int) {
		for _, column := range b.Columns {
			if !column.Cells[row].IsNull() && (takesBlanks || len(bytes.TrimSpace(column.Bytes(row))) > 0) {
				rows.Set(uint(number))
			}
		}
	})
	return rows, err
}

// extremes returns the rows that hold the least or the greatest value of their group.
func (t Tracer) extremes(ctx context.Context, node *rel.Aggregate, agg rel.Agg) (*bitset.BitSet, error) {
	schema := node.Input.Schema()
	keyed := rel.NewProject(node.Input, append(schema.Refs(schema.All()), node.Keys...))
	ranked := &rel.Window{
		Unary: rel.Over(keyed), Partition: keyed.Schema().All()[len(schema):], Top: 1,
		Order: []rel.SortKey{{Expr: agg.Arg, Descending: agg.Op == rel.Max}}, Added: []rel.WindowColumn{{Op: rel.Rank}},
	}
	winners, _, err := t.read(ctx, t.overNumbers(ranked), allRows)
	return winners.all(), err
}

// pivot traces a cell to its one row. One that no row gave comes from the group's keys.
func (t Tracer) pivot(ctx context.Context, node *rel.Pivot, asked Cells) (Cells, error) {
	probe := *node
	probe.Input, probe.Values, probe.Fill = withNumber(node.Input), []int{len(node.Input.Schema())}, nil
	probe.Columns = slices.Concat(node.Columns[:len(node.By)], rel.Untyped(make([]string, len(node.Keys))))
	_, byKey, err := t.read(ctx, &probe, asked.end(), probe.Columns.All()[len(node.By):]...)
	if err != nil {
		return Cells{}, err
	}
	members := once(func(rows *bitset.BitSet) *bitset.BitSet {
		found := new(bitset.BitSet)
		for _, parents := range byKey {
			found.InPlaceUnion(parents.of(rows))
		}
		return found
	})
	cells := noCells(node.Input)
	cells.add(members(asked.rows))
	for i, column := range node.By {
		cells.add(members(asked.columns[i]), column)
	}
	for v, column := range node.Values {
		for k, parents := range byKey {
			rows := asked.columns[node.ColumnOf(v, k)]
			cells.add(parents.of(rows), column)
			if empty := parents.lacking(rows); empty.Any() {
				cells.add(members(empty), node.By...)
			}
		}
	}
	return cells, nil
}
