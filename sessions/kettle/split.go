package kettle

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"decant/engine/formula"
	"decant/engine/spec"
)

func init() {
	register(splitFields, needsRows|rowWise, "FieldSplitter")
	register(splitToRows, needsRows, "SplitFieldToRows3", "SplitFieldToRows")
}

// mark is a noncharacter, which text does not hold, for marking places in a cell.
const mark = "\uffff"

// cutter returns the split step's separator for a column. Where delimiters may be enclosed, the real ones are marked first.
func (s *step) cutter(c column, delimiter string) string {
	enclosure := s.fixed(s.get("enclosure"))
	if delimiter == "" {
		s.refuse("it has no delimiter")
	}
	s.refuseSet(s.element, "escape_string")
	if enclosure == "" {
		return spec.Plain(delimiter)
	}
	part := fmt.Sprintf(`(?s)(%s.*?%[1]s|.*?)%s`, regexp.QuoteMeta(enclosure), regexp.QuoteMeta(delimiter))
	s.derive(c.name, c.format, fmt.Sprintf(`regexp_replace(regexp_replace(%s || %s, %s, '\1' || chr(65535), 'g'), '.$', '')`,
		c.ref(), formula.Text(delimiter), formula.Text(part)))
	return mark
}

func splitFields(s *step) {
	source, delimiter := s.column(s.get("splitfield")), s.fixed(s.get("delimiter"))
	declared := s.all("fields/field")
	if declared == nil {
		s.refuse("it has no fields")
		return
	}
	if s.on("keep_split_field") { // the new fields then come last
		source = s.derive(s.fresh("_copy"), source.format, source.ref())
	}
	separator, at := s.cutter(source, delimiter), s.index(source.name)
	s.forget(source.name)
	var fields []field
	var into []string
	for i, e := range declared {
		f := s.fieldOf(e)
		f.name, f.nullIf = s.fresh(f.name), e.get("nullif")
		fields, into = append(fields, f), append(into, f.name)
		s.columns = slices.Insert(s.columns, max(at, 0)+i, column{name: f.name})
	}
	split := []any{"column", source.name, "separator", separator, "into", into, "extra", "drop"}
	byID := declared[0].get("id") != ""
	if byID { // the parts only keep the fields' places, and each is then looked for in the whole
		whole := s.derive(s.fresh("_whole"), source.format, source.ref())
		split[len(split)-1] = "keep"
		defer s.drop(whole.name)
		source = whole
	}
	s.add("split", split...)
	for i, e := range declared {
		if id, removed := regexp.QuoteMeta(e.get("id")), e.on("idrem"); byID {
			part := "(" + id + ".*?)"
			if removed {
				part = id + "(.*?)"
			}
			pattern := fmt.Sprintf("(?s)(?:^|%s)%s(?:%[1]s|$)", regexp.QuoteMeta(separator), part)
			s.derive(into[i], format{kind: text}, fmt.Sprintf("nullif(regexp_extract(%s, %s, 1), '')", source.ref(), formula.Text(pattern)))
		}
	}
	s.readParts(fields)
}

func splitToRows(s *step) {
	source, delimiter := s.column(s.get("splitfield")), s.fixed(s.get("delimiter"))
	part := s.derive(s.fresh(s.get("newfield")), format{kind: text}, source.ref())
	split, enclosure := []any{"column", part.name, "rows", true}, s.fixed(s.get("enclosure"))
	if !s.on("delimiter_is_regex") {
		split = append(split, "separator", s.cutter(part, delimiter))
	} else if pattern := s.regex(delimiter); enclosure != "" || !s.broken && regexp.MustCompile(pattern).MatchString("") {
		s.refuse("the delimiter %q cannot be carried over, since it matches empty text or comes with an enclosure", delimiter)
	} else {
		split = append(split, "pattern", pattern)
	}
	numbered, afresh := s.on("rownum"), s.on("resetrownumber")
	if numbered && afresh {
		split = append(split, "position", s.set(column{name: s.fresh(s.get("rownum_field")), format: format{kind: integer}}).name)
	}
	s.add("split", split...)
	if enclosure != "" {
		enclosed := strings.ReplaceAll(`(?s)^Q(.*)Q$`, "Q", regexp.QuoteMeta(enclosure))
		s.derive(part.name, part.format, fmt.Sprintf(`regexp_replace(%s, %s, '\1')`, part.ref(), formula.Text(enclosed)))
	} else {
		s.cast([]string{part.name}, text)
	}
	if numbered && !afresh {
		s.running(s.fresh(s.get("rownum_field")), "row_number", nil)
	}
}
