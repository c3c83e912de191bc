package extract

import (
	"cmp"

	"github.com/theory/jsonpath/spec"

	"decant/engine"
)

// TextKey is the member that has the text of an XML element with attributes or children.
//
// As JSON, elements that repeat are a list. So is one that is too large to wait and see whether it repeats.
const TextKey = "#text"

type namedList struct {
	name spec.Selector
	list node
}

// resolveElement does what resolve does differently in XML, and reports whether that is all.
func (w *walker) resolveElement(t *tree, n node, state *levelState) (done bool, err error) {
	kind := n.kind()
	switch {
	case kind == 'n':
		return true, nil
	case kind == '[' && t.closed:
		return true, engine.ErrWrongGuess
	case kind == '[' && t.byName != nil:
		return false, w.resolveOnly(t, n, state)
	case kind == '[':
		return false, nil
	case t.repeats:
		return true, w.setListOfOne(t.columns, n)
	}
	for _, e := range t.edges {
		isText := e.name == TextKey && kind != '{'
		if isText || e.step == spec.Index(0) || e.step == spec.Index(-1) {
			err = cmp.Or(err, w.resolve(e.to, n, &members{}, state))
			done = done || isText && t.closed
		}
	}
	return done, err
}

// resolveOnly follows names through a list, which has to be of one element.
func (w *walker) resolveOnly(t *tree, list node, state *levelState) (err error) {
	m := list.members()
	if m.next() && m.value.kind() == '{' {
		_, err = w.resolveMembers(t, m.lasting(m.value), state)
	}
	err = cmp.Or(err, m.close())
	if list.large != nil { // counting now would hold the first rows back
		w.unchecked = append(w.unchecked, namedList{t.label, list})
		return err
	}
	return cmp.Or(err, w.refuseRepeats(namedList{t.label, list}))
}

func (w *walker) checkOnly() (err error) {
	for _, list := range w.unchecked {
		err = cmp.Or(err, w.refuseRepeats(list))
	}
	w.unchecked = nil
	return err
}

func (w *walker) refuseRepeats(l namedList) error {
	m := l.list.members()
	var err error
	for err == nil && m.next() {
		if m.index > 0 {
			err = w.log.Place(w.positionOf(m.value)).Errorf("the element %v repeats, and a path takes it for one", l.name).
				Hintf("write [*] after its name for all of them, or [0] for the first")
		}
	}
	return cmp.Or(err, m.close())
}

func (w *walker) setListOfOne(columns []int, n node) error {
	n, err := n.loaded()
	if err != nil {
		return err
	}
	start := len(w.out.Data)
	w.out.Data = append(appendCompact(append(w.out.Data, '['), n.raw()), ']')
	w.set(columns, engine.NewCell(start, len(w.out.Data)-start, engine.Literal))
	return nil
}

// OnlyRecord returns the path to the record of an XML document that has no list of them: the innermost element that holds all others.
func (s *Shape) OnlyRecord() string {
	path := "$"
	for len(s.Members) == 1 && (s.Members[0].Members != nil || s.Members[0].Item != nil) {
		s = s.Members[0]
		path += Member(s.Name)
	}
	if path == "$" {
		return path
	}
	return path + "[*]"
}
