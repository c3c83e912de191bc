package kettle

import "slices"

// uniqueRows keeps the first of each run of equal rows. Its error hop gets the others.
func uniqueRows(s *step) {
	var keys []column
	for _, e := range s.all("fields/field") {
		c := s.column(e.get("name"))
		if ignoresCase := e.on("case_insensitive"); ignoresCase != c.ignoresCase && c.kind.mayBeText() {
			c.ignoresCase = ignoresCase
			c.sortRank = 0
		}
		keys = append(keys, c)
	}
	groups := s.runsOf(s.orAll(keys))
	counts := s.on("count_rows")
	rejects := s.on("reject_duplicate_row")
	if counts && s.get("count_field") != "" && !s.toErrors() {
		s.running(s.freeName(s.get("count_field")), "count", groups.by)
	}
	s.keepFirst(groups, rejects)
}

// uniqueByHashSet keeps the first row of each key, wherever the others stand. Its error hop gets those.
func uniqueByHashSet(s *step) {
	keys := s.orAll(s.columnsAt("fields/field/name"))
	matchCase(keys)
	if !s.on("store_values") {
		s.note("the recipe compares values, where Kettle also drops a row whose hash code is another's")
	}
	s.markRead("reject_duplicate_row") // The error hop alone decides that.
	s.keepFirst(s.groupsOf(keys), true)
}

// orAll returns the keys, or all the columns if there are none.
func (s *step) orAll(keys []column) []column {
	switch {
	case keys != nil:
		return keys
	case s.open:
		return []column{{name: "*"}}
	}
	return slices.Clone(s.columns)
}

// keepFirst keeps the first row of each group. The error hop gets the others if the step rejects them, and otherwise none.
func (s *step) keepFirst(groups grouping, rejects bool) {
	if !s.toErrors() {
		s.add("distinct", "columns", names(groups.by))
		s.drop(groups.working...)
		return
	}
	s.refuseSet(s.errors, "nr_valuename", "descriptions_valuename", "fields_valuename", "codes_valuename",
		"max_errors", "max_pct_errors")
	occurrence := s.running(s.freeName("_place"), "row_number", groups.by)
	s.filter(occurrence.ref() + " > 1")
	if !rejects {
		s.dropAllRows()
	}
	s.drop(append(groups.working, occurrence.name)...)
}
