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
		c.ignoresCase = ignoresCase(c, e) && (c.kind == text || c.kind == unknown)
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

// uniqueRows keeps the first of each run of equal rows. Its error hop gets the others.
func uniqueRows(s *step) {
	var keys []column
	for _, e := range s.all("fields/field") {
		c := s.column(e.get("name"))
		if ignoresCase := e.on("case_insensitive"); ignoresCase != c.ignoresCase && (c.kind == text || c.kind == unknown) {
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
	for i := range keys { // Its hash table is case-sensitive.
		keys[i].ignoresCase = false
	}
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
	s.add("filter", "where", occurrence.ref()+" > 1")
	if !rejects {
		s.add("limit", "rows", 0)
	}
	s.drop(append(groups.working, occurrence.name)...)
}

// grouping is the columns whose cells tell Kettle's groups apart.
type grouping struct {
	by []column
	// working names those that were added for this, and are to be dropped.
	working []string
}

// groupsOf returns the grouping of the rows whose keys Kettle takes as equal.
func (s *step) groupsOf(keys []column) (g grouping) {
	for _, c := range keys {
		switch key := asKey(c); {
		case key == c.ref(), c.kind == date && !c.raw:
		case c.ignoresCase:
			c = s.derive(s.freeName("_key"), c.format, key)
			g.working = append(g.working, c.name)
		default:
			s.derive(c.name, c.format, key)
			c.raw = false
			s.set(c)
		}
		g.by = append(g.by, c)
	}
	return g
}

// runsOf is groupsOf for a step that compares each row only with the one before,
// so that a key which comes back later starts another group.
func (s *step) runsOf(keys []column) grouping {
	g := s.groupsOf(keys)
	if !sortedBy(keys) {
		run := s.running(s.freeName("_run"), "run_number", g.by)
		g.by = []column{run}
		g.working = append(g.working, run.name)
	}
	return g
}

// sortedBy reports whether the keys are the leading ones of the rows' order.
func sortedBy(keys []column) bool {
	return !slices.ContainsFunc(keys, func(c column) bool { return c.sortRank == 0 || c.sortRank > len(keys) })
}
