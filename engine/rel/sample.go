package rel

// Sample keeps rows by chance, in their order. Which ones depends only on Seed and the rows' numbers.
type Sample struct {
	Unary
	// Count is the number of rows to keep. If it is zero, each row is kept with the chance Fraction.
	Count    int64
	Fraction float64
	Seed     uint64
}

// Needs implements Node. Rows that are set aside are stored whole.
func (s *Sample) Needs(out []Use) [][]Use { return [][]Use{withCells(out)} }

func (*Sample) String() string { return "sample" }
