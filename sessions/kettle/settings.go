package kettle

import (
	"strconv"
	"strings"

	"decant/engine/diag"
)

// This file holds the ways of reading a step's settings that many translators share.

// intSetting reads a setting that is a whole number. Like Kettle, it takes the usual one for anything else.
func (s *step) intSetting(written string, usual int) int {
	value, err := strconv.ParseInt(s.resolve(written), 10, 32)
	if err != nil {
		return usual
	}
	return int(value)
}

func (s *step) ofEachField(tag string) (values []string) {
	for _, e := range s.all("fields/field") {
		values = append(values, e.get(tag))
	}
	return values
}

// refuseSet refuses each of some options that has a value.
func (s *step) refuseSet(e *element, paths ...string) {
	for _, path := range paths {
		if value := strings.TrimSpace(e.get(path)); value != "" && value != "0" && value != "N" {
			s.refuse("the option %s cannot be carried over", path)
		}
	}
}

// checkSettings refuses what a step has switched on and its translator has not dealt with.
func (s *step) checkSettings(role role) {
	if !s.refused {
		for _, tag := range s.unreadOptions() {
			s.refuse("the option %s cannot be carried over", tag)
		}
	}
	if copies := s.get("copies"); copies != "" && copies != "1" && role&rowWise == 0 {
		s.refuse("it runs in %s copies, each of which sees only some rows", copies)
	}
	if method := s.get("partitioning/method"); method != "" && !strings.EqualFold(method, "none") {
		s.refuse("partitioning cannot be carried over")
	}
	if s.errorsTo != nil && !s.routesErrors {
		s.refuseWith(diag.Errorf("its error handling, which sends rows to %q, cannot be carried over", s.errorsTo.name).
			Hintf("see on_error and --rejects"))
	}
}
