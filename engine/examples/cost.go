package examples

import (
	"cmp"
	"slices"
	"unicode/utf8"
)

// Costs are in units of about one plain function call. Each operator states its own beside its code.
const (
	pieceCost = 1.0
	// These are paid in full by a piece that is so on all other rows.
	emptyCost  = 9.0
	unlikeCost = 2.5
	// unvaryingCost is paid by a piece that is the same on all rows, and so might as well be a constant.
	unvaryingCost = 2.0
	// midWordCost is paid where two parts meet within a word or a number of the example.
	midWordCost = 1.5
	// noColumnCost is paid by a formula that is only a constant.
	noColumnCost = 6.0
	// otherColumnCost is paid for each column that a formula reads, so that a stray match in another one loses.
	otherColumnCost = 0.3

	// rivalMargin is how much more than the best a formula may cost and still be likely.
	rivalMargin = 1.0
	// worthBranching is the cost above which two formulas and a condition may be cheaper than one.
	worthBranching = 14.0
)

// constantCost makes words and numbers dear, since they mostly come from the row, and signs cheap.
func constantCost(text string) float64 {
	cost := 0.3
	for _, t := range tokenize(text) {
		length := float64(utf8.RuneCountInString(t.text))
		switch t.class {
		case digit:
			cost += 4 + 1.5*length
		case letter:
			cost += 4 + 1.2*length
		case han:
			cost += 2 + 3*length
		case sign:
			cost += 0.15 * length
		}
	}
	return cost
}

func cheapestFirst[T any](items []T, cost func(T) float64) {
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(cost(a), cost(b)) })
}

func firstOf[T any](items []T, most int) []T { return items[:min(len(items), most)] }

func appendNew[T comparable](items []T, item T) []T {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}
