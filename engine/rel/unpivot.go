package rel

import "fmt"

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
