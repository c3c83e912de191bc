package local

import (
	"slices"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/store"
)

// backwards holds what each op that looks ahead comes to over the rows in reverse.
var backwards = map[rel.WindowOp]rel.WindowOp{
	rel.Lead: rel.Lag, rel.FillUp: rel.FillDown, rel.PartitionRows: firstCell, rel.PartitionSum: firstCell,
}

// soFar holds, for each op on a whole partition, the one whose result in the partition's last row it is.
var soFar = map[rel.WindowOp]rel.WindowOp{rel.PartitionRows: rel.RowNumber, rel.PartitionSum: rel.RunningSum}

// window streams if it looks back in the order of the input. Otherwise it sorts the rows first, and puts them back after.
func (r run) window(node *rel.Window) (engine.Stream, error) {
	schema, op := node.Input.Schema(), node.Added[0].Op
	w, order := &windowing{by: textOperands(node.Partition...), top: node.Top}, orderOf(node.Order, schema)
	_, reversed := backwards[op]
	r.limited = r.limited && len(order) == 0 && !reversed
	in, err := r.input(node.Input)
	if err != nil {
		return engine.Stream{}, err
	}
	for i, column := range node.Added {
		w.added = append(w.added, sliding{WindowColumn: column, arg: operandOf(column.Arg, schema), unused: r.uses[node][len(schema)+i] == 0})
		if reversed {
			w.added[i].Op = backwards[column.Op]
		}
	}
	if arg := w.added[0].arg; arg.as.Type.Finer {
		r.warnOfNanoseconds(schema, []int{arg.index})
	}
	if op == rel.PartitionOrder {
		w.added[0].Op, w.added[0].arg = firstCell, operand{index: len(schema)}
		return r.slide(in.numbered(), w).without(len(schema), len(schema)+1).Stream, nil
	}
	if op == rel.Rank || op == rel.DenseRank {
		w.ranking = order
	}
	if len(order) == 0 && !reversed {
		return r.slide(in, w).Stream, nil
	}
	if running, ok := soFar[op]; ok {
		column := sliding{WindowColumn: w.added[0].WindowColumn, arg: w.added[0].arg}
		column.Op = running
		in = r.slide(in, &windowing{by: w.by, added: []sliding{column}})
		w.added[0].arg, order = operand{index: in.width() - 1}, nil
	} else if node.Top > 0 {
		in = r.candidates(in, top{by: w.by, order: order, rows: node.Top, ties: op == rel.Rank})
	}
	in = in.numbered()
	number := in.width() - 1
	if reversed {
		order = append(order, operand{index: number})
		for i, o := range order {
			order[i].descending, order[i].nullsFirst = !o.descending, !o.nullsFirst
		}
	}
	slideInOrder := r.slideApart
	if node.Top > 0 {
		slideInOrder = r.slideInOrder
	}
	in, err = slideInOrder(in, order, w)
	if err != nil {
		return engine.Stream{}, err
	}
	return in.without(len(schema), number+1).Stream, nil
}

// slideInOrder is slide for numbered rows, which it takes in an order and gives back in their own.
func (r run) slideInOrder(in relation, order []operand, w *windowing) (relation, error) {
	number := in.width() - 1
	in, err := r.withPositions().sorted(in, order)
	if err != nil {
		return in, err
	}
	return r.sorted(r.slide(in, w), textOperands(number))
}

// slideApart is slideInOrder for a window that keeps all rows. They wait in a table, and only the columns that it reads are sorted.
func (r run) slideApart(in relation, order []operand, w *windowing) (relation, error) {
	number, waiting, results := in.width()-1, store.NewTable(in.width()), store.NewTable(len(w.added))
	if err := waiting.Append(r.ctx, in.Stream); err != nil {
		return in, err
	}
	read := make([]rel.Use, in.width())
	for _, o := range slices.Concat(w.by, order, w.operands(), textOperands(number)) {
		if o.index >= 0 {
			read[o.index] = rel.UseCell
		}
	}
	r.positions = false
	slid, err := r.slideInOrder(relation{waiting.Part(0, waiting.Len(), read), read}, order, w)
	if err != nil {
		return in, err
	}
	if err := results.Append(r.ctx, slid.without(0, in.width()).Stream); err != nil {
		return in, err
	}
	return in.widened(engine.Map(waiting.Rows(), func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
		first, done := ordinalAt(b.Columns[number], 0), 0
		return engine.Each(r.ctx, results.Range(first, first+int64(b.Rows)), func(added *engine.Batch) error {
			done += added.Rows
			return emit(b.Slice(done-added.Rows, done).With(added.Columns...))
		})
	}), len(w.added)), nil
}
