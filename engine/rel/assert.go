package rel

import (
	"math"
	"slices"
)

// Assert passes on the first Width columns of its input; the others are there for its rules.
// Unless it can only reject rows, it gives none until it has checked them all.
type Assert struct {
	Unary
	Width int
	Rules []Rule
	// Reject leaves out a row that breaks a rule, where the run would otherwise stop.
	Reject bool
	// MinRows and MaxRows bound the number of rows that it gives.
	MinRows, MaxRows int64
}

// AnyRows is the MaxRows of an Assert that sets no bound.
const AnyRows = math.MaxInt64

// Rule is something that every row has to meet.
type Rule struct {
	// Broken is the computed boolean column that is true where a row breaks the rule.
	Broken int
	// Reason says what is wrong with such a row, and Show lists the columns whose cells the message adds.
	Reason string
	Show   []int
}

// MayStop reports whether the assertion can stop a run.
func (a *Assert) MayStop() bool { return !a.Reject || a.MinRows > 0 || a.MaxRows < AnyRows }

// Schema implements Node.
func (a *Assert) Schema() Schema { return slices.Clip(a.Input.Schema()[:a.Width]) }

// Needs implements Node.
func (a *Assert) Needs(out []Use) [][]Use {
	needs := UseAll(a.Input.Schema(), UseCell)
	for i, use := range out {
		needs[i] |= use
	}
	return [][]Use{needs}
}

func (*Assert) String() string { return "assert" }
