package rel

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Unpivot turns each row into one for each of Turns. Its columns are the kept
// ones, then one for each label of a turn, then one for each value.
type Unpivot struct {
	Unary
	Keep      []int
	Turns     []Turn
	DropNulls bool // leave out a row whose values are all null
	Columns   Schema
}

// Turn is one of the rows that Unpivot makes from each row.
type Turn struct {
	Labels []string
	Values []int // input columns; -1 gives null
}

// Schema implements Node.
func (u *Unpivot) Schema() Schema { return u.Columns }

// Needs implements Node.
func (u *Unpivot) Needs(out []Use) [][]Use {
	needs := u.unused()
	for i, column := range u.Keep {
		needs[column] |= out[i]
	}
	for _, turn := range u.Turns {
		for i, column := range turn.Values {
			if column >= 0 {
				needs[column] |= UseCell | out[len(u.Keep)+len(turn.Labels)+i]
			}
		}
	}
	return [][]Use{needs}
}

// FanOut implements Rearranging.
func (u *Unpivot) FanOut() int {
	if u.DropNulls {
		return 0
	}
	return len(u.Turns)
}

// Over implements Rearranging.
func (u *Unpivot) Over(input Node) Node {
	again := *u
	again.Input = input
	return &again
}

func (u *Unpivot) String() string { return fmt.Sprintf("unpivot each row into %d", len(u.Turns)) }

// Paths says what to take out of JSON documents.
type Paths struct {
	// Fields holds one JSONPath for each column, unless Rows is set.
	Fields []string
	// Rows is the path to records. If it names one place, a list there stands for its elements.
	Rows string
	// Keys holds the names that lead from a record to each column. With Whole, the one column is the record.
	Keys  [][]string
	Whole bool
	// Repeated lists the columns of XML elements that repeat in some record.
	Repeated []int
	// KeepEmpty gives a parent whose list is empty or missing one row of nulls.
	KeepEmpty bool
}

// Extract opens the JSON in one column. Its columns are the first At of the kept
// ones, then one for each path, then the other kept ones.
type Extract struct {
	Unary
	Column  int
	Paths   Paths
	Keep    []int
	At      int
	Columns Schema
	// Provisional means that Paths.Keys were found in the first rows only.
	Provisional bool
}

// Schema implements Node.
func (e *Extract) Schema() Schema { return e.Columns }

// ColumnOf returns where the i-th kept column stands in the output.
func (e *Extract) ColumnOf(i int) int {
	if i < e.At {
		return i
	}
	return i + len(e.Columns) - len(e.Keep)
}

// Needs implements Node.
func (e *Extract) Needs(out []Use) [][]Use {
	needs := e.unused()
	needs[e.Column] = UseCell
	for i, column := range e.Keep {
		needs[column] |= out[e.ColumnOf(i)]
	}
	return [][]Use{needs}
}

func (e *Extract) String() string {
	return "extract " + strings.Join(e.Paths.Fields, ", ") + e.Paths.Rows
}

// Limit skips Offset rows and keeps the next Count.
type Limit struct {
	Unary
	Offset, Count int64
}

// End returns how many leading rows are enough to read, or 0 if that is all.
func (l *Limit) End() int64 {
	if l.Count >= math.MaxInt64-l.Offset {
		return 0
	}
	return max(1, l.Offset+l.Count)
}

func (l *Limit) String() string { return fmt.Sprintf("limit %d after %d", l.Count, l.Offset) }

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
