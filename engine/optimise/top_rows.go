package optimise

import "decant/engine/rel"

// topRows tells a sort that a limit reads only its first rows.
func (o *optimiser) topRows(node rel.Node) rel.Node {
	limit, ok := node.(*rel.Limit)
	if !ok || limit.End() == 0 {
		return node
	}
	r, sort := routeTo[*rel.Sort](o, limit.Input)
	if r == nil || !r.inOrder {
		return node
	}
	top := *sort
	top.Top = limit.End()
	return o.over(limit, o.reroute(r, &top))
}
