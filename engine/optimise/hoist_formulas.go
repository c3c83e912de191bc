package optimise

import (
	"slices"

	"decant/engine/rel"
)

// hoistFormulas leaves a sort, a group or a window with nothing but columns to read. A projection below it computes the rest.
func hoistFormulas(node rel.Node) rel.Node {
	if len(node.Inputs()) != 1 {
		return node
	}
	h := &hoisted{input: node.Inputs()[0]}
	switch node := node.(type) {
	case *rel.Sort:
		if keys := h.order(node.Keys); h.fields != nil {
			sort := *node
			sort.Keys, sort.Input = keys, h.project()
			return h.without(&sort)
		}
	case *rel.Window:
		window := *node
		window.Order, window.Added = h.order(node.Order), slices.Clone(node.Added)
		for i, added := range window.Added {
			window.Added[i].Arg = h.value(added.Arg)
		}
		if h.fields != nil {
			window.Input = h.project()
			return h.without(&window)
		}
	case *rel.Aggregate:
		group := *node
		group.Keys, group.Aggs = slices.Clone(node.Keys), slices.Clone(node.Aggs)
		for i, key := range group.Keys {
			if !isColumn(key.Expr) {
				group.Keys[i].Expr = rel.Ref{Index: h.add(key.Expr), T: key.Expr.Type()}
			}
		}
		for i, agg := range group.Aggs {
			group.Aggs[i].Arg = h.value(agg.Arg)
		}
		if h.fields != nil {
			group.Input = h.project()
			return &group
		}
	}
	return node
}

// hoisted is the columns that are computed for an operator, after its input's.
type hoisted struct {
	input  rel.Node
	fields []rel.Field
}

func isColumn(e rel.Expr) bool {
	switch e.(type) {
	case rel.Ref, rel.Cell, rel.Value:
		return true
	}
	return false
}

func (h *hoisted) add(e rel.Expr) (column int) {
	if h.fields == nil {
		h.fields = h.input.Schema().Refs(h.input.Schema().All())
	}
	h.fields = append(h.fields, rel.Field{Name: "computed value", Expr: e})
	return len(h.fields) - 1
}

func (h *hoisted) value(e rel.Expr) rel.Expr {
	if e == nil || isColumn(e) {
		return e
	}
	return rel.Value{Index: h.add(e), T: e.Type(), Instant: e.Type().Zoned}
}

func (h *hoisted) order(keys []rel.SortKey) []rel.SortKey {
	keys = slices.Clone(keys)
	for i, key := range keys {
		keys[i].Expr = h.value(key.Expr)
	}
	return keys
}

func (h *hoisted) project() rel.Node { return rel.NewProject(h.input, h.fields) }

// without returns an operator's columns but for the computed ones.
func (h *hoisted) without(node rel.Node) rel.Node {
	schema := node.Schema()
	return rel.NewProject(node, schema.Refs(slices.Delete(schema.All(), len(h.input.Schema()), len(h.fields))))
}
