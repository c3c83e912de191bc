package web

import (
	"slices"

	"decant/engine/rel"
)

// Fetch is the operator that adds a last column: the content of the file or URL that a column names. A null name gives null.
type Fetch struct {
	rel.Unary
	Column      int
	Added       rel.Column // of kind JSON or Text
	From        Scope
	Concurrency int
	// BlankMissing gives null for a name that leads to nothing, which is otherwise an error.
	BlankMissing bool
}

// Schema implements rel.Node.
func (f *Fetch) Schema() rel.Schema { return append(slices.Clone(f.Input.Schema()), f.Added) }

// Needs implements rel.Node.
func (f *Fetch) Needs(out []rel.Use) [][]rel.Use {
	needs := slices.Clone(out[:len(out)-1])
	needs[f.Column] |= rel.UseCell
	return [][]rel.Use{needs}
}

func (f *Fetch) String() string { return "fetch from " + f.From.String() }
