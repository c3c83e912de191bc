package kettle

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
