package optimise

import (
	"decant/engine"
	"decant/engine/rel"
)

// pushLimit asks a source for no more rows than a limit reads.
func (o *optimiser) pushLimit(node rel.Node) rel.Node {
	limit, ok := node.(*rel.Limit)
	if !ok || limit.End() == 0 {
		return node
	}
	r := o.routeToSource(limit.Input)
	if r == nil || !r.inOrder {
		return node
	}
	return o.over(limit, o.ask(r, engine.Request{Limit: limit.End()}))
}
