package extract

import (
	"cmp"

	"github.com/theory/jsonpath/spec"

	"decant/engine/diag"
)

// mayBeLone reports whether a JSON object can be a list of one for h, given the level that h leads to.
func (h *hop) mayBeLone(item *level) bool {
	return h.ofList && len(h.selectors) == 1 && h.selectors[0].Selector == spec.Wildcard() &&
		(item.tree.record || item.tree.byName != nil && item.tree.columns == nil)
}

// isLone reports whether a value that is no array stands for a list of one.
// In JSON that is an object which is a record itself, where an object keyed by id holds records.
func (w *walker) isLone(h *hop, depth int, n node) (bool, error) {
	if w.xml {
		return true, nil
	}
	item := w.plan.levels[depth]
	// rows asks for no names, so only a place that has siblings can be told from an object of plain values.
	if n.kind() != '{' || !h.mayBeLone(item) || item.tree.record && depth == 1 && w.alone {
		return false, nil
	}
	wanted := func(m *members) bool { return !item.tree.record && item.tree.member(m.name.text()) != nil }
	var plain, own, ownPlain, below bool
	var err error
	m := n.members()
	for err == nil && m.index < sampledItems && m.next() {
		kind := m.value.kind()
		isPlain := kind != 'n' && kind != '{' && (kind != '[' || !item.tree.record)
		plain, own, ownPlain = plain || isPlain, own || wanted(&m), ownPlain || isPlain && wanted(&m)
		if kind == '{' && !below && !item.tree.record {
			inner := m.value.members()
			for !below && inner.next() {
				below = wanted(&inner)
			}
			err = inner.close()
		}
	}
	lone := ownPlain || !below && (own || plain && item.names == nil)
	if lone {
		w.log.Add(w.positionOf(n),
			diag.Countf(1, "object", "took %s at %s for a list of one", h.list).Hintf("%s.* takes an object's members", h.list))
	}
	return lone, cmp.Or(err, m.close())
}

// hopAlone gives the rows that h finds in a list that has only n.
func (w *walker) hopAlone(h *hop, depth int, n node) (err error) {
	for _, s := range h.selectors {
		picked := true
		switch s.Selector.(type) {
		case spec.Index, spec.SliceSelector:
			span, _ := spanOf(s.Selector, func() (int, error) { return 1, nil }) // only counting can fail
			picked = span.from == 0 && span.to*span.step > 0
		default:
			if s.test != nil {
				picked, err = w.passes(s.test, n)
			}
		}
		if picked && err == nil {
			err = w.match(depth, n, &members{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
