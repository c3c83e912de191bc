package rel

import (
	"fmt"
	"regexp"
	"slices"
)

// Sample keeps rows by chance, in their order. Which ones depends only on Seed and the rows' numbers.
type Sample struct {
	Unary
	// Count is the number of rows to keep. If it is zero, each row is kept with the chance Fraction.
	Count    int64
	Fraction float64
	Seed     uint64
}

// Needs implements Node. Rows that are set aside are stored whole.
func (s *Sample) Needs(out []Use) [][]Use { return [][]Use{withCells(out)} }

func withCells(uses []Use) []Use {
	uses = slices.Clone(uses)
	for i := range uses {
		uses[i] |= UseCell
	}
	return uses
}

func (*Sample) String() string { return "sample" }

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

// Recode swaps whole cells of some columns for others. The columns need typing again.
type Recode struct {
	Unary
	Columns []int
	// Values holds the new text for each old one; nil is null.
	Values map[string]*string
	// Counted asks for a note of how many cells change.
	Counted bool
}

// Needs implements Node.
func (r *Recode) Needs(out []Use) [][]Use {
	needs := slices.Clone(out)
	for _, column := range r.Columns {
		needs[column] = UseCell
	}
	return [][]Use{needs}
}

func (r *Recode) String() string { return fmt.Sprintf("look cells up among %d values", len(r.Values)) }

// Transpose gives a row for each of the input columns in Turned: its name, and then its cell in each input row.
type Transpose struct {
	Unary
	Turned  []int
	Columns Schema
}

// Schema implements Node.
func (t *Transpose) Schema() Schema { return t.Columns }

// Needs implements Node.
func (t *Transpose) Needs([]Use) [][]Use { return [][]Use{UseAll(t.Input.Schema(), UseCell)} }

func (*Transpose) String() string { return "transpose" }

// Note tells, on each run, what a step found while it was planned. It changes no row.
type Note struct {
	Unary
	Notes []string
}

func (*Note) String() string { return "note" }
