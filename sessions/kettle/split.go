package kettle

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"decant/engine/formula"
	"decant/engine/spec"
)

// delimiterMark stands for a delimiter inside a cell. It is a Unicode noncharacter, which real text does not hold.
const delimiterMark = "\uffff"

// separatorFor returns the split step's separator for a column. Where delimiters may be enclosed, the real ones are marked first.
func (s *step) separatorFor(c column, delimiter string) string {
	enclosure := s.resolve(s.get("enclosure"))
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
	return delimiterMark
}

func splitFields(s *step) {
	source := s.column(s.get("splitfield"))
	delimiter := s.resolve(s.get("delimiter"))
	declared := s.all("fields/field")
	if declared == nil {
		s.refuse("it has no fields")
		return
	}
	if s.on("keep_split_field") { // The new fields then come last.
		source = s.derive(s.freeName("_copy"), source.format, source.ref())
	}
	separator := s.separatorFor(source, delimiter)
	at := s.index(source.name)
	s.forget(source.name)
	var fields []field
	var into []string
	for i, e := range declared {
		f := s.fieldOf(e)
		f.name = s.freeName(f.name)
		f.nullIf = e.get("nullif")
		fields = append(fields, f)
		into = append(into, f.name)
		s.columns = slices.Insert(s.columns, max(at, 0)+i, column{name: f.name})
	}
	for _, e := range declared {
		e.markRead("id", "idrem") // Kettle ignores them unless the first field has an id.
	}
	if declared[0].get("id") == "" {
		s.add("split", "column", source.name, "separator", separator, "into", into, "extra", "drop")
		s.readParts(fields)
		return
	}
	// The split only puts the new columns in their places. Each is then found by its id, in a copy of the whole cell.
	whole := s.derive(s.freeName("_whole"), source.format, source.ref())
	s.add("split", "column", source.name, "separator", separator, "into", into, "extra", "keep")
	for i, e := range declared {
		s.derive(into[i], format{kind: text}, partByID(whole, separator, e))
	}
	s.readParts(fields)
	s.drop(whole.name)
}

// partByID returns the formula for the part of a cell that starts with a field's id.
func partByID(whole column, separator string, declared *element) string {
	id := regexp.QuoteMeta(declared.get("id"))
	part := "(" + id + ".*?)"
	if declared.on("idrem") {
		part = id + "(.*?)"
	}
	pattern := fmt.Sprintf("(?s)(?:^|%s)%s(?:%[1]s|$)", regexp.QuoteMeta(separator), part)
	return fmt.Sprintf("nullif(regexp_extract(%s, %s, 1), '')", whole.ref(), formula.Text(pattern))
}

func splitToRows(s *step) {
	source := s.column(s.get("splitfield"))
	delimiter := s.resolve(s.get("delimiter"))
	part := s.derive(s.freeName(s.get("newfield")), format{kind: text}, source.ref())
	enclosure := s.resolve(s.get("enclosure"))
	split := []any{"column", part.name, "rows", true}
	if s.on("delimiter_is_regex") {
		pattern := s.regex(delimiter)
		// If s.regex has not refused the pattern, it compiles.
		if enclosure != "" || !s.refused && regexp.MustCompile(pattern).MatchString("") {
			s.refuse("the delimiter %q cannot be carried over, since it matches empty text or comes with an enclosure", delimiter)
		}
		split = append(split, "pattern", pattern)
	} else {
		split = append(split, "separator", s.separatorFor(part, delimiter))
	}
	numbered := s.on("rownum")
	afresh := s.on("resetrownumber")
	if numbered && afresh {
		split = append(split, "position", s.set(column{name: s.freeName(s.get("rownum_field")), format: format{kind: integer}}).name)
	}
	s.add("split", split...)
	if enclosure != "" {
		enclosed := strings.ReplaceAll(`(?s)^Q(.*)Q$`, "Q", regexp.QuoteMeta(enclosure))
		s.derive(part.name, part.format, fmt.Sprintf(`regexp_replace(%s, %s, '\1')`, part.ref(), formula.Text(enclosed)))
	} else {
		s.cast([]string{part.name}, text)
	}
	if numbered && !afresh {
		s.numberRowsAs(s.get("rownum_field"))
	}
}
