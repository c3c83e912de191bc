package rel

import "slices"

// JoinKind says which rows a join keeps.
type JoinKind string

// The kinds of join.
const (
	LeftJoin  JoinKind = "left"
	InnerJoin JoinKind = "inner"
	RightJoin JoinKind = "right"
	FullJoin  JoinKind = "full"
	SemiJoin  JoinKind = "semi"
	AntiJoin  JoinKind = "anti"
)

// Join pairs the rows whose key cells are the same text, which a Keyed below each side sees to; null matches nothing.
// Rows come in the left's order, then the right's, with those that only the right
// has at the end. Its columns are the left's and then, unless it only filters, the
// right's. Names may repeat: a Project above it gives the final ones.
type Join struct {
	Left, Right         Node
	Kind                JoinKind
	LeftKeys, RightKeys []int
	// Report, if set, turns the counts of a finished run into notes. An engine may leave it uncalled.
	Report func(JoinCounts) []string
}

// JoinCounts tells how well the keys of a join matched.
type JoinCounts struct {
	LeftRows  int64
	Unmatched int64 // left rows with no match
	Repeated  int64 // rows added because a left row had several matches
}

// OnlyFilters reports whether the join gives left rows and no right column.
func (j *Join) OnlyFilters() bool { return j.Kind == SemiJoin || j.Kind == AntiJoin }

// Schema implements Node.
func (j *Join) Schema() Schema {
	if j.OnlyFilters() {
		return j.Left.Schema()
	}
	return slices.Concat(j.Left.Schema(), j.Right.Schema())
}

// Inputs implements Node.
func (j *Join) Inputs() []Node { return []Node{j.Left, j.Right} }

// Exprs implements Computing.
func (j *Join) Exprs() [][]Expr {
	exprs := make([][]Expr, 2)
	for i := range j.LeftKeys {
		exprs[0] = append(exprs[0], Cell{Index: j.LeftKeys[i]})
		exprs[1] = append(exprs[1], Cell{Index: j.RightKeys[i]})
	}
	return exprs
}

// Needs implements Node.
func (j *Join) Needs(out []Use) [][]Use {
	left, right := make([]Use, len(j.Left.Schema())), make([]Use, len(j.Right.Schema()))
	copy(right, out[copy(left, out):])
	keys := j.Exprs()
	return [][]Use{Reads(left, keys[0]...), Reads(right, keys[1]...)}
}

func (j *Join) String() string { return string(j.Kind) + " join" }
