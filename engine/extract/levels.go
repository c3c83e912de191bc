package extract

import (
	"github.com/theory/jsonpath/spec"

	"decant/engine/diag"
	"decant/engine/rel"
)

// Level is one level of a plan, for an engine that follows the paths itself.
type Level struct {
	Root *Branch
	// Names holds the columns that take the name or index of the level's own match.
	Names []int
	// Spreads says that at the level's list, what is no array is itself the one match.
	Spreads bool
	// MayBeLone says that an object at the level's list may be taken for a list of one.
	MayBeLone bool
}

// Branch is a place that names and indexes lead to from a level's match.
type Branch struct {
	// Step leads here from the parent: a string for a name, or an int for an index.
	Step     any
	Children []*Branch
	// Columns take the value here, and Named take Step if there is one.
	Columns, Named []int
	// IsList says that the members or elements here are the next level's matches.
	IsList bool
	// Closed says that Children is meant to hold every key of the records.
	Closed bool
}

// Levels returns the plan of paths that have only names, indexes and wildcards, and refuses any other.
func Levels(paths rel.Paths) ([]Level, error) {
	plan, err := Compile(paths)
	if err != nil {
		return nil, err
	}
	levels := make([]Level, len(plan.levels))
	for i, level := range plan.levels {
		levels[i] = Level{Root: level.tree.branch(), Names: level.names}
		if hop := level.hop; hop != nil {
			if hop.descend || len(hop.selectors) != 1 || hop.selectors[0].Selector != spec.Wildcard() {
				return nil, diag.Usagef("the path %s has more than names, indexes and [*]", hop.shown)
			}
			levels[i].Spreads, levels[i].MayBeLone = hop.spreads, hop.mayBeLone(plan.levels[i+1])
		}
	}
	return levels, nil
}

func (t *tree) branch() *Branch {
	b := &Branch{Columns: t.columns, Named: t.named, IsList: t.isList, Closed: t.closed}
	switch step := t.label.(type) {
	case spec.Name:
		b.Step = string(step)
	case spec.Index:
		b.Step = int(step)
	}
	for _, e := range t.edges {
		b.Children = append(b.Children, e.to.branch())
	}
	return b
}
