package rel

// Query is a user's SELECT, in DuckDB's SQL, over some tables. Its rows come in the order that it gives them.
type Query struct {
	// SQL has constants in the place of the recipe's parameters.
	SQL     string
	Tables  []Table
	Columns Schema
}

// Table is a relation under the name that a Query knows it by.
type Table struct {
	Name string
	Rows Node
}

// Schema implements Node.
func (q *Query) Schema() Schema { return q.Columns }

// Inputs implements Node.
func (q *Query) Inputs() []Node {
	inputs := make([]Node, len(q.Tables))
	for i, table := range q.Tables {
		inputs[i] = table.Rows
	}
	return inputs
}

// Needs implements Node.
func (q *Query) Needs([]Use) [][]Use {
	needs := make([][]Use, len(q.Tables))
	for i, table := range q.Tables {
		needs[i] = UseAll(table.Rows.Schema(), UseType)
	}
	return needs
}

func (*Query) String() string { return "run the step's SQL in a DuckDB of its own" }
