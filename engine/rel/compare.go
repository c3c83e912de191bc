package rel

import "slices"

// RowChange says what became of a row.
type RowChange string

// The changes.
const (
	Changed RowChange = "changed"
	Added   RowChange = "added"
	Removed RowChange = "removed"
)

// Compare tells how the rows of New differ from those of Old that have the same keys. It gives the changes in the order of New,
// and then the rows that only Old has. No key may come twice on one side.
//
// Both sides have the same columns: some cells, and then a key for each of Keys, which a Keyed has made.
// Its own columns are the RowChange and the Shown ones. Then come a changed cell's column, old text and new text,
// or with Whole a JSON object of the old cells that changed.
type Compare struct {
	New, Old Node
	// Keys lists the columns that messages show as a row's key.
	Keys     []int
	Compared []Compared
	// Exact compares cells by their text alone.
	Exact bool
	// Whole gives a row for each changed row, and not for each changed cell.
	Whole   bool
	Shown   []int
	Columns Schema
}

// Compared is a column, and the types by which each side's cells are read.
type Compared struct {
	Column       int
	NewAs, OldAs Type
}

// Width returns the number of a side's columns before its keys.
func (c *Compare) Width() int { return len(c.New.Schema()) - len(c.Keys) }

// Schema implements Node.
func (c *Compare) Schema() Schema { return c.Columns }

// Inputs implements Node.
func (c *Compare) Inputs() []Node { return []Node{c.New, c.Old} }

// Needs implements Node.
func (c *Compare) Needs(out []Use) [][]Use {
	needs := UseAll(c.New.Schema(), UseCell)
	for i, column := range c.Shown {
		needs[column] |= out[1+i]
	}
	for _, compared := range c.Compared {
		if !c.Exact {
			needs[compared.Column] |= UseType
		}
	}
	return [][]Use{needs, slices.Clone(needs)}
}

func (*Compare) String() string { return "compare" }
