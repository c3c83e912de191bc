package optimise

import (
	"math"

	"decant/engine"
	"decant/engine/rel"
)

// pushLimit asks a source for no more rows than a limit reads.
func (o *optimiser) pushLimit(node rel.Node) rel.Node {
	limit, ok := node.(*rel.Limit)
	if !ok || limit.Count >= math.MaxInt64-limit.Offset {
		return node
	}
	r := o.routeFrom(limit.Input)
	if r == nil || !r.inOrder {
		return node
	}
	return o.over(limit, o.ask(r, engine.Request{Limit: max(1, limit.Offset+limit.Count)}))
}
