package rel

import "slices"

// Matcher finds the parts of a text.
type Matcher interface {
	// Match appends where each part starts and ends, and reports whether the text fits. An absent part is as an empty one.
	Match(bounds []int, text []byte) ([]int, bool)
}

// Parse takes one column's cells apart, and adds a column for each part after its input's. An empty part is null.
type Parse struct {
	Unary
	Column  int
	Matcher Matcher
	Into    []string
	// Nulls holds the parts that are null too.
	Nulls   []string
	OnError OnError
}

// Schema implements Node.
func (p *Parse) Schema() Schema { return slices.Concat(p.Input.Schema(), Untyped(p.Into)) }

// Needs implements Node.
func (p *Parse) Needs(out []Use) [][]Use {
	needs := slices.Clone(out[:len(out)-len(p.Into)])
	if p.OnError == Reject {
		needs = withCells(needs) // a rejected row is written whole
	}
	return [][]Use{Reads(needs, Cell{Index: p.Column})}
}

func (*Parse) String() string { return "parse" }
