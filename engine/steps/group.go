package steps

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"decant/engine/diag"
	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "group", Rank: 13,
		Summary: "One row for each group, with counts, sums or joined values",
		Details: "Groups come in order of first appearance, and null is a key like any other. " +
			"count counts rows, or a column's cells that are not null. first, last and list keep nulls; the other ops skip them. " +
			"concat and list follow the order of the input. stddev is that of a sample. " +
			"window adds the keys window_start and window_end; a window holds its start and not its end. " +
			"Windows follow the clock in the recipe's " +
			"timezone: weeks start on Monday, several months or years are counted from 2000, and other sizes from 1970. " +
			"Rows with no time are a group, and a window with no rows gives none.",
		Aliases: []string{
			"aggregate", "summarize", "group by", "frequency", "listagg", "group_concat",
			"resample", "time bucket", "tumbling window", "时间窗口", "分组", "聚合", "汇总",
		},
		New:     func() Step { return &groupStep{} },
		Propose: proposeGroup,
		Example: Example{
			Input:  "shop,item,qty\nA,tea,2\nB,rice,5\nA,milk,1\n",
			Fields: "by: [shop]\naggregates:\n  - {name: total, op: sum, column: qty}\n  - {name: items, op: concat, column: item}",
			Output: "shop,total,items\nA,3,\"tea,milk\"\nB,5,rice\n",
		},
	})
}

type groupStep struct {
	By         spec.Columns `help:"The columns whose cells make a group; with none, all rows are one"`
	Window     *timeWindow  `help:"Group by spans of time too"`
	Aggregates []aggregate  `help:"The columns to work out for each group"`
}

type aggregate struct {
	Name      string      `help:"The new column; by default the op and the column, as in sum_qty"`
	Op        rel.Op      `spec:"required" choices:"count|count_distinct|sum|mean|median|min|max|stddev|first|last|concat|list" help:"What to work out"`
	Column    spec.Column `help:"The column to work on; count needs none"`
	Separator string      `default:"," help:"What concat puts between values"`
	Distinct  bool        `help:"Take each value once"`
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
	group := &rel.Aggregate{Unary: rel.Over(in), Keys: schema.Refs(by)}
	if s.Window != nil {
		bounds, err := s.Window.bounds(schema)
		if err != nil {
			return nil, err
		}
		group.Keys = append(group.Keys, bounds...)
	}
	for _, aggregate := range s.Aggregates {
		agg, err := aggregate.build(schema)
		if err != nil {
			return nil, err
		}
		group.Aggs = append(group.Aggs, agg)
	}
	return group, nil
}

func (a aggregate) build(schema rel.Schema) (agg rel.Agg, err error) {
	agg = rel.Agg{Name: a.Name, Op: a.Op, Separator: a.Separator}
	if a.Name == "" {
		agg.Name = string(a.Op)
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
		agg.Arg = formula.JSONOf(schema, at)
	case rel.First, rel.Last:
		agg.Arg = schema.Ref(at)
		agg.Distinct = false
	case rel.Min, rel.Max:
		agg.Arg, err = formula.ValueOf(schema, at)
	case rel.Sum, rel.Mean, rel.Median, rel.Stddev:
		agg.Arg, err = formula.NumberOf(schema, at)
	}
	return agg, err
}

type timeWindow struct {
	Column spec.Column `spec:"required" help:"The column of dates or timestamps"`
	Size   string      `spec:"required" help:"The length of a window, as in 10s, 5m, 1h, day, week, month, 3 months or year"`
}

// windowUnit is a unit of a window's size. It is count of the SQL interval unit named by of.
type windowUnit struct {
	names  string // what a recipe may call it, with spaces between
	count  int64
	of     string
	origin string // the day on which one window starts
}

const (
	windowMilliseconds = "milliseconds"
	unixEpoch          = "1970-01-01"
)

var (
	windowUnits = []windowUnit{
		{"ms millisecond 毫秒", 1, windowMilliseconds, unixEpoch},
		{"s sec second 秒", time.Second.Milliseconds(), windowMilliseconds, unixEpoch},
		{"m min minute 分 分钟", time.Minute.Milliseconds(), windowMilliseconds, unixEpoch},
		{"h hour 小时", time.Hour.Milliseconds(), windowMilliseconds, unixEpoch},
		{"d day 天 日", 1, "days", unixEpoch},
		{"w week 周", 7, "days", "1970-01-05"}, // a Monday
		{"mo month 月 个月", 1, "months", "2000-01-01"},
		{"q quarter 季度", 3, "months", "2000-01-01"},
		{"y year 年", 12, "months", "2000-01-01"},
	}
	windowSize = regexp.MustCompile(`^([1-9]\d{0,4})? *(\D+)$`)
)

// unit returns the window's whole size as one unit.
func (w *timeWindow) unit() (windowUnit, error) {
	// A capital M is refused, since it is a month to some tools and a minute to others.
	if match := windowSize.FindStringSubmatch(strings.TrimSpace(w.Size)); match != nil && match[2] != "M" {
		count, _ := strconv.ParseInt(match[1], 10, 64) // It is 0 if the size has no count.
		for _, unit := range windowUnits {
			if unit.isNamed(match[2]) {
				unit.count *= max(count, 1)
				return unit, nil
			}
		}
	}
	return windowUnit{}, diag.About(w.Size, "%q is no size of a window", w.Size).
		Hintf("write a count up to 99999 and a unit, as in 10s, 5m, 1h, day, week, month, 3 months or year")
}

// isNamed reports whether word is one of the unit's names, or the plural of a long one.
func (u windowUnit) isNamed(word string) bool {
	return slices.ContainsFunc(strings.Fields(u.names), func(name string) bool {
		return strings.EqualFold(word, name) || len(name) > 2 && strings.EqualFold(word, name+"s")
	})
}

// bounds returns the start and the end of each row's window. They are dates if the column and the size are whole days.
func (w *timeWindow) bounds(schema rel.Schema) ([]rel.Field, error) {
	unit, err := w.unit()
	if err != nil {
		return nil, err
	}
	at, err := w.Column.In(schema)
	if err != nil {
		return nil, err
	}
	datetime, err := formula.TimeOf(schema, at)
	if err != nil {
		return nil, err
	}
	timestamp := rel.Of(rel.Timestamp)
	size := rel.Apply(rel.Interval, rel.Other, rel.TextOf(fmt.Sprintf("%d %s", unit.count, unit.of)))
	origin := rel.Literal{Text: unit.origin + " 00:00:00", T: timestamp}
	start := rel.Apply(rel.TimeBucket, rel.Timestamp, size, rel.Convert{Arg: datetime, T: timestamp}, origin)
	end := rel.Apply("+", rel.Timestamp, start, size)
	if date := rel.Of(rel.Date); datetime.Type() == date && unit.of != windowMilliseconds {
		start, end = rel.Convert{Arg: start, T: date}, rel.Convert{Arg: end, T: date}
	}
	return []rel.Field{{Name: "window_start", Expr: start}, {Name: "window_end", Expr: end}}, nil
}
