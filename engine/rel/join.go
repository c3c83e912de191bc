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
// right's, the status if it has one, and the score if it has a Similar key.
// Names may repeat: a Project above it gives the final ones.
type Join struct {
	Left, Right         Node
	Kind                JoinKind
	LeftKeys, RightKeys []int
	// With Similar or Near, a left row gets only the closest of the right rows that have its keys.
	// Similar decides first, and then each of Near.
	Similar *SimilarKey
	Near    []NearKey
	// Once gives each row of either side at most one partner. The closest pairs are made first, and equal ones in the rows' order.
	Once bool
	// Status adds a column that tells which sides have the row: both, left or right.
	Status bool
	// Report, if set, turns the counts of a finished run into notes. An engine may leave it uncalled.
	Report func(JoinCounts) []string
}

// FullScore is the similarity of two texts that are the same.
const FullScore = 1_000_000

// SimilarKey is a column of each side whose texts hold the same numbers, and otherwise may differ by some edits.
// Their score is the share of the longer one that needs no edit, in which words such as Ltd count for little.
type SimilarKey struct {
	Left, Right int
	Least       int // the lowest score of a match, out of FullScore
}

// Direction says on which side of a left value its match may lie.
type Direction string

// The directions. Each takes an equal value too.
const (
	Before  Direction = "before"
	After   Direction = "after"
	Nearest Direction = "nearest"
)

// NearKey is a column of each side, both read as values of one kind and scale.
type NearKey struct {
	Left, Right Value
	Direction   Direction
	// Within is the widest gap as a plain number, which for times counts microseconds. It is empty if any will do.
	Within string
}

// JoinCounts tells how well the keys of a join matched.
type JoinCounts struct {
	LeftRows  int64
	Unmatched int64 // left rows with no match
	Repeated  int64 // rows added because a left row had several matches
	Tied      int64 // left rows that had several closest matches, and got one
	// Inexact counts the pairs below FullScore, and LowestScore is that of the worst.
	Inexact     int64
	LowestScore int
}

// PicksOne reports whether a left row gets at most one match.
func (j *Join) PicksOne() bool { return j.Once || j.Similar != nil || j.Near != nil }

// OnlyFilters reports whether the join gives left rows and no right column.
func (j *Join) OnlyFilters() bool { return j.Kind == SemiJoin || j.Kind == AntiJoin }

// Schema implements Node.
func (j *Join) Schema() Schema {
	if j.OnlyFilters() {
		return j.Left.Schema()
	}
	schema := slices.Concat(j.Left.Schema(), j.Right.Schema())
	if j.Status {
		schema = append(schema, Column{Name: "status", Type: Of(Text)})
	}
	if j.Similar != nil {
		schema = append(schema, Column{Name: "score", Type: Type{Kind: Decimal, Scale: 2}})
	}
	return schema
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
	if j.Similar != nil {
		exprs[0] = append(exprs[0], Cell{Index: j.Similar.Left})
		exprs[1] = append(exprs[1], Cell{Index: j.Similar.Right})
	}
	for _, key := range j.Near {
		exprs[0], exprs[1] = append(exprs[0], key.Left), append(exprs[1], key.Right)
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

func (j *Join) String() string {
	switch {
	case j.Once:
		return string(j.Kind) + " join, each row once"
	case j.PicksOne():
		return string(j.Kind) + " join with the closest row"
	}
	return string(j.Kind) + " join"
}
