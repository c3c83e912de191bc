package rel

import (
	"regexp"
	"slices"
)

// Surplus says what Split does with a cell that has more parts than there are columns.
type Surplus string

// The ways to deal with a surplus.
const (
	KeepSurplus Surplus = "keep" // the last column takes the rest of the cell
	DropSurplus Surplus = "drop"
	FailSurplus Surplus = "fail"
)

// Split cuts one column's cells into parts, and adds columns for them after its input's. An empty part is null.
type Split struct {
	Unary
	Column int
	// Separator is what stands between parts, unless Pattern is set. Neither matches empty text.
	Separator string
	Pattern   *regexp.Regexp
	// Trim holds the characters to take off both ends of a part.
	Trim string
	// Into names a column for each part. With Rows each part gets a row instead: the
	// first name is then for the part, and a second for its position, counted from 1.
	Into    []string
	Rows    bool
	Surplus Surplus
}

// Schema implements Node.
func (s *Split) Schema() Schema { return slices.Concat(s.Input.Schema(), Untyped(s.Into)) }

// Needs implements Node.
func (s *Split) Needs(out []Use) [][]Use {
	return [][]Use{Reads(slices.Clone(out[:len(out)-len(s.Into)]), Cell{Index: s.Column})}
}

func (*Split) String() string { return "split" }
