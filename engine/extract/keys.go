package extract

import (
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// Keys finds the columns of records: every key, and nested ones as a.b.
type Keys struct {
	// XML says that the records are elements.
	XML bool

	root  keyTree
	count int
	tape  tape
}

type keyTree struct {
	names    []string // in order of first appearance
	children map[string]*keyTree
	hasValue bool // something other than an object or null has stood here
	hasList  bool
}

// Add looks at a column of records.
func (k *Keys) Add(records engine.Vector) error {
	for row, cell := range records.Cells {
		text := records.Bytes(row)
		if cell.IsNull() {
			continue
		}
		if cell.Form() != engine.Literal || text[0] != '{' {
			k.root.hasValue = true
			continue
		}
		if err := k.tape.parseAll(text); err != nil {
			return err
		}
		k.visit(&k.root, node{tape: &k.tape})
		if k.count > rel.MaxColumns {
			return diag.Errorf("the records have more than %s different keys, which is the limit for columns",
				diag.Number(rel.MaxColumns)).
				Hintf("for an object keyed by id, end the path in .*")
		}
	}
	return nil
}

func (k *Keys) visit(t *keyTree, n node) {
	if kind := n.kind(); kind != '{' {
		t.hasValue = t.hasValue || kind != 'n'
		t.hasList = t.hasList || kind == '['
		return
	}
	for m := n.members(); m.next(); {
		child := t.children[string(m.name.text())]
		if child == nil {
			if t.children == nil {
				t.children = map[string]*keyTree{}
			}
			name := string(m.name.text())
			child = &keyTree{}
			t.names = append(t.names, name)
			t.children[name] = child
			k.count++
		}
		k.visit(child, m.value)
	}
}

// Columns returns each column's name and the keys that lead to it. Records that are no objects go in "value".
// repeated is for rel.Paths.Repeated.
func (k *Keys) Columns() (names []string, keys [][]string, repeated []int) {
	var collect func(t *keyTree, path []string)
	collect = func(t *keyTree, path []string) {
		if k.XML && t.hasList {
			repeated = append(repeated, len(names))
			t = &keyTree{}
		}
		inText := k.XML && t.children[TextKey] != nil
		if t.hasValue && !inText || t.names == nil && path != nil {
			name := strings.Join(path, ".")
			if path == nil {
				name = "value"
			}
			names, keys = append(names, name), append(keys, slices.Clone(path))
		}
		for _, name := range t.names {
			collect(t.children[name], append(path, name))
		}
	}
	collect(&k.root, nil)
	return rel.FreeNames(names), keys, repeated
}
