package jsontree

import (
	"cmp"
	"slices"

	"decant/engine/rel"
	"decant/engine/spec"
)

// field is one entry of a recipe's fields. It has no node if the tree cannot show its path.
type field struct {
	name, path string
	node       *node
}

// Load ticks what the fields of a source or an extract step take now.
func (t *Tree) Load(fields *spec.Value) {
	all := t.root.all()
	rows := fields.Get("rows").Text()
	if at := slices.IndexFunc(all, func(n *node) bool { return rows != "" && rows == spec.Plain(cmp.Or(n.items, n.path)) }); at >= 0 {
		t.cursor = all[at]
		t.tick(t.cursor.leaves()...)
	}
	if at := slices.IndexFunc(all, func(n *node) bool { return rows != "" && rows == spec.Plain(n.table) }); at >= 0 {
		t.cursor = all[at]
	}
	for name, path := range fields.Get("fields").Pairs() {
		given := field{name: name, path: path.Text()}
		if at := slices.IndexFunc(all, func(n *node) bool { return spec.Plain(n.path) == path.Text() }); at >= 0 {
			given.node = all[at]
			t.tick(given.node)
		}
		t.given = append(t.given, given)
	}
}

// Table is ticked values whose rows line up.
type Table struct {
	// List is the name of the deepest list that they are in.
	List string

	rows   string
	fields []field
}

// Into returns the fields of a source or an extract step, taking this table.
func (t Table) Into(fields *spec.Value) *spec.Value {
	if t.rows != "" {
		return fields.Without("fields").With("rows", spec.Scalar(spec.Plain(t.rows)))
	}
	paths := spec.Mapping()
	for _, f := range t.fields {
		paths = paths.With(f.name, spec.Scalar(f.path))
	}
	return fields.Without("rows").With("fields", paths)
}

// Names returns the names of the table's columns, as a recipe writes them.
func (t Table) Names() []string {
	names := make([]string, len(t.fields))
	for i, f := range t.fields {
		names[i] = f.name
	}
	return names
}

// within reports whether a list is another, or lies inside it. nil stands for the document.
func within(list, outer *node) bool {
	for list != nil && list != outer {
		list = list.list
	}
	return list == outer
}

// Tables returns one table for each of the lists side by side in which something is ticked, the first ticked first.
// With nothing ticked, it is the records under the cursor.
func (t *Tree) Tables() []Table {
	ticked := t.root.tickedWithin()
	if len(ticked) == 0 {
		for n := t.cursor; n != nil; n = n.parent {
			if n.table != "" {
				return []Table{{List: n.label, rows: n.table}}
			}
		}
		records := t.cursor
		if records.items == "" {
			records = cmp.Or(records.list, t.root)
		}
		ticked = records.leaves()
	}
	var deepest []*node
	for _, n := range slices.SortedStableFunc(slices.Values(ticked), func(a, b *node) int { return a.ticked - b.ticked }) {
		if at := slices.IndexFunc(deepest, func(list *node) bool { return within(n.list, list) }); at >= 0 {
			deepest[at] = n.list
		} else if !slices.ContainsFunc(deepest, func(list *node) bool { return within(list, n.list) }) {
			deepest = append(deepest, n.list)
		}
	}
	tables := make([]Table, len(deepest))
	for i, list := range deepest {
		// A later table repeats the values of the lists that it is in, which a join needs, but not the document's own.
		tables[i] = t.table(list, i == 0, slices.DeleteFunc(slices.Clone(ticked), func(n *node) bool {
			return !within(list, n.list) || i > 0 && n.list == nil
		}))
	}
	return tables
}

func (t *Tree) table(list *node, first bool, nodes []*node) Table {
	records := cmp.Or(list, t.root)
	table := Table{List: records.label}
	for _, given := range t.given {
		if slices.Contains(nodes, given.node) || given.node == nil && first {
			table.fields = append(table.fields, given)
		}
	}
	// Whole records are named by rows, so that a key which the sample lacks still becomes a column.
	if table.fields == nil && !records.keyed && slices.Equal(nodes, records.leaves()) && nodes[0].label != "(value)" {
		table.rows = cmp.Or(records.items, records.path)
	}
	names := table.Names()
	taken := map[string]bool{}
	placed := map[*node]bool{}
	for _, f := range table.fields {
		taken[f.name], placed[f.node] = true, true
	}
	for _, n := range nodes {
		if placed[n] {
			continue
		}
		name := spec.Plain(n.name)
		if taken[name] && n.list != nil {
			name = spec.Plain(n.list.label) + "." + name
		}
		taken[name] = true
		names = append(names, name)
		table.fields = append(table.fields, field{path: spec.Plain(n.path), node: n})
	}
	for i, name := range rel.FreeNames(names) {
		table.fields[i].name = name
	}
	return table
}
