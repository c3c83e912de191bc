package optimise

import (
	"slices"
	"strconv"

	"decant/engine"
	"decant/engine/rel"
)

// topOfGroups makes a window that numbers or ranks rows keep only those that a filter on that number can let through.
// If the filter does nothing else, it goes.
func (o *optimiser) topOfGroups(node rel.Node) rel.Node {
	filter, ok := node.(*rel.Filter)
	if !ok {
		return node
	}
	r, window := routeTo[*rel.Window](o, filter.Input)
	if r == nil || window.Top > 0 || len(window.Added) > 1 || !slices.Contains([]rel.WindowOp{rel.RowNumber, rel.Rank}, window.Added[0].Op) {
		return node
	}
	implied, _ := o.implied(r, filter.Where, true)
	if implied == nil {
		return node
	}
	rank, isAll := highest(*implied, len(window.Input.Schema()))
	top := *window
	top.Top = rank
	switch {
	case top.Top <= 0:
		return node
	case isAll:
		return o.reroute(r, &top)
	}
	return o.over(filter, o.reroute(r, &top))
}

// highest returns the highest rank in a column that meets a condition, or 0 if it cannot tell, and whether all lower ones do.
func highest(c engine.Condition, column int) (rank int64, isAll bool) {
	if c.Test == engine.AllOf {
		for _, part := range c.Parts {
			own, _ := highest(part, column)
			rank = max(rank, own)
		}
		return rank, false
	}
	if c.Column != column || c.As != rel.Integer || len(c.Values) != 1 {
		return 0, false
	}
	rank, err := strconv.ParseInt(c.Values[0], 10, 32)
	switch {
	case err != nil:
		return 0, false
	case c.Test == engine.Less:
		return rank - 1, true
	case c.Test == engine.AtMost || c.Test == engine.OneOf:
		return rank, c.Test == engine.AtMost || rank == 1
	}
	return 0, false
}
