package trace

import (
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"decant/engine/diag"
	"decant/engine/rel"
)

// Effects is what a step did to the rows of its input.
type Effects struct {
	// Dropped and Repeated are input rows that gave no row, and several.
	Dropped, Repeated Layer
	// Added holds the step's own rows that no input row gave.
	Added Layer
	// Joins has an entry for each of the step's joins, in their order. Only a use step has several.
	Joins []Lone

	step, input rel.Node
	// parents holds the input row of each of the step's. It is nil if the step merges rows.
	parents numbers
}

// Lone is the rows of a join's two sides that have no partner.
type Lone struct{ Unmatched, Unused Layer }

// Merges reports whether the step makes a row from several, so that none of its cells has an old self.
func (e *Effects) Merges() bool { return e.parents == nil }

// Effects returns what a step did to the stage before it.
func (t Tracer) Effects(ctx context.Context, step, input rel.Node) (*Effects, error) {
	count, err := t.Count(ctx, step)
	if err != nil {
		return nil, err
	}
	before, err := t.Count(ctx, input)
	if err != nil {
		return nil, err
	}
	e := &Effects{step: step, input: input}
	empty := layerOf(input, new(bitset.BitSet))
	e.Repeated, e.Added = empty, empty
	e.parents = make(numbers, count)
	for row := range e.parents {
		e.parents[row] = row
	}
	kept, label := upTo(count), diag.Step{}
	for node := step; node != input; node = node.Inputs()[0] {
		if own, ok := node.(*rel.Step); ok {
			label = own.Label
		}
		if len(node.Inputs()) == 0 || !tells(node) {
			return nil, &Opaque{label}
		}
		if join, ok := node.(*rel.Join); ok {
			err = t.findLone(ctx, join, e)
		}
		if err == nil {
			kept, err = t.follow(ctx, node, kept, e)
		}
		if err != nil {
			return nil, err
		}
	}
	e.Dropped = layerOf(input, upTo(before).Difference(kept))
	if !e.Merges() {
		seen, again := new(bitset.BitSet), new(bitset.BitSet)
		for _, parent := range e.parents {
			if parent != none {
				again.SetTo(uint(parent), seen.Test(uint(parent)))
				seen.Set(uint(parent))
			}
		}
		e.Repeated, e.Added = layerOf(input, again), layerOf(step, e.parents.lacking(upTo(count)))
	}
	return e, nil
}

// follow takes the rows that reach a step's end, and the parents of those, back through one operator to its main input.
func (t Tracer) follow(ctx context.Context, node rel.Node, kept *bitset.BitSet, e *Effects) (*bitset.BitSet, error) {
	var own numbers
	var err error
	switch node := node.(type) {
	case *rel.Aggregate, *rel.Pivot, *rel.Transpose:
		e.parents = nil
		asked := noCells(node)
		asked.add(kept)
		answers, err := t.answer(ctx, node, asked)
		if err != nil {
			return nil, err
		}
		return answers[0].Rows(), nil
	case *rel.Join:
		own, _, err = t.pairs(ctx, node, allRows)
	case *rel.Union:
		own, err = t.firstPart(ctx, node)
	default:
		if keepsRows(node) {
			return kept, nil
		}
		own, _, err = t.read(ctx, t.overNumbers(node), allRows)
	}
	if err != nil {
		return nil, err
	}
	if (Cells{rows: kept}).end() > len(own) {
		return nil, errChanged
	}
	for row, parent := range e.parents {
		if parent != none {
			e.parents[row] = own[parent]
		}
	}
	return own.of(kept), nil
}

// firstPart returns, for each row of a union, its number in the first part.
func (t Tracer) firstPart(ctx context.Context, node *rel.Union) (numbers, error) {
	all, err := t.Count(ctx, node)
	if err != nil {
		return nil, err
	}
	own, err := t.Count(ctx, node.Parts[0])
	parents := numbers(slices.Repeat([]int{none}, all))
	for row := range own {
		parents[row] = row
	}
	return parents, err
}

// findLone finds the rows of both sides that match nothing. It shows them without the keys that the step has added.
func (t Tracer) findLone(ctx context.Context, node *rel.Join, e *Effects) error {
	left, right, err := t.matches(ctx, node)
	if err != nil {
		return err
	}
	var found Lone
	for i, lone := range []*Layer{&found.Unmatched, &found.Unused} {
		side := node.Inputs()[i]
		for !isStage(side) && keepsRows(side) {
			side = side.Inputs()[0]
		}
		count, err := t.Count(ctx, side)
		if err != nil {
			return err
		}
		*lone = layerOf(side, upTo(count).Difference([]numbers{left, right}[i].all()))
	}
	e.Joins = slices.Insert(e.Joins, 0, found)
	return nil
}

func isStage(node rel.Node) bool {
	_, isStep := node.(*rel.Step)
	return isStep || scanOf(node) != nil
}

func layerOf(node rel.Node, rows *bitset.BitSet) Layer {
	layer := Layer{Node: node, Cells: Rows(node, rows)}
	if scan := scanOf(node); scan != nil {
		layer.Name, layer.IsSource = scan.Source.String(), true
	}
	return layer
}
