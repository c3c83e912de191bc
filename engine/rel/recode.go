package rel

import (
	"fmt"
	"slices"
)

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
