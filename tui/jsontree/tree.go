// Package jsontree is the tree in which the user ticks parts of some JSON. It writes the paths for what is ticked.
package jsontree

import (
	"cmp"
	"slices"
	"strings"

	"decant/engine/extract"
)

// node is one line of the tree. A list's children are the members of its items.
type node struct {
	label, path string
	// items is the path to a list's items. It is empty for what is no list.
	items string
	keyed bool
	// table is the rows of a source that read it as a table, if it is one in another shape than records.
	table  string
	values []string
	// name is its column's name: the keys that lead to it from its list, as in a.b.
	name string

	parent   *node
	list     *node // the nearest one that it is in, if any
	children []*node
	depth    int

	folded bool
	// ticked is the order in which it was ticked, or 0. A list that is ticked is taken whole, as one cell.
	ticked int
}

// Tree is some JSON's shape, with a cursor and ticks.
type Tree struct {
	root   *node
	cursor *node
	ticks  int
	// given holds the fields that the tree was opened with, so that they keep their names and order.
	given []field
	top   int
}

// New returns the tree for a shape, with the cursor on its first list of records.
func New(shape *extract.Shape) *Tree {
	t := &Tree{root: &node{label: "$", path: "$"}}
	t.root.grow(shape)
	all := t.root.all()
	t.cursor = all[max(slices.IndexFunc(all, func(n *node) bool {
		return n.items != "" && slices.ContainsFunc(n.children, func(child *node) bool { return child.path != n.items })
	}), 0)]
	for _, table := range slices.Backward(shape.Tables) {
		if at := slices.IndexFunc(all, func(n *node) bool { return n.path == table.Path }); at >= 0 {
			t.cursor, all[at].table = all[at], table.String()
		}
	}
	return t
}

func (n *node) grow(shape *extract.Shape) {
	n.values = shape.Values
	n.addMembers(shape, n.path, n.name, n.list)
	item := shape.Item
	if item == nil {
		return
	}
	n.items = n.path + "[*]"
	n.keyed = shape.Keyed
	if n.keyed {
		n.items = n.path + ".*"
		n.add(&node{label: "(key)", name: "key", path: n.items + "~", values: shape.Values, list: n})
	}
	if len(item.Values) > 0 || item.Item != nil || len(item.Members) == 0 {
		name := "value"
		if !n.keyed {
			name = cmp.Or(n.name, name)
		}
		n.add(&node{label: "(value)", name: name, path: n.items, list: n}).grow(&extract.Shape{Values: item.Values, Item: item.Item})
	}
	n.addMembers(item, n.items, "", n)
}

func (n *node) addMembers(shape *extract.Shape, path, name string, list *node) {
	if name != "" {
		name += "."
	}
	for _, member := range shape.Members {
		n.add(&node{label: member.Name, name: name + member.Name, path: path + extract.Member(member.Name), list: list}).grow(member)
	}
}

func (n *node) add(child *node) *node {
	child.parent, child.depth = n, n.depth+1
	n.children = append(n.children, child)
	return child
}

// walk returns n and what is below it, in order, entering only the nodes that pass a test.
func (n *node) walk(enter func(*node) bool) []*node {
	nodes := []*node{n}
	if enter(n) {
		for _, child := range n.children {
			nodes = append(nodes, child.walk(enter)...)
		}
	}
	return nodes
}

func (n *node) all() []*node { return n.walk(func(*node) bool { return true }) }

func (t *Tree) visible() []*node { return t.root.walk(func(n *node) bool { return !n.folded }) }

// leaves returns the columns of a record: all its values, with each list inside it taken whole.
func (n *node) leaves() []*node {
	opens := func(inner *node) bool { return inner.children != nil && (inner == n || inner.items == "") }
	return slices.DeleteFunc(n.walk(opens), opens)
}

func (n *node) tickedWithin() []*node {
	return slices.DeleteFunc(n.all(), func(inner *node) bool { return inner.ticked == 0 })
}

// Move moves the cursor by some lines.
func (t *Tree) Move(by int) {
	lines := t.visible()
	t.cursor = lines[min(max(slices.Index(lines, t.cursor)+by, 0), len(lines)-1)]
}

// Fold hides what is below the cursor, or else moves to its parent.
func (t *Tree) Fold() {
	if t.cursor.children != nil && !t.cursor.folded {
		t.cursor.folded = true
	} else if t.cursor.parent != nil {
		t.cursor = t.cursor.parent
	}
}

// Unfold shows what is below the cursor.
func (t *Tree) Unfold() { t.cursor.folded = false }

// Seek moves to the first name from the cursor on that starts with text, and reports whether there is one.
func (t *Tree) Seek(text string) bool {
	all := t.root.all()
	at := slices.Index(all, t.cursor)
	for _, n := range slices.Concat(all[at:], all[:at]) {
		if strings.HasPrefix(strings.ToLower(n.label), strings.ToLower(text)) {
			t.cursor = n
			for above := n.parent; above != nil; above = above.parent {
				above.folded = false
			}
			return true
		}
	}
	return false
}

// Toggle ticks the value under the cursor, or all values of a record. If any are ticked, it clears them.
func (t *Tree) Toggle() {
	if ticked := t.cursor.tickedWithin(); len(ticked) > 0 {
		for _, n := range ticked {
			n.ticked = 0
		}
		return
	}
	for above := t.cursor.parent; above != nil; above = above.parent {
		above.ticked = 0 // A list above it is no longer taken whole.
	}
	t.tick(t.cursor.leaves()...)
}

func (t *Tree) tick(nodes ...*node) {
	t.ticks++
	for _, n := range nodes {
		n.ticked = t.ticks
	}
}
