package steps

import (
	"math/big"
	"strings"

	"decant/engine/diag"
	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
	"decant/internal/lazy"
)

func init() {
	register(Kind{
		Name: "group", Rank: 13,
		Summary: "One row for each group, with counts, sums or joined values",
		Details: "Groups come in order of first appearance, and null is a key like any other. " +
			"Times are compared by value, and numbers without their signs of grouping and currency; a group shows its first spelling. " +
			"Text is compared as read. Amounts in two currencies are two keys. So are 1.1 and 1.10, " +
			"with a warning. " +
			"count_distinct tells values apart in the same way, as does distinct for concat and list; for other ops, equal numbers are one value. " +
			"count counts rows, or a column's cells that are not null. first, last and list keep nulls; the other ops skip them. " +
			"concat and list follow the order of the input. stddev is that of a sample; it, median and percentile give floats. " +
			"percentile interpolates between the two nearest values, as PERCENTILE.INC and percentile_cont do. " +
			"window adds the keys window_start and window_end; a window holds its start and not its end. " +
			"Windows follow the clock in the recipe's " +
			"timezone: weeks start on Monday, several months or years are counted from 2000, and other sizes from 1970. " +
			"Rows with no time are a group, and a window with no rows gives none.",
		Aliases: []string{
			"aggregate", "summarize", "group by", "frequency", "listagg", "group_concat", "percentile", "quantile", "quartile", "百分位",
			"resample", "time bucket", "tumbling window", "时间窗口", "分组", "聚合", "汇总",
		},
		New:     func() Step { return &groupStep{} },
		Says:    saysGroup,
		Propose: proposeGroup,
		Example: Example{
			Input:  "shop,item,qty\nA,tea,2\nB,rice,5\nA,milk,1\n",
			Fields: "by: [shop]\naggregates:\n  - {name: total, op: sum, column: qty}\n  - {name: items, op: concat, column: item}",
			Output: "shop,total,items\nA,3,\"tea,milk\"\nB,5,rice\n",
		},
	})
}

type groupStep struct {
	By         spec.Columns `label:"One row for each" help:"The columns whose cells make a group; with none, all rows are one"`
	Window     *timeWindow  `form:"more" help:"Group by spans of time too"`
	Aggregates []aggregate  `label:"Work out" help:"The columns to work out for each group"`
}

type aggregate struct {
	Op        rel.Op      `label:"What" spec:"required" choices:"count|count_distinct|sum|mean|median|percentile|min|max|stddev|first|last|concat|list" means:"mean=average|concat=joined as text|list=as JSON" help:"What to work out"`
	Column    spec.Column `label:"Of column" help:"The column to work on; count needs none"`
	At        string      `label:"Percentile" when:"op=percentile" help:"Which percentile, from 0 to 100"`
	Separator string      `label:"With between" default:"," when:"op=concat" help:"What concat puts between values"`
	Name      string      `label:"Named" tells:"op|column" help:"The new column; by default the op and the column, as in sum_qty"`
	Distinct  bool        `label:"Each value once" form:"more" help:"Take each value once"`
}

func (s *groupStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	schema := in.Schema()
	by, err := s.By.In(schema)
	if err != nil {
		return nil, err
	}
	if len(by)+len(s.Aggregates) == 0 && s.Window == nil {
		return nil, diag.Usagef("give columns to group by, or aggregates")
	}
	var bounds []rel.Field
	if s.Window != nil {
		bounds, err = s.Window.bounds(schema)
		if err != nil {
			return nil, err
		}
	}
	var aggs []rel.Agg
	for _, aggregate := range s.Aggregates {
		agg, err := aggregate.build(schema)
		if err != nil {
			return nil, err
		}
		aggs = append(aggs, agg)
	}
	return groupBy(in, by, bounds, aggs), nil
}

var percentage = lazy.Regexp(`^(\d*\.?\d+)(%?)$`)

// fraction returns a percentile's place among the values, from 0 to 1.
func (a aggregate) fraction() (at *big.Rat, err error) {
	if a.Op != rel.Percentile {
		if a.At != "" {
			err = diag.About(a.At, "at goes with the op percentile")
		}
		return nil, err
	}
	const hint = "write at: 95 for the value that 95%% of the others lie below"
	if a.At == "" {
		return nil, diag.About(string(a.Op), "percentile needs at").Hintf(hint)
	}
	match := percentage().FindStringSubmatch(a.At)
	if match != nil {
		at, _ = new(big.Rat).SetString(match[1] + "e-2")
	}
	switch {
	case at == nil || at.Cmp(big.NewRat(1, 1)) > 0:
		return nil, diag.About(a.At, "at is a number from 0 to 100, not %q", a.At).Hintf(hint)
	case match[2] == "" && at.Sign() > 0 && at.Cmp(big.NewRat(1, 100)) < 0: // other tools take 0.95 for 95
		return nil, diag.About(a.At, "at counts from 0 to 100, so %s would be near the lowest value", a.At).
			Hintf(hint+", or at: %s%% if that is meant", a.At)
	}
	return at, nil
}

func (a aggregate) build(schema rel.Schema) (agg rel.Agg, err error) {
	agg = rel.Agg{Name: a.Name, Op: a.Op, Separator: a.Separator}
	agg.At, err = a.fraction()
	if err != nil {
		return agg, err
	}
	if a.Name == "" {
		agg.Name = string(a.Op)
		if a.Op == rel.Percentile {
			agg.Name = "p" + strings.TrimSuffix(a.At, "%")
		}
		if a.Column != "" {
			agg.Name += "_" + string(a.Column)
		}
	}
	if a.Column == "" && a.Op == rel.Count && !a.Distinct {
		return agg, nil
	}
	if a.Column == "" {
		return agg, diag.About(string(a.Op), "%s needs a column", a.Op)
	}
	at, err := a.Column.In(schema)
	if err != nil {
		return agg, err
	}
	agg.Distinct = a.Distinct
	switch a.Op {
	case rel.Count, rel.CountDistinct:
		agg.Arg = rel.Cell{Index: at}
		agg.Distinct = false // The op says it instead.
		if a.Distinct {
			agg.Op = rel.CountDistinct
		}
	case rel.Concat:
		agg.Arg = rel.Cell{Index: at}
	case rel.List:
		agg.Arg = scalar.JSONOf(schema, at)
	case rel.First, rel.Last:
		agg.Arg = schema.Ref(at)
		agg.Distinct = false
	case rel.Min, rel.Max:
		agg.Arg, err = formula.ValueOf(schema, at)
	case rel.Sum:
		agg.Arg, err = formula.AddendOf(schema, at)
	case rel.Mean, rel.Median, rel.Percentile:
		agg.Arg, err = formula.QuantityOf(schema, at)
	case rel.Stddev:
		agg.Arg, err = formula.NumberOf(schema, at)
	}
	return agg, err
}
