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
		Summary: "Add a rank, running total, share, change, moving mean or previous cell",
		Details: "The rows stay in their order; order only says how they are counted. Rows that tie share a rank: " +
			"rank then skips (1, 1, 3) and dense_rank does not (1, 1, 2). Nulls rank last, and a total skips them. " +
			"count is the size of the row's group. run_number goes up by one at each row whose cells in by differ from the row before. " +
			"group_total is the sum of the row's group, and share the row's fraction of that. " +
			"change is the value less that of the row before: days for dates, and a duration for timestamps. percent_change is that as a fraction of the earlier value. " +
			"A null or a division by zero gives null. sum, mean, min and max take the row and those before it, up to rows in all, and skip nulls. " +
			"Cells in by are compared as in group.",
		Aliases: []string{
			"window", "row number", "index", "rank", "lag", "lead", "cumsum", "cumulative", "add sequence",
			"序号", "排名", "累计", "窗口函数",
		},
		New:  func() Step { return &runningStep{} },
		Says: saysRunning,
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
	Op     string       `label:"Work out" spec:"required" choices:"row_number|rank|dense_rank|lag|lead|total|count|run_number|share|group_total|change|percent_change|mean|sum|min|max" means:"lag=previous|lead=next|total=so far|share=of the total" help:"What to work out"`
	Column spec.Column  `label:"Of column" help:"The column to work on; for a rank with no order, the one to rank by"`
	By     spec.Columns `label:"Within each" help:"Start afresh for each group of rows that have the same cells in these columns"`
	Order  []sortKey    `label:"In order of" help:"The order in which rows are counted; by default as they come"`
	Offset int          `label:"Rows away" default:"1" when:"op=lag|lead|change|percent_change" help:"How many rows back lag and the changes look, or lead ahead"`
	Rows   *int         `label:"Over the last rows" when:"op=mean|sum|min|max" help:"How many rows mean, sum, min and max take, up to the row itself; by default all so far"`
	Name   string       `label:"New column" tells:"op|column" help:"The new column; by default the op"`
}

func (s *runningStep) Build(_ Env, in rel.Node) (_ rel.Node, err error) {
	schema := in.Schema()
	order := s.Order
	added := rel.WindowColumn{Name: cmp.Or(s.Name, s.Op), Op: rel.WindowOp(s.Op), Offset: s.Offset}
	added.Rows, err = s.frame()
	if err != nil {
		return nil, err
	}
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
	last := len(out.Schema()) - 1
	if s.Op == "share" {
		share := rel.Field{Name: added.Name, Expr: scalar.Ratio(added.Arg, rel.Value{Index: last, T: added.Type()})}
		return rel.NewProject(out, append(schema.Refs(schema.All()), share)), nil
	}
	return pick(out, append(schema.All(), last)), nil
}

// movingOps holds the ops that take rows.
var movingOps = map[string]rel.WindowOp{
	"total": rel.MovingSum, "sum": rel.MovingSum, "mean": rel.MovingMean, "min": rel.MovingMin, "max": rel.MovingMax,
}

// frame returns how many rows a moving op takes, or 0 for all so far.
func (s *runningStep) frame() (int, error) {
	const mostRows = 1_000_000 // each group holds that many values in memory
	switch {
	case s.Rows == nil:
		return 0, nil
	case movingOps[s.Op] == "":
		return 0, diag.About(s.Op, "rows goes with mean, sum, min and max, not with %s", s.Op).Hintf("offset says how far lag and the changes look back")
	case *s.Rows < 1 || *s.Rows > mostRows:
		return 0, diag.Usagef("rows is from 1 to %s", diag.Number(mostRows)).Hintf("leave it out to take all rows so far")
	}
	return *s.Rows, nil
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

// columnOp returns the operator and its argument for the ops that read a column.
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
	op, read := cmp.Or(movingOps[s.Op], rel.WindowOp(s.Op)), formula.QuantityOf
	switch s.Op {
	case "lag", "lead":
		return op, schema.Ref(at), nil
	case "share", "group_total":
		op, read = rel.PartitionSum, formula.AddendOf
	case "total", "sum":
		read = formula.AddendOf
		if s.Rows == nil {
			op = rel.RunningSum
		}
	case "change", "min", "max":
		if schema[at].Type.Kind.IsTime() {
			read = formula.ValueOf
		}
	}
	value, err := read(schema, at)
	return op, value, err
}
