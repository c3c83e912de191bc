package kettle

import (
	"cmp"
	"slices"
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
		hasNames := slices.ContainsFunc(dateLetters().FindAllString(e.get("conversion_mask"), -1), isName)
		if locale != "" && !strings.HasPrefix(locale, "en") && hasNames {
			s.refuse("names of months and weekdays in the locale %s cannot be carried over", locale)
		}
		c := s.convert(s.column(e.get("name")), s.formatOf(e))
		old = append(old, c.name)
		renamed = append(renamed, s.resolve(cmp.Or(e.get("rename"), c.name)))
	}
	s.rename(old, renamed)
}
