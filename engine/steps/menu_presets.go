package steps

import (
	"slices"
	"strconv"

	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/spec"
)

// Preset is a common use of a step. It has its own line in the menu, under the words that people look for, and opens the form filled in.
type Preset struct {
	Step, Name, Summary string
	Aliases             []string
	Propose             func(View) *spec.Value
	// Example shows what is proposed with the cursor in the first column. Its Fields are those that the user has to add. It runs as a test.
	Example Example
}

// Presets returns them all, in the menu's order.
func Presets() []Preset {
	const sales = "shop,qty\nA,2\nB,6\nC,12\n"
	return []Preset{
		{
			Step: "running", Name: "share", Summary: "Each row's part of the total",
			Aliases: []string{"percent", "percentage", "percent of total", "proportion", "ratio", "占比", "百分比"},
			Propose: proposeRunning("share", "share"),
			Example: Example{Input: sales, Output: "shop,qty,share\nA,2,0.1\nB,6,0.3\nC,12,0.6\n"},
		},
		{
			Step: "running", Name: "previous", Summary: "The value of the row before",
			Aliases: []string{"lag", "shift", "上一行", "上期"},
			Propose: proposeRunning("previous", "lag"),
			Example: Example{Input: sales, Output: "shop,qty,previous\nA,2,\nB,6,2\nC,12,6\n"},
		},
		{
			Step: "running", Name: "change", Summary: "The difference from the previous row",
			Aliases: []string{"previous", "difference", "diff", "delta", "差值"},
			Propose: proposeRunning("change", "change"),
			Example: Example{Input: sales, Output: "shop,qty,change\nA,2,\nB,6,4\nC,12,6\n"},
		},
		{
			Step: "running", Name: "growth", Summary: "The percent change from the previous row, as a fraction",
			Aliases: []string{"percent", "percent change", "pct_change", "previous", "环比", "增长率"},
			Propose: proposeRunning("growth", "percent_change"),
			Example: Example{Input: sales, Output: "shop,qty,growth\nA,2,\nB,6,2\nC,12,1\n"},
		},
		{
			Step: "running", Name: "moving mean", Summary: "The mean of the last few rows",
			Aliases: []string{"moving average", "rolling", "smooth", "移动平均"},
			Propose: func(v View) *spec.Value { return proposeRunning("moving_mean", "mean")(v).With("rows", spec.Of(3)) },
			Example: Example{Input: "day,qty\n1,2\n2,6\n3,1\n4,8\n", Output: "day,qty,moving_mean\n1,2,2\n2,6,4\n3,1,3\n4,8,5\n"},
		},
		{
			Step: "group", Name: "sum", Summary: "Add a number up for each value of a column",
			Aliases: []string{"total", "subtotal", "sumif", "求和", "合计"},
			Propose: func(v View) *spec.Value { return groupMarked(v.withMeasure(), proposeGroup(v)) },
			Example: Example{Input: "shop,qty\nA,2\nB,6\nA,1\n", Output: "shop,qty\nA,3\nB,6\n"},
		},
		{
			Step: "group", Name: "percentile", Summary: "The value that some percent of the rows are at or below",
			Aliases: []string{"percent", "quantile", "quartile", "p95", "分位数"},
			Propose: func(v View) *spec.Value {
				return spec.Mapping("aggregates", spec.List(spec.Mapping("op", "percentile", "at", 95, "column", v.measure().Name())))
			},
			Example: Example{Input: "ms\n0\n100\n", Output: "p95_ms\n95\n"},
		},
		{
			Step: "limit", Name: "top of each", Summary: "The largest rows of each group",
			Aliases: []string{"top n", "best", "largest", "latest", "前几名"},
			Propose: proposeTop,
			Example: Example{Input: "shop,qty\nA,2\nB,6\nA,5\n", Output: "shop,qty\nA,5\nB,6\n"},
		},
		{
			Step: "filter", Name: "between", Summary: "Keep the rows in a range of numbers or dates",
			Aliases: []string{"range", "date range", "介于", "范围"},
			Propose: proposeBetween,
			Example: Example{Input: "qty\n2\n6\n12\n", Output: "qty\n2\n6\n"},
		},
		{
			Step: "join", Name: "fuzzy join", Summary: "Join on names that are spelt a little differently",
			Aliases: []string{"fuzzy", "fuzzy merge", "fuzzy match", "similar", "模糊匹配"},
			Propose: func(v View) *spec.Value {
				// Only text can be similar, so a cursor on a date or a number gives way.
				views := v.fromCursor()
				text := views[max(slices.IndexFunc(views, func(at View) bool { return at.columnType().Kind.IsText() }), 0)]
				name := v.Columns[text.Column].Name
				return spec.Mapping("keys", spec.List(keyValue(name, name, matchSimilar)))
			},
			Example: Example{
				Input: "firm\nGlobex Limted\n", Fields: "with: {inline: [{firm: Globex Limited, city: Oslo}]}, columns: [city]",
				Output: "firm,city\nGlobex Limted,Oslo\n",
			},
		},
		{
			Step: "cast", Name: "money", Summary: "Make plain numbers of amounts such as $1,234.50 or (200)",
			Aliases: []string{"currency", "amount", "金额", "货币"},
			Propose: proposeAmounts,
			Example: Example{Input: "shop,paid\nA,\"$1,234.50\"\nB,($20.25)\n", Output: "shop,paid\nA,1234.5\nB,-20.25\n"},
		},
		{
			Step: "derive", Name: "round", Summary: "Round numbers to two places",
			Aliases: []string{"money", "cents", "decimals", "四舍五入", "保留小数"},
			Propose: func(v View) *spec.Value {
				return spec.Mapping("columns", v.measure().chosenNames(), "formula", "round(cell, 2)")
			},
			Example: Example{Input: "shop,rate\nA,0.1256\n", Output: "shop,rate\nA,0.13\n"},
		},
		{
			Step: "rename", Name: "snake_case", Summary: "Rename all columns: Unit Price becomes unit_price",
			Aliases: []string{"clean names", "tidy names", "下划线命名", "规范列名"},
			Propose: func(View) *spec.Value { return spec.Mapping("style", "snake") },
			Example: Example{Input: "Order ID,unitPrice\n7,1.50\n", Output: "order_id,unit_price\n7,1.50\n"},
		},
		{
			Step: "drop", Name: "empty columns", Summary: "Remove the columns that hold nothing",
			Aliases: []string{"blank columns", "删除空列"},
			Propose: func(View) *spec.Value { return spec.Mapping("empty", true) },
			Example: Example{Input: "id,spare\n7,\n", Output: "id\n7\n"},
		},
	}
}

