package rel

import (
	"fmt"
	"slices"
)

// Fetch adds a last column: the content of the file or URL that a column names. A null name gives null.
type Fetch struct {
	Unary
	Column int
	Added  Column // of kind JSON or Text
	// From is where the content comes from. It is a web.Place, which this package cannot import.
	From        fmt.Stringer
	Concurrency int
	// BlankMissing gives null for a name that leads to nothing, which is otherwise an error.
	BlankMissing bool
}

// Schema implements Node.
func (f *Fetch) Schema() Schema { return append(slices.Clone(f.Input.Schema()), f.Added) }

// Needs implements Node.
func (f *Fetch) Needs(out []Use) [][]Use {
	needs := slices.Clone(out[:len(out)-1])
	needs[f.Column] |= UseCell
	return [][]Use{needs}
}

func (f *Fetch) String() string { return "fetch from " + f.From.String() }
