// Package trace finds the rows behind a result, from its last operator back to its sources.
//
// A replay records nothing for it. Each operator answers on demand, mostly by running again over rows that carry their numbers.
package trace

import (
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// Tracer traces plans that give the same rows each time that they are read.
type Tracer struct {
	// Open runs a plan, and tells the position of each row.
	Open func(ctx context.Context, plan rel.Node) (engine.Stream, error)
}

// Cells is some cells of a node, and some of its rows as such. A count comes from rows, for example, and from no cell.
// Sets may be shared, so none is changed once it is here.
type Cells struct {
	columns []*bitset.BitSet // the row numbers in each column, or nil
	rows    *bitset.BitSet
}

func noCells(node rel.Node) Cells { return Cells{columns: make([]*bitset.BitSet, len(node.Schema()))} }

// Cell returns one cell of a node. Rows count from 0.
func Cell(node rel.Node, row int64, column int) Cells {
	cells := noCells(node)
	cells.columns[column] = new(bitset.BitSet).Set(uint(row))
	return cells
}

// Row returns one row of a node, with all its cells.
func Row(node rel.Node, row int64) Cells { return Rows(node, new(bitset.BitSet).Set(uint(row))) }

// Rows returns some rows of a node, with all their cells.
func Rows(node rel.Node, rows *bitset.BitSet) Cells {
	return Cells{columns: slices.Repeat([]*bitset.BitSet{rows}, len(node.Schema())), rows: rows}
}

// RowsAsSuch returns some rows of a node without their cells. They lead to the rows that they were made from,
// and not to those that only lent them a cell, as the row above does in a fill.
func RowsAsSuch(node rel.Node, rows *bitset.BitSet) Cells {
	cells := noCells(node)
	cells.add(rows)
	return cells
}

// Has reports whether a cell is among them.
func (c Cells) Has(row uint, column int) bool {
	return c.columns[column] != nil && c.columns[column].Test(row)
}

// Rows returns the rows that hold any of them.
func (c Cells) Rows() *bitset.BitSet {
	all, seen := new(bitset.BitSet), map[*bitset.BitSet]bool{nil: true}
	for _, set := range append(slices.Clip(c.columns), c.rows) {
		if !seen[set] {
			seen[set] = true
			all.InPlaceUnion(set)
		}
	}
	return all
}

// end returns the number after that of the last row.
func (c Cells) end() int {
	rows := c.Rows()
	if last, any := rows.PreviousSet(rows.Len() - 1); any {
		return int(last) + 1
	}
	return 0
}

// add adds the cells of some rows in some columns or, with no column, the rows as such.
func (c *Cells) add(rows *bitset.BitSet, columns ...int) {
	if len(columns) == 0 {
		c.rows = union(c.rows, rows)
	}
	for _, column := range columns {
		c.columns[column] = union(c.columns[column], rows)
	}
}

func union(a, b *bitset.BitSet) *bitset.BitSet {
	switch {
	case b == nil || a == b || b.None():
		return a
	case a == nil:
		return b
	}
	return a.Union(b)
}

// Layer is the traced cells of a step or a source.
type Layer struct {
	Node rel.Node
	Cells
	// Name is that of the step, or of the source.
	Name     string
	IsSource bool
}

// Opaque is the error for a step that cannot tell which rows gave which.
type Opaque struct{ Step diag.Step }

func (o *Opaque) Error() string {
	return o.Step.String() + ": this step cannot tell which rows made its own"
}

// Back returns the layers that hold what made some cells of a node: the node's own first, each before those that
// it reads, and a main input's before another's. With an *Opaque it still returns all that can be told.
func (t Tracer) Back(ctx context.Context, root rel.Node, cells Cells) (layers []Layer, opaque error) {
	asked, steps := map[rel.Node]Cells{root: cells}, map[rel.Node]diag.Step{}
	for _, node := range readersFirst(root) {
		own, reached := asked[node]
		if !reached || own.end() == 0 {
			continue
		}
		delete(asked, node)
		if scan := scanOf(node); scan != nil {
			layers = append(layers, Layer{Node: node, Cells: own, Name: scan.Source.String(), IsSource: true})
			continue
		}
		if step, ok := node.(*rel.Step); ok {
			layers, steps[node] = append(layers, Layer{Node: node, Cells: own, Name: step.Label.String()}), step.Label
		}
		if !tells(node) {
			opaque = &Opaque{steps[node]}
			continue
		}
		answers, err := t.answer(ctx, node, own)
		if err != nil {
			return nil, err
		}
		for i, answer := range answers {
			input := node.Inputs()[i]
			if other, known := asked[input]; known {
				answer.add(other.rows)
				for column, rows := range other.columns {
					answer.add(rows, column)
				}
			}
			asked[input], steps[input] = answer, steps[node]
		}
	}
	return layers, opaque
}

// scanOf returns the scan that a node is, with or without its types, or nil.
func scanOf(node rel.Node) *engine.Scan {
	if typed, ok := node.(*rel.Typed); ok {
		return scanOf(typed.Input)
	}
	scan, _ := node.(*engine.Scan)
	return scan
}

// readersFirst returns each node of a plan once, after all that read it.
func readersFirst(root rel.Node) (order []rel.Node) {
	seen := map[rel.Node]bool{}
	var visit func(rel.Node)
	visit = func(node rel.Node) {
		if seen[node] {
			return
		}
		seen[node] = true
		for _, input := range slices.Backward(node.Inputs()) {
			visit(input)
		}
		order = append(order, node)
	}
	visit(root)
	slices.Reverse(order)
	return order
}

// Read returns a layer's traced rows, with all their cells.
func (t Tracer) Read(ctx context.Context, layer Layer) (engine.Stream, error) {
	return t.pick(ctx, layer.Node, layer.Rows())
}

func (t Tracer) pick(ctx context.Context, node rel.Node, rows *bitset.BitSet) (engine.Stream, error) {
	all, err := t.Open(ctx, first(node, Cells{rows: rows}.end()))
	if err != nil {
		return all, err
	}
	return engine.Keep(all, func(number int) bool { return rows.Test(uint(number)) }), nil
}
