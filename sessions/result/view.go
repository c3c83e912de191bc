package result

import (
	"context"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/store"
)

// View is rows that can be read from any point: a stored table, and the operators that make them from it.
// Unpivoting or picking columns again is quicker than reading the outcome back,
// and gives the number of rows with no work, so the rows of those operators are never stored.
type View struct {
	table   *store.Table
	columns rel.Schema // the table's
	// apply puts the operators over the table's rows, each of which gives fanOut rows.
	apply  func(rel.Node) rel.Node
	fanOut int64
}

// ViewOf returns the view of a table's own rows.
func ViewOf(table *store.Table, columns rel.Schema) View {
	return View{table: table, columns: columns, fanOut: 1, apply: func(node rel.Node) rel.Node { return node }}
}

// ViewThrough returns the view of a node that only rearranges materialised cells, and the log of making those.
// For any other node the log is nil.
func ViewThrough(node rel.Node, materialized func(rel.Node) *store.Materialized) (View, *engine.Log) {
	if stored := materialized(node); stored != nil {
		return ViewOf(stored.Table, node.Schema()), stored.Log
	}
	rearranging, ok := node.(rel.Rearranging)
	if !ok || rearranging.FanOut() == 0 {
		return View{}, nil
	}
	view, log := ViewThrough(node.Inputs()[0], materialized)
	below := view.apply
	view.apply = func(table rel.Node) rel.Node { return rearranging.Over(below(table)) }
	view.fanOut *= int64(rearranging.FanOut())
	return view, log
}

// Store is where rows are materialised.
type Store interface {
	Materialized(node rel.Node) *store.Materialized
	Materialize(ctx context.Context, node rel.Node, pass engine.Pass) (*store.Materialized, error)
}

// StoredView returns the view of all rows of a node, and the log of making them. It materialises them unless ViewThrough has a view.
func StoredView(ctx context.Context, in Store, node rel.Node, pass engine.Pass) (View, *engine.Log, error) {
	if view, log := ViewThrough(node, in.Materialized); log != nil {
		return view, log, nil
	}
	stored, err := in.Materialize(ctx, node, pass)
	if err != nil {
		return View{}, nil, err
	}
	return ViewOf(stored.Table, node.Schema()), stored.Log, nil
}

func (v View) len() int64 { return v.table.Len() * v.fanOut }

// plan returns the plan of the rows in [from, to).
func (v View) plan(from, to int64) rel.Node {
	node := v.apply(&engine.Scan{Source: &tablePart{v.table, from / v.fanOut, (to + v.fanOut - 1) / v.fanOut}, Columns: v.columns})
	if from%v.fanOut == 0 && to%v.fanOut == 0 {
		return node
	}
	return &rel.Limit{Unary: rel.Over(node), Offset: from % v.fanOut, Count: to - from}
}

// tablePart is the engine.Source of a table's rows in [from, to).
type tablePart struct {
	table    *store.Table
	from, to int64
}

func (*tablePart) String() string { return "stored rows" }

func (p *tablePart) Rows(_ context.Context, _ engine.Pass, uses []rel.Use) (engine.Stream, error) {
	return p.table.Part(p.from, p.to, uses), nil
}
