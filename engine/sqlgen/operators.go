package sqlgen

import (
	"fmt"

	"decant/engine/rel"
)

func (b *Builder) compile(node rel.Node) *Relation {
	switch node := node.(type) {
	case *rel.Step:
		outer := b.Step
		defer func() { b.Step = outer }()
		b.Step = node.Label
		return b.Input(node, node.Input)
	case *rel.Project:
		return b.project(node)
	case *rel.Filter:
		in := b.Input(node, node.Input)
		_, out := b.Over(in, " WHERE "+b.Expr(node.Where, in))
		return out
	}
	if b.target.Operator != nil {
		return b.target.Operator(node)
	}
	panic(fmt.Sprintf("sqlgen: %T is neither a leaf nor an operator that has SQL", node))
}

func (b *Builder) project(node *rel.Project) *Relation {
	in := b.Input(node, node.Input)
	var c *CTE
	out := new(*in)
	if !node.OnlyPicks() {
		c, out = b.Over(in, "")
	}
	out.Columns = make([]*Column, len(node.Fields))
	for i, field := range node.Fields {
		if ref, ok := field.Expr.(rel.Ref); ok {
			out.Columns[i] = in.Columns[ref.Index]
		} else if chosen, ok := field.Expr.(rel.Chosen); ok {
			out.Columns[i] = b.chosen(chosen, c, in)
		} else {
			out.Columns[i] = b.Computed(b.Add(c, b.Expr(field.Expr, in)), field.Expr.Type())
		}
	}
	return out
}
