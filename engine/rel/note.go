package rel

// Note tells, on each run, what a step found while it was planned. It changes no row.
type Note struct {
	Unary
	Notes []string
}

func (*Note) String() string { return "note" }
