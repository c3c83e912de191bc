package rel

import (
	"fmt"
	"slices"
)

// Sort orders rows. It is stable, and nulls come last in either direction unless a key says otherwise.
type Sort struct {
	Unary
	Keys []SortKey
	// Top, unless it is 0, is the number of leading rows that are read. Any of the others may be left out.
	Top int64
}

// SortKey is one key of an order.
type SortKey struct {
	Expr                   Expr
	Descending, NullsFirst bool
	Collation              Collation
}

// Collation is an order of text. The zero Collation is that of the code points, which also settles the ties of any other.
type Collation struct {
	// Language is a BCP 47 tag. With und, the order is the one that most languages share.
	Language string
	// Natural makes each run of digits count by its value.
	Natural bool
	// Months stands alone. It orders months such as Jan 2025 by the calendar, and any other text after them.
	Months bool
}

// Exprs implements Computing.
func (s *Sort) Exprs() [][]Expr {
	exprs := make([]Expr, len(s.Keys))
	for i, key := range s.Keys {
		exprs[i] = key.Expr
	}
	return [][]Expr{exprs}
}

// Needs implements Node.
func (s *Sort) Needs(out []Use) [][]Use { return [][]Use{Reads(slices.Clone(out), s.Exprs()[0]...)} }

func (s *Sort) String() string {
	if s.Top > 0 {
		return fmt.Sprintf("sort the top %d", s.Top)
	}
	return "sort"
}
