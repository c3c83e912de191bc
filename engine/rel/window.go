package rel

import (
	"fmt"
	"slices"
)

// WindowOp names what a Window works out for a row from the others of its partition.
type WindowOp string

// The window ops. Lag, Lead, FillDown and FillUp take a Ref; RunningSum takes a number; the others take nothing.
const (
	RowNumber     WindowOp = "row_number"
	Rank          WindowOp = "rank" // rows tie if their Order keys do
	DenseRank     WindowOp = "dense_rank"
	PartitionRows WindowOp = "partition_rows"
	RunningSum    WindowOp = "running_sum"
	Lag           WindowOp = "lag"
	Lead          WindowOp = "lead"
	FillDown      WindowOp = "fill_down" // the last cell so far that is not null
	FillUp        WindowOp = "fill_up"
)

// WindowColumn is one column that a Window adds.
type WindowColumn struct {
	Name   string
	Op     WindowOp
	Arg    Expr
	Offset int // for Lag and Lead
}

// Type returns the column's type.
func (c WindowColumn) Type() Type {
	if c.Arg == nil {
		return Of(Integer)
	}
	if c.Op == RunningSum {
		return Agg{Op: Sum, Arg: c.Arg}.Type()
	}
	return c.Arg.Type()
}

// Window adds columns after its input's, and leaves the rows in their order. A partition is the
// rows whose Partition cells are the same, taken by Order and then as they come.
type Window struct {
	Unary
	Partition []int
	Order     []SortKey
	Added     []WindowColumn
	// Top, unless it is 0, leaves out the rows in which the one added column, a number or rank, is greater.
	Top int64
}

// Schema implements Node.
func (w *Window) Schema() Schema {
	schema := slices.Clone(w.Input.Schema())
	for _, column := range w.Added {
		schema = append(schema, Column{Name: column.Name, Type: column.Type()})
	}
	return schema
}

// Exprs implements Computing.
func (w *Window) Exprs() [][]Expr {
	var exprs []Expr
	for _, column := range w.Partition {
		exprs = append(exprs, Cell{Index: column})
	}
	for _, key := range w.Order {
		exprs = append(exprs, key.Expr)
	}
	for _, column := range w.Added {
		exprs = append(exprs, column.Arg)
	}
	return [][]Expr{exprs}
}

// Needs implements Node.
func (w *Window) Needs(out []Use) [][]Use {
	width := len(out) - len(w.Added)
	needs := Reads(slices.Clone(out[:width]), w.Exprs()[0]...)
	for i, column := range w.Added {
		passOrRead(needs, column.Arg, out[width+i])
	}
	return [][]Use{needs}
}

func (w *Window) String() string {
	if w.Top > 0 {
		return fmt.Sprintf("keep the top %d of each group", w.Top)
	}
	return "work out " + string(w.Added[0].Op)
}
