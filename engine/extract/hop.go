package extract

import (
	"cmp"
	"slices"

	"github.com/theory/jsonpath/spec"
)

// hop gives the rows of each match of h in n, which are of the level at depth.
func (w *walker) hop(h *hop, depth int, n node, at *members) error {
	if h.spreads && n.kind() != '[' && n.kind() != 'n' {
		return w.match(depth, n, at)
	}
	if h.ofList && n.kind() != '[' && n.kind() != 'n' {
		lone, err := w.isLone(h, depth, n)
		if err != nil {
			return err
		}
		if lone {
			return w.hopAlone(h, depth, n)
		}
	}
	if !n.isContainer() {
		return nil
	}
	if h.holds != nil {
		holds, err := holdsAny(n, h.holds)
		if err != nil {
			return err
		}
		if holds {
			if err := w.match(depth, n, at); err != nil {
				return err
			}
		}
	}
	for i := range h.selectors {
		if err := w.selectIn(&h.selectors[i], depth, n); err != nil {
			return err
		}
	}
	if !h.descend {
		return nil
	}
	var err error
	m := n.members()
	for err == nil && m.next() {
		err = w.hop(h, depth, m.value, &m)
	}
	return cmp.Or(err, m.close())
}

func (w *walker) match(depth int, n node, at *members) error {
	w.levels[depth-1].matches++
	return w.level(depth, n, at)
}

func holdsAny(n node, names []string) (bool, error) {
	if n.kind() != '{' {
		return false, nil
	}
	m := n.members()
	for m.next() {
		if name := m.name.text(); slices.ContainsFunc(names, func(wanted string) bool { return wanted == string(name) }) {
			return true, m.close()
		}
	}
	return false, m.close()
}

// selectIn gives the rows of each member of n that one selector picks.
func (w *walker) selectIn(s *selector, depth int, n node) error {
	var span indexSpan
	var err error
	switch picks := s.Selector.(type) {
	case spec.Index, spec.SliceSelector:
		if n.kind() != '[' {
			return nil
		}
		span, err = spanOf(picks, n.length)
		if err != nil {
			return err
		}
		if span.step < 0 {
			return w.selectBackwards(span, depth, n)
		}
	}
	m := n.members()
	for err == nil && (span.step == 0 || m.index+1 < span.to) && m.next() {
		picked := true
		if name, ok := s.Selector.(spec.Name); ok {
			picked = m.object && string(m.name.text()) == string(name)
		} else if span.step != 0 {
			picked = m.index >= span.from && (m.index-span.from)%span.step == 0
		} else if s.test != nil {
			picked, err = w.passes(s.test, m.value)
		}
		if picked && err == nil {
			err = w.match(depth, m.value, &m)
		}
	}
	return cmp.Or(err, m.close())
}

// indexSpan is the indexes from from, by step, up to but not including to.
type indexSpan struct{ from, to, step int }

func spanOf(picks spec.Selector, count func() (int, error)) (_ indexSpan, err error) {
	slice, isSlice := picks.(spec.SliceSelector)
	index, _ := picks.(spec.Index)
	length := 1 << 53 // counted only if the selector counts from the end
	if index < 0 || isSlice && (slice.Start() < 0 || slice.End() < 0 || slice.Step() < 0) {
		length, err = count()
	}
	if !isSlice {
		if index < 0 {
			index += spec.Index(length)
		}
		return indexSpan{int(index), int(index) + 1, 1}, err
	}
	if slice.Step() == 0 {
		return indexSpan{step: 1}, err
	}
	lower, upper := slice.Bounds(length)
	if slice.Step() < 0 {
		lower, upper = upper, lower
	}
	return indexSpan{lower, upper, slice.Step()}, err
}

// selectBackwards needs the whole array, since an input is read forwards.
func (w *walker) selectBackwards(span indexSpan, depth int, n node) (err error) {
	n, err = n.loaded()
	if err != nil {
		return err
	}
	var elements []members
	for m := n.members(); m.next(); {
		elements = append(elements, m)
	}
	for i := span.from; i > span.to && err == nil; i += span.step {
		err = w.match(depth, elements[i].value, &elements[i])
	}
	return err
}

func (w *walker) passes(f *filter, n node) (bool, error) {
	root, decoded := w.roots[f]
	if !decoded && f.root.used {
		var err error
		root, err = f.root.decode(w.root)
		if err != nil {
			return false, err
		}
		w.roots[f] = root
	}
	candidate, err := f.candidate.decode(n)
	if err != nil {
		return false, err
	}
	holds, err := f.holds(candidate, root)
	if err != nil {
		return false, w.log.Place(w.positionOf(n)).Errorf("%w", err)
	}
	return holds, nil
}
