package optimise

import (
	"slices"

	"decant/engine/rel"
)

// filterFirst moves a filter below the sort before it, which then has fewer rows.
// Neither may be able to fail, since each then meets other rows.
func (o *optimiser) filterFirst(node rel.Node) rel.Node {
	step, ok := node.(*rel.Step)
	if !ok {
		return node
	}
	filter, ok := step.Input.(*rel.Filter)
	if match, isMatch := step.Input.(*Match); isMatch {
		filter, ok = &match.Filter, true
	}
	if !ok || o.Holds(filter.Input) {
		return node
	}
	earlier, ok := filter.Input.(*rel.Step)
	if !ok {
		return node
	}
	sort, ok := earlier.Input.(*rel.Sort)
	if !ok || mayFail(filter.Where) || slices.ContainsFunc(sort.Exprs()[0], mayFail) {
		return node
	}
	return o.over(earlier, o.over(sort, o.filterFirst(o.over(step, o.over(step.Input, sort.Input)))))
}

func mayFail(e rel.Expr) (may bool) {
	rel.Walk(e, func(e rel.Expr) {
		switch e := e.(type) {
		case rel.Cell, rel.Literal:
		case rel.Value:
			may = may || e.T.HasInvalid
		case rel.Convert:
			from := e.Arg.Type()
			_, isConstant := e.Arg.(rel.Literal)
			may = may || !from.Kind.IsExact() || !e.T.Kind.IsExact() || from.Wide && !isConstant
		case rel.Call:
			_, compares := comparisons[e.Name]
			may = may || !compares && !slices.Contains([]string{"and", "or", "not"}, e.Name)
		default:
			may = true
		}
	})
	return may
}
