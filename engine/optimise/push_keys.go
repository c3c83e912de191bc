package optimise

import (
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
)

// MostKeys is the number of rows up to which a join's left side counts as small.
const MostKeys = 10_000

// Lookup returns what gives the right side of a join for some left keys, or nil if its source cannot be asked for them.
// That function takes, for each of the join's LeftKeys, the different values that the left side has. uses is that of the plan.
// Only keys that have to be equal are asked for, since a server knows nothing of the other ways to match.
func Lookup(join *rel.Join, uses map[rel.Node][]rel.Use, backend Backend) func(keys [][]string) rel.Node {
	keyed, ok := join.Right.(*rel.Keyed)
	if !ok || join.Kind == rel.RightJoin || join.Kind == rel.FullJoin {
		return nil
	}
	if !slices.ContainsFunc(keyed.Keys[:len(join.RightKeys)], func(key rel.Key) bool { return !key.Loose }) {
		return nil
	}
	o := &optimiser{Backend: backend, uses: uses}
	r := o.routeToSource(keyed.Input)
	if r == nil {
		return nil
	}
	return func(keys [][]string) rel.Node {
		var request engine.Request
		for i, values := range keys {
			key, listed := keyed.Keys[i], true
			if key.As.Kind.IsText() {
				values, listed = cells.UnicodeForms(values)
			}
			if column := r.columns[key.Column]; column >= 0 && listed && !key.Loose {
				request.Where = append(request.Where, engine.Condition{
					Test: engine.OneOf, Column: column, As: key.As.Kind, Values: values, AnyZone: key.As.Zoned,
				})
			}
		}
		o.uses = map[rel.Node][]rel.Use{} // the plan's are shared
		return rel.WithInputs(keyed, o.ask(r, request))
	}
}
