package steps

import (
	"math"
	"strconv"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "limit", Rank: 40,
		Summary: "Keep the first rows, or the top ones of each group",
		Details: "With by and order, groups come in order of first appearance, each with its best row first. With by alone, the rows stay in their order. " +
			"Of rows that tie, the earlier are kept. Cells in by are compared as in group. With neither, reading stops at the last row that is kept.",
		Aliases: []string{"head", "top", "take", "first rows", "skip", "offset", "slice", "top n per group", "largest", "latest", "前几名", "前几行", "限制行数", "跳过"},
		New:     func() Step { return &limitStep{} },
		Says:    saysLimit,
		Propose: func(View) *spec.Value { return spec.Mapping("rows", 10) },
		Example: Example{
			Input:  "n\n1\n2\n3\n4\n",
			Fields: `{rows: 2, offset: 1}`,
			Output: "n\n2\n3\n",
		},
	})
}

type limitStep struct {
	Rows   *int         `label:"Rows to keep" help:"How many rows to keep; by default all after the offset"`
	Offset int          `label:"Skip first" form:"more" help:"How many rows to skip first"`
	By     spec.Columns `label:"Within each" help:"Keep that many of each group of rows that have the same cells in these columns"`
	Order  []sortKey    `label:"In order of" help:"The order in which rows are counted; by default as they come"`
}

func (s *limitStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	limit := &rel.Limit{Unary: rel.Over(in), Offset: int64(s.Offset), Count: math.MaxInt64}
	if s.Rows != nil {
		limit.Count = int64(*s.Rows)
	} else if s.Offset == 0 {
		return nil, diag.Usagef("give rows to keep, or an offset to skip")
	}
	if limit.Count < 0 || limit.Offset < 0 {
		return nil, diag.Usagef("rows and offset cannot be negative")
	}
	by, err := s.By.In(in.Schema())
	if err != nil {
		return nil, err
	}
	order, err := sortKeys(s.Order, in.Schema())
	if err != nil {
		return nil, err
	}
	if len(by) > 0 {
		return s.ofEachGroup(in, by, order), nil
	}
	if len(order) > 0 {
		limit.Input = &rel.Sort{Unary: rel.Over(in), Keys: order}
	}
	return limit, nil
}

// ofEachGroup numbers the rows of each group and filters on that, which the optimiser makes into a search for the top ones.
func (s *limitStep) ofEachGroup(in rel.Node, by []int, order []rel.SortKey) rel.Node {
	out, keys := withKeys(in, by)
	var group rel.Expr
	if len(order) > 0 {
		out, group = withGroupOrder(out, keys)
	}
	number := rel.Value{Index: len(out.Schema()), T: rel.Of(rel.Integer)}
	out = &rel.Window{Unary: rel.Over(out), Partition: keys, Order: order, Added: []rel.WindowColumn{{Op: rel.RowNumber}}}
	keep := func(comparison string, bound int) {
		literal := rel.Literal{Text: strconv.Itoa(bound), T: number.T}
		out = &rel.Filter{Unary: rel.Over(out), Where: rel.Apply(comparison, rel.Boolean, number, literal)}
	}
	if s.Rows != nil && *s.Rows < math.MaxInt-s.Offset {
		keep("<=", s.Offset+*s.Rows)
	}
	if s.Offset > 0 {
		keep(">", s.Offset)
	}
	if len(order) > 0 {
		out = &rel.Sort{Unary: rel.Over(out), Keys: []rel.SortKey{{Expr: group}, {Expr: number}}}
	}
	return pick(out, in.Schema().All())
}
