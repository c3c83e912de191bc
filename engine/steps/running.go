package steps

import (
	"cmp"

	"decant/engine/diag"
	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "running", Rank: 27,
		Summary: "Add a row number, rank, running total, or an earlier or later row's cell",
		Details: "The rows stay in their order; order only says how they are counted. Rows that tie share a rank: " +
			"rank then skips (1, 1, 3) and dense_rank does not (1, 1, 2). Nulls rank last, and a total skips them. " +
			"count is the size of the row's group. run_number goes up by one at each row whose cells in by differ from the row before. " +
			"Cells in by are compared as in group.",
		Aliases: []string{
			"window", "row number", "index", "rank", "lag", "lead", "cumsum", "cumulative", "add sequence",
			"序号", "排名", "累计", "窗口函数",
		},
		New: func() Step { return &runningStep{} },
		Propose: func(view View) *spec.Value {
			if column := view.Columns[view.Column]; column.Type.Kind.IsNumber() && view.Column > 0 {
				return spec.Mapping("name", spec.Plain(freeName(view.Columns, "total_"+column.Name)), "op", "total", "column", view.Name())
			}
			return spec.Mapping("name", freeName(view.Columns, "row"), "op", "row_number")
		},
		Example: Example{
			Input:  "shop,qty\nA,2\nB,5\nA,1\n",
			Fields: `{name: so_far, op: total, column: qty, by: [shop]}`,
			Output: "shop,qty,so_far\nA,2,2\nB,5,5\nA,1,3\n",
		},
	})
}

type runningStep struct {
	Name   string       `help:"The new column; by default the op"`
	Op     string       `spec:"required" choices:"row_number|rank|dense_rank|lag|lead|total|count|run_number" help:"What to work out"`
	Column spec.Column  `help:"The column for lag, lead and total; for a rank with no order, the one to rank by"`
	By     spec.Columns `help:"Start afresh for each group of rows that have the same cells in these columns"`
	Order  []sortKey    `help:"The order in which rows are counted; by default as they come"`
	Offset int          `default:"1" help:"How many rows back lag looks, or lead ahead"`
}

func (s *runningStep) Build(_ Env, in rel.Node) (_ rel.Node, err error) {
	schema := in.Schema()
	order := s.Order
	added := rel.WindowColumn{Name: cmp.Or(s.Name, s.Op), Op: rel.WindowOp(s.Op), Offset: s.Offset}
	switch added.Op {
	case rel.RowNumber, "run_number":
	case "count":
		added.Op = rel.PartitionRows
	case rel.Rank, rel.DenseRank:
		if len(order) == 0 && s.Column == "" {
			return nil, diag.About(s.Op, "%s needs an order", s.Op)
		}
		if len(order) == 0 {
			order = []sortKey{{Column: s.Column}}
		}
	default:
		added.Op, added.Arg, err = s.columnOp(schema)
		if err != nil {
			return nil, err
		}
	}
	by, err := s.By.In(schema)
	if err != nil {
		return nil, err
	}
	sorted, err := sortKeys(order, schema)
	if err != nil {
		return nil, err
	}
	keyed, keys := withKeys(in, by)
	var out rel.Node = &rel.Window{Unary: rel.Over(keyed), Partition: keys, Order: sorted, Added: []rel.WindowColumn{added}}
	if s.Op == "run_number" {
		out, err = numberRuns(keyed, keys, sorted, added.Name)
		if err != nil {
			return nil, err
		}
	}
	return pick(out, append(schema.All(), len(out.Schema())-1)), nil
}

// numberRuns adds some columns, of which the last goes up by one at each row where some columns differ from the row before.
func numberRuns(in rel.Node, columns []int, order []rel.SortKey, name string) (rel.Node, error) {
	if len(columns) == 0 {
		return nil, diag.Usagef("run_number needs by")
	}
	schema := in.Schema()
	before := &rel.Window{Unary: rel.Over(in), Order: order, Added: []rel.WindowColumn{{Op: rel.RowNumber}}}
	for _, at := range columns {
		before.Added = append(before.Added, rel.WindowColumn{Op: rel.Lag, Arg: schema.Ref(at), Offset: 1})
	}
	number, lagged := rel.Value{Index: len(schema), T: rel.Of(rel.Integer)}, before.Schema().All()[len(schema)+1:]
	return &rel.Window{Unary: rel.Over(before), Order: order, Added: []rel.WindowColumn{
		{Name: name, Op: rel.RunningSum, Arg: scalar.StartsRun(number, cellsOf(columns), cellsOf(lagged))},
	}}, nil
}

// columnOp returns the operator and its argument for the ops that read a column: lag, lead and total.
func (s *runningStep) columnOp(schema rel.Schema) (rel.WindowOp, rel.Expr, error) {
	if s.Column == "" {
		return "", nil, diag.About(s.Op, "%s needs a column", s.Op)
	}
	if s.Offset < 1 {
		return "", nil, diag.Usagef("offset is 1 or more").Hintf("lag looks back and lead ahead")
	}
	at, err := s.Column.In(schema)
	if err != nil {
		return "", nil, err
	}
	if s.Op != "total" {
		return rel.WindowOp(s.Op), schema.Ref(at), nil
	}
	number, err := formula.AddendOf(schema, at)
	return rel.RunningSum, number, err
}
