package kettle

import (
	"slices"

	"decant/engine/spec"
)

func sortRows(s *step) {
	keys := s.sortBy(func(_ column, e *element) bool { return e.off("case_sensitive") })
	if s.on("unique_rows") && keys != nil {
		groups := s.runsOf(keys)
		s.add("distinct", "columns", names(groups.by))
		s.drop(groups.working...)
	}
}

// sortBy sorts by the step's fields, and returns them.
func (s *step) sortBy(ignoresCase func(column, *element) bool) (keys []column) {
	var by []*spec.Value
	s.unsort()
	for i, e := range s.all("fields/field") {
		c := s.column(e.get("name"))
		c.ignoresCase = ignoresCase(c, e) && c.kind.mayBeText()
		c.sortRank = i + 1
		key := []any{"column", c.name, "nulls_first", true}
		if !e.on("ascending") {
			key = []any{"column", c.name, "descending", true}
		}
		if c.ignoresCase {
			key = append(key, "ignore_case", true)
		}
		keys = append(keys, s.set(c))
		by = append(by, spec.Mapping(key...))
	}
	if by != nil {
		s.add("sort", "by", by)
	}
	return keys
}

func (f *flow) unsort() {
	for i := range f.columns {
		f.columns[i].sortRank = 0
	}
}

// sortedBy reports whether the keys are the leading ones of the rows' order.
func sortedBy(keys []column) bool {
	return !slices.ContainsFunc(keys, func(c column) bool { return c.sortRank == 0 || c.sortRank > len(keys) })
}
