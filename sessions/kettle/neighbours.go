package kettle

import (
	"fmt"
	"strings"
)

// analyticQuery adds fields of earlier and later rows, within each run of equal keys.
func analyticQuery(s *step) {
	groups := s.runsOf(s.columnsAt("group/field/name"))
	for _, e := range s.all("fields/field") {
		c := s.column(e.get("subject"))
		name := s.freeName(e.get("aggregate"))
		switch op, offset := strings.ToLower(e.get("type")), s.intSetting(e.get("valuefield"), -1); {
		case op != "lag" && op != "lead", offset < 0:
			s.refuse("%s by %q rows cannot be carried over", e.get("type"), e.get("valuefield"))
		case offset == 0:
			s.derive(name, c.format, c.ref())
		default:
			fields := []any{"name", name, "op", op, "column", c.name, "offset", offset}
			if groups.by != nil {
				fields = append(fields, "by", names(groups.by))
			}
			s.add("running", fields...)
		}
		s.set(column{name: name, format: c.format, raw: c.raw})
	}
	s.drop(groups.working...)
}

// changingSequence numbers the rows, and starts over whenever one of some fields changes.
func changingSequence(s *step) {
	groups := s.runsOf(s.orAll(s.columnsAt("fields/field/name")))
	c := s.running(s.freeName(s.get("resultfieldName")), "row_number", groups.by)
	if start, increment := s.intSetting(s.get("start"), 1), s.intSetting(s.get("increment"), 1); start != 1 || increment != 1 {
		s.derive(c.name, c.format, fmt.Sprintf("%d + (%s - 1) * (%d)", start, c.ref(), increment))
	}
	s.drop(groups.working...)
}
