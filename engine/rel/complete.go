package rel

import "slices"

// Complete orders rows by Group and then by Column, and adds a row for each of a group's spans that has none.
type Complete struct {
	Unary
	// Group holds the column, if there is one, whose cells tell and order the groups. An added row has its group's cells in By.
	Group, By []int
	Column    Value
	// Coded says that the cells only stand for values of Column's type, as 2025-01 does for a date and 007 for an integer.
	Coded bool
	Every Spacing
	// Throughout makes each group run from the lowest value of all rows to the highest, and not only between its own.
	Throughout bool
	// MaxGap is the most rows that may be added in one place.
	MaxGap int64
	// Fills holds an added row's text in some other columns. The rest are null.
	Fills   map[int]string
	Columns Schema
}

// Spacing cuts values into spans, of which one starts at Origin. They last some Months, or else have a Length.
// Times and durations count in microseconds, and numbers in units of their type's last digit.
type Spacing struct {
	Months, Length, Origin int64
}

// Schema implements Node.
func (c *Complete) Schema() Schema { return c.Columns }

// Needs implements Node.
func (c *Complete) Needs(out []Use) [][]Use {
	needs := Reads(slices.Clone(out), c.Column)
	for _, column := range c.Group {
		needs[column] |= UseCell
	}
	return [][]Use{needs}
}

func (*Complete) String() string { return "add the missing rows" }
