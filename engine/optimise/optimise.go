// Package optimise rewrites a plan into one that gives the same rows for less work. Each rule has a file.
package optimise

import (
	"slices"

	"decant/engine/rel"
)

// Backend is what the rules may ask of whoever runs the plan.
type Backend interface {
	// Holds reports whether a node's rows are at hand. Such a node is left as it is.
	Holds(node rel.Node) bool
	// IsHead reports whether only the first rows of each source are to be read.
	IsHead() bool
	// Evaluate returns the cell that an expression gives if it reads no column, unless that is null or an error.
	Evaluate(constant rel.Expr) (cell string, ok bool)
}

type optimiser struct {
	Backend
	// uses is what is asked of the nodes of the plan as it was given.
	uses map[rel.Node][]rel.Use
	done map[rel.Node]rel.Node
}

// Plan returns the plan to run in the place of root, given what is asked of all its columns.
// A part that no rule changes keeps its identity.
func Plan(root rel.Node, use rel.Use, backend Backend) rel.Node {
	o := &optimiser{Backend: backend, uses: rel.Uses(root, use), done: map[rel.Node]rel.Node{}}
	return o.rewrite(root)
}

// rewrite applies the rules from the leaves up.
func (o *optimiser) rewrite(node rel.Node) rel.Node {
	if o.Holds(node) {
		return node
	}
	if known := o.done[node]; known != nil {
		return known
	}
	inputs := slices.Clone(node.Inputs())
	for i, input := range inputs {
		inputs[i] = o.rewrite(input)
	}
	better := node
	if !slices.Equal(inputs, node.Inputs()) {
		better = o.over(node, inputs...)
	}
	for _, rule := range []func(rel.Node) rel.Node{o.topOfGroups, o.topRows, o.pushFilter, o.pushLimit, o.match, o.filterFirst, hoistFormulas} {
		better = rule(better)
	}
	o.done[node] = better
	return better
}

// over returns a node over other inputs.
func (o *optimiser) over(node rel.Node, inputs ...rel.Node) rel.Node {
	copied := rel.WithInputs(node, inputs...)
	o.uses[copied] = o.uses[node]
	return copied
}
