// Package infer holds the parts of a plan that are found by looking at rows:
// column types, and the columns of JSON records. Sources and steps share them.
package infer

import (
	"errors"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
)

// Sampler shows rows to whatever is being planned.
type Sampler interface {
	// Sample passes visit a node's rows in order: all, or those that the first rows
	// of its sources give. What is built on a part is a guess, which the run checks.
	Sample(node rel.Node, visit engine.Emit) (whole bool, err error)
}

// Recaller is a Sampler that has seen earlier rows of a source, and adds what they showed to each column's hint.
type Recaller interface {
	Recall(column string, hint *cells.Hint)
}

var errSettled = errors.New("every type is settled")

// Types gives the columns of node their types, with one hint for each.
func Types(sampler Sampler, node rel.Node, hints []cells.Hint) (rel.Node, error) {
	guessers := make([]cells.Guesser, len(hints))
	for i, hint := range hints {
		guessers[i].Hint = hint
	}
	open := func(g cells.Guesser) bool { return !g.Settled() }
	whole := true
	if slices.ContainsFunc(guessers, open) {
		var err error
		whole, err = sampler.Sample(node, func(b *engine.Batch) error {
			engine.Parallel(len(guessers), func(i int) { guessers[i].Add(b.Columns[i]) })
			if !slices.ContainsFunc(guessers, open) {
				return errSettled
			}
			return nil
		})
		if err != nil && !errors.Is(err, errSettled) {
			return nil, err
		}
	}
	typed := &rel.Typed{Unary: rel.Over(node), Columns: slices.Clone(node.Schema())}
	for i, t := range cells.Types(guessers) {
		if !hints[i].Known {
			typed.Columns[i].Type = t
		}
		typed.Guessed = append(typed.Guessed, !whole && open(guessers[i]))
		if guessers[i].Presumes() {
			typed.Presumed = append(typed.Presumed, i)
		}
		typed.Pinned = append(typed.Pinned, hints[i].Pin.Kind != rel.Unknown)
		typed.Found = append(typed.Found, !hints[i].Known && !typed.Pinned[i])
	}
	return typed, nil
}

// NewTypes gives types to count columns of node from index first on. The others keep theirs.
func NewTypes(sampler Sampler, node rel.Node, first, count int) (rel.Node, error) {
	hints := make([]cells.Hint, len(node.Schema()))
	for i := range hints {
		hints[i].Known = i < first || i >= first+count
	}
	return Types(sampler, node, hints)
}

// SourceMarks returns what a node's sources say of the decimal mark in numbers that a step makes out of text.
// Such text may come from anywhere, so the source's mark is only a preference, which the cells can overrule.
func SourceMarks(node rel.Node) rel.Marks {
	marks := rel.EitherMark
	if scan, ok := node.(*engine.Scan); ok {
		switch scan.Marks {
		case rel.CommaMark:
			return rel.CommaLikely
		case rel.OpenMark, rel.MixedMarks:
			return rel.OpenMark
		default:
			return marks
		}
	}
	for i, input := range node.Inputs() {
		own := SourceMarks(input)
		if i > 0 && own != marks {
			return rel.OpenMark
		}
		marks = own
	}
	return marks
}
