package rel

import "slices"

// Union gives the rows of each part in turn. Columns line up by name, and one that a part lacks is null.
type Union struct {
	Parts   []Node
	columns Schema
}

// NewUnion returns the union of parts, with columns in order of first appearance.
func NewUnion(parts ...Node) *Union {
	columns := slices.Clone(parts[0].Schema())
	for _, part := range parts[1:] {
		own := part.Schema()
		for i, at := range columns.Indexes(own) {
			column := own[i]
			if at >= 0 {
				columns[at].Type = Unify(columns[at].Type, column.Type)
			} else {
				columns = append(columns, column)
			}
		}
	}
	return &Union{Parts: parts, columns: columns}
}

// Schema implements Node.
func (u *Union) Schema() Schema { return u.columns }

// Inputs implements Node.
func (u *Union) Inputs() []Node { return u.Parts }

// Needs implements Node.
func (u *Union) Needs(out []Use) [][]Use {
	needs := make([][]Use, len(u.Parts))
	for i, part := range u.Parts {
		for _, at := range u.columns.Indexes(part.Schema()) {
			needs[i] = append(needs[i], out[at])
		}
	}
	return needs
}

func (*Union) String() string { return "union" }
