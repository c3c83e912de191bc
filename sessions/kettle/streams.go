package kettle

import (
	"fmt"
	"slices"
	"strings"

	"decant/engine/spec"
)

// sortedMerge puts the rows of its inputs into one order. With one input, Kettle has nothing to merge.
func sortedMerge(s *step) {
	s.markRead("fields/field/ascending")
	s.merge(s.from[:1])
	if len(s.from) == 1 {
		return
	}
	for _, n := range s.from[1:] {
		s.appendFlow(s.input(n))
	}
	s.note("the recipe sorts all the rows, and keeps those that tie in the order of the inputs, where Kettle trusts each input's order")
	s.sortBy(func(c column, _ *element) bool { return c.ignoresCase })
}

// joinRows pairs every row with every row of each other input, and keeps the pairs that meet its condition.
func joinRows(s *step) {
	inputs := slices.Clone(s.from)
	if main := slices.Index(inputs, s.named[s.get("main")]); main > 0 {
		inputs[0], inputs[main] = inputs[main], inputs[0]
	}
	s.merge(inputs[:1])
	for _, n := range inputs[1:] {
		other := s.branch(s.input(n))
		key := s.keyName(other)
		s.derive(key, format{kind: text}, "'all'")
		other.derive(key, format{kind: text}, "'all'")
		s.joinAllFields(other, []string{key}, "inner")
		s.drop(key)
	}
	condition := s.first("compare/condition")
	if condition.get("leftvalue") != "" || condition.all("conditions/condition") != nil {
		s.filter(s.condition(condition, false))
	} else {
		condition.markRead("negated", "value/isnull")
	}
}

// multiwayMergeJoin joins any number of inputs. Among the rows of one key, those of the first input change fastest.
func multiwayMergeJoin(s *step) {
	if kind := s.get("join_type"); !strings.EqualFold(kind, "INNER") {
		s.refuse("the join type %q cannot be carried over", kind)
		return
	}
	var keys []column
	var rowNumbers []string
	for i, list := range s.texts("keys/key") {
		other := s.side(fmt.Sprint("step", i), fmt.Sprint("transform", i))
		var theirs []column
		for name := range strings.SplitSeq(list, ",") {
			theirs = append(theirs, other.column(name))
		}
		s.noteUnsorted(theirs)
		rowNumbers = append(rowNumbers, other.numberRowsAs(fmt.Sprint("_row", i)).name)
		if i == 0 {
			s.flow, keys = other.flow, theirs
			continue
		}
		working := s.joinKeys(other, keys, theirs)
		s.joinAllFields(other, working, "inner")
		s.drop(working...)
	}
	if len(rowNumbers) != len(s.from) {
		s.refuse("it needs keys for each of its inputs")
	}
	var by []*spec.Value
	for _, c := range keys {
		by = append(by, mergeOrder(c))
	}
	for _, name := range slices.Backward(rowNumbers) {
		by = append(by, spec.Mapping("column", name))
	}
	s.add("sort", "by", by)
	s.drop(rowNumbers...)
}
