package kettle

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// selectValues works through its three tabs in turn: select, remove, and change.
func selectValues(s *step) {
	s.selectTab()
	s.drop(names(s.columnsAt("fields/remove/name"))...)
	s.metadataTab()
}

func (s *step) selectTab() {
	var picked []column
	var as []string
	for _, e := range s.all("fields/field") {
		c := s.column(e.get("name"))
		picked = append(picked, c)
		as = append(as, s.resolve(cmp.Or(e.get("rename"), c.name)))
	}
	if s.on("fields/select_unspecified") && picked != nil {
		if s.open {
			s.refuse("select_unspecified orders the other fields by name, and they are not known here")
		}
		for _, name := range slices.Sorted(slices.Values(names(s.columns))) {
			if !slices.Contains(names(picked), name) {
				picked = append(picked, s.column(name))
				as = append(as, name)
			}
		}
	}
	if picked != nil {
		s.pick(picked, as)
	}
}

func (s *step) metadataTab() {
	var old, renamed []string
	for _, e := range s.all("fields/meta") {
		s.refuseSet(e, "date_format_timezone")
		if rounding := e.get("roundingType"); rounding != "" && rounding != "half_even" {
			s.refuse("the rounding %s cannot be carried over", rounding)
		}
		locale := e.get("date_format_locale")
		isName := func(letters string) bool { return strings.HasPrefix(letters, "MMM") || letters[0] == 'E' }
		hasNames := slices.ContainsFunc(dateLetters.FindAllString(e.get("conversion_mask"), -1), isName)
		if locale != "" && !strings.HasPrefix(locale, "en") && hasNames {
			s.refuse("names of months and weekdays in the locale %s cannot be carried over", locale)
		}
		c := s.convert(s.column(e.get("name")), s.formatOf(e))
		old = append(old, c.name)
		renamed = append(renamed, s.resolve(cmp.Or(e.get("rename"), c.name)))
	}
	s.rename(old, renamed)
}

func addSequence(s *step) {
	const usualMaximum = 999_999_999
	s.markRead("use_counter")
	counter := func(n *node) string { return cmp.Or(n.get("counter_name"), n.get("valuename")) }
	for _, other := range s.nodes {
		if other != s.node && other.kind == s.kind && counter(other) == counter(s.node) {
			s.refuse("it shares its counter with %q, and which of them gets a number is left to chance", other.name)
		}
	}
	setting := func(tag string, usual int64) int64 {
		value, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(s.resolve(s.get(tag))), strconv.FormatInt(usual, 10)), 10, 64)
		if err != nil {
			s.refuse("%s is no whole number", tag)
		}
		return value
	}
	start := setting("start_at", 1)
	increment := setting("increment_by", 1)
	maximum := setting("max_value", usualMaximum)
	c := s.running(s.freeName(s.get("valuename")), "row_number", nil)
	turn := "(" + c.ref() + " - 1)"
	startsOver := increment > 0 && maximum > start && maximum < usualMaximum || increment < 0 && maximum < start
	if startsOver {
		turn = fmt.Sprintf("(%s %% %d)", turn, (maximum-start)/increment+1)
	} else if start == 1 && increment == 1 {
		return
	}
	s.derive(c.name, c.format, fmt.Sprintf("%d + %s * (%d)", start, turn, increment))
}
