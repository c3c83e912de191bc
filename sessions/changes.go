package sessions

import (
	"slices"

	"decant/engine/rel"
)

// Changes is what a step did to the columns of its input.
type Changes struct {
	// Changed names those that it worked out anew, or gave another type.
	Added, Changed, Removed []string
	// Read names those that it reads to work out the added and changed ones, or to choose and order the rows.
	Read []string
}

func changesOf(step rel.Node, before rel.Schema) (c Changes) {
	old := make(map[string]rel.Type, len(before))
	for _, column := range before {
		old[column.Name] = column.Type
	}
	rewritten := rewrittenBy(step.Inputs()[0])
	written := make([]rel.Use, len(step.Schema()))
	for i, column := range step.Schema() {
		if was, had := old[column.Name]; !had {
			c.Added, written[i] = append(c.Added, column.Name), rel.UseCell
		} else if rewritten[column.Name] || was.Kind != column.Type.Kind {
			c.Changed, written[i] = append(c.Changed, column.Name), rel.UseCell
		}
		delete(old, column.Name)
	}
	for _, column := range before {
		if _, gone := old[column.Name]; gone {
			c.Removed = append(c.Removed, column.Name)
		}
	}
	c.Read = readFor(step, written)
	return c
}

// readFor returns the input columns that a step reads for some of its own. It returns none if that is all of them.
func readFor(step rel.Node, uses []rel.Use) (names []string) {
	node := step
	for reached := false; !reached; {
		uses, node = node.Needs(uses)[0], node.Inputs()[0]
		_, reached = node.(*rel.Step)
		reached = reached || len(node.Inputs()) == 0
	}
	for i, column := range node.Schema() {
		if uses[i] != 0 {
			names = append(names, column.Name)
		}
	}
	if len(names) == len(uses) {
		return nil
	}
	return names
}

// rewrittenBy returns the names that a step's operators give to anything but the input column of that name.
func rewrittenBy(node rel.Node) map[string]bool {
	names := map[string]bool{}
	for ; len(node.Inputs()) > 0; node = node.Inputs()[0] {
		var fields []rel.Field
		switch node := node.(type) {
		case *rel.Step: // the one before
			return names
		case *rel.Project:
			fields = node.Fields
		case *rel.Edit:
			for _, name := range node.Schema().Pick(node.Changed()).Names() {
				names[name] = true
			}
		case *rel.Aggregate:
			fields = node.Keys
			for _, agg := range node.Aggs {
				// One that has a key's name only shows that key's first spelling.
				if !slices.ContainsFunc(fields, func(key rel.Field) bool { return key.Name == agg.Name }) {
					names[agg.Name] = true
				}
			}
		}
		input := node.Inputs()[0].Schema()
		for _, field := range fields {
			if ref, passed := field.Expr.(rel.Ref); !passed || input[ref.Index].Name != field.Name {
				names[field.Name] = true
			}
		}
	}
	return names
}
