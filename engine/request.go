package engine

import (
	"context"
	"slices"

	"decant/engine/rel"
)

// Request tells a source which of its rows a plan can do without. The plan still tests every row that comes,
// so a source may give more than it is asked for, and never less.
type Request struct {
	// Where holds conditions that every wanted row meets.
	Where []Condition
	// Limit, unless it is 0, is the number of leading rows that are wanted. It never comes with Where.
	Limit int64
}

// IsZero reports whether all rows are wanted.
func (r Request) IsZero() bool { return r.Where == nil && r.Limit == 0 }

// Test is what a Condition asks.
type Test string

// The tests. AllOf and AnyOf join other conditions; the others are about one column.
const (
	AllOf      Test = "AND"
	AnyOf      Test = "OR"
	IsNull     Test = "IS NULL"
	IsNotNull  Test = "IS NOT NULL"
	OneOf      Test = "IN"
	NoneOf     Test = "NOT IN"
	Less       Test = "<"
	AtMost     Test = "<="
	Greater    Test = ">"
	AtLeast    Test = ">="
	StartsWith Test = "starts with"
	Contains   Test = "contains"
)

// Condition is a test of a source's row.
type Condition struct {
	Test  Test
	Parts []Condition

	Column int
	// As is the kind that the column is read as, and Values holds constants of that kind in their plain spelling.
	As     rel.Kind
	Values []string
	// AnyZone says that times are compared on the clocks of some other zone than their cells show.
	AnyZone bool
}

// Renumbered returns the condition with another number for each column, unless one of those is negative.
func (c Condition) Renumbered(number func(column int) int) (_ Condition, ok bool) {
	if c.Parts == nil {
		c.Column = number(c.Column)
		return c, c.Column >= 0
	}
	c.Parts = slices.Clone(c.Parts)
	for i, part := range c.Parts {
		c.Parts[i], ok = part.Renumbered(number)
		if !ok {
			break
		}
	}
	return c, ok
}

// Selective is a Source that can leave rows out before they are read, as a database can.
type Selective interface {
	Source
	// Select is Rows for a request.
	Select(ctx context.Context, pass Pass, uses []rel.Use, request Request) (Stream, error)
	// Explain returns what Select would ask for.
	Explain(uses []rel.Use, request Request) string
}

// Filterable is a Source that may be able to test rows before it makes their cells, as Parquet can.
type Filterable interface {
	Source
	// Filtered returns a source that leaves out some rows which do not meet a condition, or nil if it would give all.
	// A row with an invalid value in one of the condition's columns still comes.
	Filtered(c Condition) (Source, Filtering)
}

// Filtering is how a Filterable source takes a condition.
type Filtering struct {
	// Test is what it runs, as explain shows it.
	Test string
	// Exact says that every row which comes meets the condition.
	Exact bool
}
