package optimise

import (
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
)

// Match is a filter that only sets columns against constants, so it needs no query.
type Match struct {
	rel.Filter
	Predicate *cells.Predicate
}

// match makes a filter a Match, unless it can share the query of what computes its input.
func (o *optimiser) match(node rel.Node) rel.Node {
	filter, ok := node.(*rel.Filter)
	if !ok || o.isComputed(filter.Input) || mayOverflow(filter.Where) {
		return node
	}
	schema := filter.Schema()
	condition, isAll := o.implied(&route{columns: schema.All()}, filter.Where, true)
	if !isAll {
		return node
	}
	match := &Match{Filter: *filter, Predicate: cells.NewPredicate(*condition, schema)}
	if match.Predicate == nil {
		return node
	}
	input, exact := o.filterFile(filter)
	if exact {
		return input
	}
	match.Input = input
	o.uses[match] = o.uses[filter]
	return match
}

func (o *optimiser) isComputed(node rel.Node) bool {
	if o.Holds(node) {
		return false
	}
	switch node := node.(type) {
	case *rel.Step:
		return o.isComputed(node.Input)
	case *rel.Project:
		return !node.OnlyPicks() || o.isComputed(node.Input)
	case *rel.Filter:
		return true
	}
	return false
}

// mayOverflow reports whether an expression converts some exact number to a type that may have no room for it.
func mayOverflow(e rel.Expr) (may bool) {
	rel.Walk(e, func(e rel.Expr) {
		if convert, ok := e.(rel.Convert); ok && convert.T.Kind.IsExact() {
			may = may || convert.T.WholeDigits() < convert.Arg.Type().WholeDigits()
		}
	})
	return may
}

// filterFile returns the input of a filter that is all one condition, with that moved into its source if it can be.
// exact says that the filter has nothing left to do.
// No operator between them may compute or check anything, since a row that is left out could be the one at fault.
func (o *optimiser) filterFile(filter *rel.Filter) (input rel.Node, exact bool) {
	r, scan := routeTo[*engine.Scan](o, filter.Input)
	if r == nil || !r.inOrder || slices.ContainsFunc(r.above, o.checksGuess) {
		return filter.Input, false
	}
	source, ok := scan.Source.(engine.Filterable)
	if !ok || scan.Filter != "" || o.IsHead() { // the first rows that meet it may be far into the file
		return filter.Input, false
	}
	for i, use := range rel.Reads(make([]rel.Use, len(r.columns)), filter.Where) {
		at := r.columns[i]
		if use.Typed() && (at < 0 || filter.Schema()[i].Type != scan.Columns[at].Type) {
			return filter.Input, false
		}
	}
	condition, isAll := o.implied(r, filter.Where, true)
	if !isAll {
		return filter.Input, false
	}
	narrow, how := source.Filtered(*condition)
	if narrow == nil {
		return filter.Input, false
	}
	filtered := *scan
	filtered.Source, filtered.Filter = narrow, how.Test
	o.uses[&filtered] = o.uses[scan]
	return o.reroute(r, &filtered), how.Exact && !scan.HasNullWords()
}

// checksGuess reports whether a node has to see every row, to tell if a type that matters was rightly guessed.
func (o *optimiser) checksGuess(node rel.Node) bool {
	typed, ok := node.(*rel.Typed)
	return ok && typed.Checked(o.uses[typed]) != nil
}
