package steps

import (
	"slices"

	"decant/engine/diag"
	"decant/engine/rel"
)

// refuseOrderAsText refuses a step that would order cells such as 12 kg or Jan 2025 as text.
// node is the last of the step's operators.
func refuseOrderAsText(node rel.Node) error {
	if _, earlier := node.(*rel.Step); earlier {
		return nil
	}
	for _, expr := range orderedBy(node) {
		column, misleads := misleadingColumn(expr, node)
		if !misleads {
			continue
		}
		name := column.Name
		reason, remedy := "numbers with a unit, which as text would put 12 before 3", "take the unit off with a replace step"
		switch column.Type.Spelling {
		case rel.Months:
			reason, remedy = "months, which as text are out of order", "cast it to date, with a format such as '%b %Y' or '%Y年%m月'"
		case rel.UnreadDates:
			reason, remedy = "dates in a spelling that would be ordered as text", "cast it to date, with a format and perhaps a language, or derive a key to order by"
		case rel.Numerals:
			reason, remedy = "numbers in JSON strings, which as text would put 12 before 3", "state it as decimal under the source's types"
		case rel.MonthsOrDays:
			reason, remedy = "cells such as Jan-25, which may be months or days", "for months, cast it to date with the format '%b-%y'"
		}
		return diag.Typef("column %q holds %s", name, reason).Hintf("%s; to order it as text, cast it to text or add types: {%s: text} to the source", remedy, name)
	}
	for _, input := range node.Inputs() {
		if err := refuseOrderAsText(input); err != nil {
			return err
		}
	}
	return nil
}

// misleadingColumn returns the column whose cells an expression of a node passes on, if those are out of order as text.
func misleadingColumn(expr rel.Expr, node rel.Node) (rel.Column, bool) {
	spelling := expr.Type().Spelling
	if value, isColumn := expr.(rel.Value); isColumn {
		spelling = value.T.Spelling
	}
	if !spelling.MisleadsAsText() {
		return rel.Column{}, false
	}
	schema := node.Inputs()[0].Schema()
	for _, at := range rel.ColumnsIn(expr) {
		if schema[at].Type.Spelling == spelling {
			return schema[at], true
		}
	}
	return rel.Column{}, false
}

var orderingCalls = []string{"<", "<=", ">", ">=", "between", "least", "greatest"}

// orderedBy returns the expressions whose order an operator depends on.
func orderedBy(node rel.Node) (exprs []rel.Expr) {
	var keys []rel.SortKey
	switch node := node.(type) {
	case *rel.Sort:
		keys = node.Keys
	case *rel.Window:
		keys = node.Order
	case *rel.Aggregate:
		for _, agg := range node.Aggs {
			if agg.Op == rel.Min || agg.Op == rel.Max {
				exprs = append(exprs, agg.Arg)
			}
		}
	}
	for _, key := range keys {
		if key.Collation == (rel.Collation{}) {
			exprs = append(exprs, key.Expr)
		}
	}
	if computing, ok := node.(rel.Computing); ok && len(node.Inputs()) == 1 {
		for _, expr := range slices.Concat(computing.Exprs()...) {
			rel.Walk(expr, func(e rel.Expr) {
				if call, isCall := e.(rel.Call); isCall && slices.Contains(orderingCalls, call.Name) {
					exprs = append(exprs, call.Args...)
				}
			})
		}
	}
	return exprs
}
