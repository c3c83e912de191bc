package kettle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"decant/engine/spec"
)

// mergeRows flags each row of the compared side as new, changed or identical, and adds the reference's others as deleted.
// Rows that have one key pair up in their order.
func mergeRows(s *step) {
	reference, compared := s.side("reference"), s.side("compare")
	if s.refused {
		return
	}
	s.flow = compared.flow
	s.refuseSet(s.element, "diff-field")
	if s.all("passthrough-fields/passthrough-field") != nil {
		s.refuse("fields that are passed through cannot be carried over")
	}
	if !s.open && !reference.open && !slices.EqualFunc(names(s.columns), names(reference.columns), strings.EqualFold) {
		s.refuse("its inputs have different fields")
	}
	keys, values := s.columnsAt("keys/key"), s.columnsAt("values/value")
	if !sortedBy(keys) || !sortedBy(reference.columnsAt("keys/key")) {
		s.note("the recipe finds every match and sorts by the keys, where Kettle misses some if its inputs are not sorted")
	}
	if slices.ContainsFunc(values, func(c column) bool { return c.kind == unknown }) {
		s.note("values of no known type are compared as text, so 1.0 and 1.00 differ")
	}
	flag := s.freeName(s.get("flag_field"))
	pairing := s.sharedKeys(reference, keys, "keys/key")
	place := s.running(s.freeName("_place"), "row_number", pairing)
	reference.running(place.name, "row_number", pairing)
	on := append(names(pairing), place.name)
	compare := s.sharedKeys(reference, values, "values/value")
	s.share(s.flow, s.node)
	s.share(reference.flow, s.node)

	deleted := s.branch(reference.flow)
	deleted.join(s.branch(s.flow), on, "anti")
	deleted.derive(flag, format{kind: text}, "'deleted'")
	deleted.drop(names(compare)...)

	s.flagChanges(reference, on, compare, flag)
	s.appendFlow(deleted.flow)
	var by []*spec.Value
	for _, c := range append(keys, place) {
		by = append(by, mergeOrder(c))
	}
	s.add("sort", "by", by)
	for i, c := range keys {
		c.sortRank = i + 1
		s.set(c)
	}
	s.drop(on...)
}

// sharedKeys is joinKeys for fields that both sides have, which a path lists. There may be none.
func (s *step) sharedKeys(other *step, own []column, path string) (working []column) {
	if own == nil {
		return nil
	}
	for _, name := range s.joinKeys(other, own, other.columnsAt(path)) {
		working = append(working, column{name: name})
	}
	return working
}

// flagChanges adds the flag for the rows of the compared side, and drops the working columns that it compares.
func (s *step) flagChanges(reference *step, on []string, compare []column, flag string) {
	found := reference.derive(s.freeName("_found"), format{kind: integer}, "1")
	taken := []column{s.set(found)}
	var same []string
	for _, c := range compare {
		old := s.set(reference.derive(s.freeName("_old"), format{kind: text}, c.ref()))
		taken = append(taken, old)
		same = append(same, c.ref()+" is not distinct from "+old.ref())
	}
	reference.add("select", "columns", slices.Concat(on, names(taken)))
	s.join(reference, on, "left")
	s.derive(flag, format{kind: text}, fmt.Sprintf("case when %s is null then 'new' when %s then 'identical' else 'changed' end",
		found.ref(), cmp.Or(strings.Join(same, " and "), "true")))
	s.drop(names(slices.Concat(compare, taken))...)
}
