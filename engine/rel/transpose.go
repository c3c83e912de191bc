package rel

// Transpose gives a row for each of the input columns in Turned: its name, and then its cell in each input row.
type Transpose struct {
	Unary
	Turned  []int
	Columns Schema
}

// Schema implements Node.
func (t *Transpose) Schema() Schema { return t.Columns }

// Needs implements Node.
func (t *Transpose) Needs([]Use) [][]Use { return [][]Use{UseAll(t.Input.Schema(), UseCell)} }

func (*Transpose) String() string { return "transpose" }