// proposeRunning works on a number, within the groups of the other marked columns.
func proposeRunning(name, op string) func(View) *spec.Value {
	return func(v View) *spec.Value {
		fields := spec.Mapping("name", spec.Plain(freeName(v.Columns, name)), "op", op, "column", v.measure().Name())
		if keys, _ := v.measures(); keys != nil {
			return fields.With("by", spec.Of(v.names(keys)))
		}
		return fields
	}
}

func proposeTop(v View) *spec.Value {
	fields := spec.Mapping("rows", 1, "order", spec.List(spec.Mapping("column", v.measure().Name(), "descending", true)))
	if keys, _ := v.withMeasure().measures(); keys != nil {
		return fields.With("by", spec.Of(v.names(keys)))
	}
	return fields
}

// proposeBetween takes the range of the first two rows, for the user to change.
func proposeBetween(v View) *spec.Value {
	if !v.columnType().Kind.IsTime() {
		v = v.measure()
	}
	bounds := append(v.texts(), "0", "0")[:2]
	column := v.Columns[v.Column]
	least, most := formula.Bound(column, bounds[0]), formula.Bound(column, bounds[1])
	// A date is no number, and sorts as its text does.
	a, _ := strconv.ParseFloat(least, 64)
	b, _ := strconv.ParseFloat(most, 64)
	if a > b || a == b && least > most {
		least, most = most, least
	}
	return spec.Mapping("where", formula.Name(column.Name)+" between "+least+" and "+most)
}

func proposeAmounts(v View) *spec.Value {
	amounts := slices.DeleteFunc(v.Columns.All(), func(column int) bool { return !v.Columns[column].Type.Amounts })
	if v.Marked == nil && len(amounts) > 0 {
		v.Marked = amounts
	}
	return spec.Mapping("columns", v.chosenNames(), "to", rel.Decimal.String())
}
