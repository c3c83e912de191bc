package rel

import (
	"fmt"
	"slices"
)

// WindowOp names what a Window works out for a row from the others of its partition.
type WindowOp string

// The window ops. Lag, Lead, FillDown and FillUp take a Ref; those that count or rank take nothing; the others take a value.
const (
	RowNumber      WindowOp = "row_number"
	Rank           WindowOp = "rank" // rows tie if their Order keys do
	DenseRank      WindowOp = "dense_rank"
	PartitionRows  WindowOp = "partition_rows"
	RunningSum     WindowOp = "running_sum"
	Lag            WindowOp = "lag"
	Lead           WindowOp = "lead"
	FillDown       WindowOp = "fill_down" // the last cell so far that is not null
	FillUp         WindowOp = "fill_up"
	PartitionSum   WindowOp = "group_total"
	PartitionOrder WindowOp = "group_order" // text that orders the partitions by their first rows
	Difference     WindowOp = "change"
	RelativeChange WindowOp = "percent_change"
	MovingSum      WindowOp = "moving_sum"
	MovingMean     WindowOp = "moving_mean"
	MovingMin      WindowOp = "moving_min"
	MovingMax      WindowOp = "moving_max"
)

// WindowColumn is one column that a Window adds.
type WindowColumn struct {
	Name   string
	Op     WindowOp
	Arg    Expr
	Offset int // for Lag, Lead and the changes
	Rows   int // for the moving ops: how many rows count, up to the row's own; 0 is all so far
}

// Type returns the column's type.
func (c WindowColumn) Type() Type {
	if c.Op == PartitionOrder {
		return Of(Text)
	}
	if c.Arg == nil {
		return Of(Integer)
	}
	switch c.Op {
	case RunningSum, PartitionSum, MovingSum:
		return Agg{Op: Sum, Arg: c.Arg}.Type()
	case MovingMean:
		return Agg{Op: Mean, Arg: c.Arg}.Type()
	case RelativeChange:
		return Of(Float)
	case Difference:
		if c.Arg.Type().Kind == Timestamp {
			return Of(Duration)
		}
		return Agg{Op: Sum, Arg: c.Arg}.Type() // for dates, a number of days
	default:
		return c.Arg.Type()
	}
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
