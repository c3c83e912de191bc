package optimise

import (
	"slices"

	"decant/engine"
	"decant/engine/rel"
)

// route is the way from a node down to one that could leave rows out. No operator on it counts, checks or notes
// rows, so one that never comes changes nothing for the others.
type route struct {
	above []rel.Node // from the top down
	end   rel.Node
	// columns holds the end's column for each of the top node's, or -1 for one that is computed.
	columns []int
	// inOrder says that the top node gives one row for each of the end's, in their order.
	inOrder bool
}

// routeTo returns the route from a node to the first one that is an End, and that one. Both are nil if there is none.
func routeTo[End rel.Node](o *optimiser, node rel.Node) (_ *route, end End) {
	r := &route{columns: node.Schema().All(), inOrder: true}
	for ; !o.Holds(node); node = node.Inputs()[0] {
		if end, ok := node.(End); ok {
			r.end = end
			return r, end
		}
		switch node := node.(type) {
		case *rel.Step, *rel.Note:
		case *rel.Filter, *Match, *rel.Sort:
			r.inOrder = false
		case *rel.Project:
			for i, at := range r.columns {
				if at >= 0 {
					r.columns[i] = passedOn(node.Fields[at].Expr)
				}
			}
		case *rel.Typed:
			if o.needsAllRows(node) {
				return nil, end
			}
		default:
			return nil, end
		}
		r.above = append(r.above, node)
	}
	return nil, end
}

// routeToSource returns the route from a node to a source that can be asked for fewer rows, or nil.
func (o *optimiser) routeToSource(node rel.Node) *route {
	r, scan := routeTo[*engine.Scan](o, node)
	if r == nil || scan.Request.Limit > 0 {
		return nil
	}
	if _, ok := scan.Source.(engine.Selective); !ok {
		return nil
	}
	return r
}

func passedOn(e rel.Expr) int {
	if ref, ok := e.(rel.Ref); ok {
		return ref.Index
	}
	return -1
}

// needsAllRows reports whether a row that is left out could show that a type which matters was wrongly guessed.
// Where a server gives no type, the column holds numbers, and only their scale is guessed.
func (o *optimiser) needsAllRows(typed *rel.Typed) bool {
	scan, overScan := typed.Input.(*engine.Scan)
	return slices.ContainsFunc(typed.Checked(o.uses[typed]), func(i int) bool { return !overScan || scan.Columns[i].Type.Kind != rel.Unknown })
}

// ask returns the route's top node over a scan whose request has been added to.
func (o *optimiser) ask(r *route, more engine.Request) rel.Node {
	scan := *r.end.(*engine.Scan)
	scan.Request = engine.Request{Where: slices.Concat(scan.Request.Where, more.Where), Limit: more.Limit}
	return o.reroute(r, &scan)
}

// reroute returns the route's top node over another end.
func (o *optimiser) reroute(r *route, node rel.Node) rel.Node {
	for _, above := range slices.Backward(r.above) {
		node = o.over(above, node)
	}
	return node
}
