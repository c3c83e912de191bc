package rel

import "strings"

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
