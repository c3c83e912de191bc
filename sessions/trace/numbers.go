package trace

import (
	"context"
	"math"
	"strconv"

	"github.com/bits-and-blooms/bitset"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// This file holds the two ways in which a row carries its number through an operator: as its position, and in a column.

// numbers holds, for each row of a node, the number of a row of its input, or none.
type numbers []int

const (
	none    = -1
	allRows = math.MaxInt
)

// of returns the input rows of some rows.
func (n numbers) of(rows *bitset.BitSet) *bitset.BitSet {
	found := new(bitset.BitSet)
	for row := range each(rows) {
		if n[row] != none {
			found.Set(uint(n[row]))
		}
	}
	return found
}

// lacking returns those of some rows that have no input row.
func (n numbers) lacking(rows *bitset.BitSet) *bitset.BitSet {
	found := new(bitset.BitSet)
	for row := range each(rows) {
		if n[row] == none {
			found.Set(uint(row))
		}
	}
	return found
}

// all returns the input rows of all rows.
func (n numbers) all() *bitset.BitSet { return n.of(upTo(len(n))) }

// upTo returns the set of the first rows.
func upTo(count int) *bitset.BitSet { return bitset.New(uint(count)).SetAll() }

// each yields the numbers in a set, which may be nil.
func each(rows *bitset.BitSet) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		if rows == nil {
			return
		}
		for row := range rows.EachSet() {
			if !yield(int(row)) {
				return
			}
		}
	}
}

// once returns a function that works each set out only once, since the cells of a whole row share theirs. It gives nil for nil.
func once(work func(*bitset.BitSet) *bitset.BitSet) func(*bitset.BitSet) *bitset.BitSet {
	known := map[*bitset.BitSet]*bitset.BitSet{nil: nil}
	return func(rows *bitset.BitSet) *bitset.BitSet {
		if _, found := known[rows]; !found {
			known[rows] = work(rows)
		}
		return known[rows]
	}
}

// first returns the plan of a node's first rows.
func first(node rel.Node, count int) rel.Node {
	if count == allRows {
		return node
	}
	return &rel.Limit{Unary: rel.Over(node), Count: int64(count)}
}

// withNumber returns a node with one more column: each row's number, counted from 1.
func withNumber(node rel.Node) rel.Node {
	return &rel.Window{Unary: rel.Over(node), Added: []rel.WindowColumn{{Name: "number", Op: rel.RowNumber}}}
}

// renumbered is the engine.Source of a node's rows, whose positions are their numbers, counted from 1.
type renumbered struct {
	tracer Tracer
	node   rel.Node
}

func (*renumbered) String() string { return "numbered rows" }

func (r *renumbered) Rows(ctx context.Context, _ engine.Pass, uses []rel.Use) (engine.Stream, error) {
	var used []int
	for column, use := range uses {
		if use != 0 {
			used = append(used, column)
		}
	}
	rows, err := r.tracer.Open(ctx, only(r.node, used...))
	if err != nil {
		return rows, err
	}
	last := engine.Position(0)
	return engine.InOrder(rows, func(b *engine.Batch, emit engine.Emit) error {
		out := &engine.Batch{Rows: b.Rows, Columns: make([]engine.Vector, len(uses)), Positions: make([]engine.Position, b.Rows)}
		for i, column := range used {
			out.Columns[column] = b.Columns[i]
		}
		for row := range out.Positions {
			last++
			out.Positions[row] = last
		}
		return emit(out)
	}), nil
}

// overNumbers returns a node with one input, whose rows now have the numbers of that input's as their positions.
func (t Tracer) overNumbers(node rel.Node) rel.Node {
	input := node.Inputs()[0]
	return rel.WithInputs(node, &engine.Scan{Source: &renumbered{t, input}, Columns: input.Schema()})
}

func only(node rel.Node, columns ...int) rel.Node {
	return rel.NewProject(node, node.Schema().Refs(columns))
}

// errChanged is for a plan that gives fewer rows than it did.
var errChanged = diag.Errorf("a source has changed since it was read").Hintf("read it again")

// read returns the numbers that a plan's first rows hold as their positions, and in some columns.
func (t Tracer) read(ctx context.Context, plan rel.Node, count int, columns ...int) (positions numbers, cells []numbers, err error) {
	rows, err := t.Open(ctx, only(first(plan, count), columns...))
	if err != nil {
		return nil, nil, err
	}
	cells = make([]numbers, len(columns))
	err = engine.Each(ctx, rows, func(b *engine.Batch) error {
		for row := range b.Rows {
			positions = append(positions, int(b.Position(row))-1)
			for i, column := range b.Columns {
				number, _ := strconv.Atoi(string(column.Bytes(row))) // A null gives 0.
				cells[i] = append(cells[i], number-1)
			}
		}
		return nil
	})
	if err == nil && count != allRows && len(positions) < count {
		err = errChanged
	}
	return positions, cells, err
}

// Count returns the number of a node's rows.
func (t Tracer) Count(ctx context.Context, node rel.Node) (count int, err error) {
	err = t.scan(ctx, only(node), func(*engine.Batch, int, int) { count++ })
	return count, err
}

// scan visits each row of a plan in order, with its place in its batch and its number.
func (t Tracer) scan(ctx context.Context, plan rel.Node, visit func(b *engine.Batch, row, number int)) error {
	rows, err := t.Open(ctx, plan)
	if err != nil {
		return err
	}
	number := 0
	return engine.Each(ctx, rows, func(b *engine.Batch) error {
		for row := range b.Rows {
			visit(b, row, number)
			number++
		}
		return nil
	})
}
