package kettle

import (
	"fmt"
	"slices"
	"strings"

	"decant/engine/formula"
)

// concatFields joins fields with a separator. A null keeps its place, as empty text or as the text given for it.
func concatFields(s *step) {
	s.refuseSet(s.element, "endedLine", "file/splitevery")
	declared := s.all("fields/field")
	columns := s.columnsAt("fields/field/name")
	if declared == nil {
		columns = s.allColumns("joins")
		declared = make([]*element, len(columns))
	}
	separator, enclosure := s.resolve(s.get("separator")), s.resolve(s.get("enclosure"))
	forced := s.on("force_enclosure") || s.on("enclosure_forced")
	enclosesAsNeeded := s.off("enclosure_fix_disabled")
	isRaw, skipsEmpty := s.on("file/fast_dump"), s.on("skip_value_empty")
	var parts []string
	for i, c := range columns {
		e := declared[i]
		var part string
		switch {
		case s.isHop:
			part = s.concatPart(c, e)
		case isRaw:
			part = fmt.Sprintf("coalesce(%s, %s)", s.nativeString(c), formula.Text(e.get("nullif")))
		default:
			part = enclosed(s.writtenPart(c, e), separator, enclosure, forced, enclosesAsNeeded)
		}
		if skipsEmpty { // A null gets neither an enclosure nor a separator.
			part = "nullif(" + part + ", '')"
		}
		if forced && enclosure != "" && (s.isHop || isRaw) {
			part = fmt.Sprintf("%s || %s || %[1]s", formula.Text(enclosure), part)
		}
		parts = append(parts, part)
	}
	if parts == nil {
		s.refuse("it has no fields")
	}
	joined := fmt.Sprintf("concat_ws(%s,%s)", formula.Text(separator), laidOut(parts, ","))
	if separator == "" {
		joined = "nullif(concat(" + strings.TrimPrefix(laidOut(parts, ","), " ") + "), '')"
	}
	name := s.resolve(s.get("ConcatFields/targetFieldName"))
	result := s.derive(s.freeName(name), format{kind: text}, joined)
	if !s.on("ConcatFields/removeSelectedFields") {
		return
	}
	s.drop(slices.Compact(slices.Sorted(slices.Values(names(columns))))...)
	if s.index(name) < 0 { // It takes the name of a field that is removed.
		s.rename([]string{result.name}, []string{name})
	}
}

// laidOut joins the parts of a formula, with a space before each, or a line for each if they are long.
func laidOut(parts []string, separator string) string {
	const longestLine = 80
	space := " "
	if len(strings.Join(parts, separator)) > longestLine {
		space = "\n  "
	}
	return space + strings.Join(parts, separator+space)
}

// concatPart returns the formula for a field's text, which is written by the mask that the column has.
func (s *step) concatPart(c column, e *element) string {
	trim := e.get("trim_type")
	value := trimmed(s.maskedText(c, trim), trim)
	if ifNull := e.get("nullif"); ifNull != "" {
		return fmt.Sprintf("if(%s is null, %s, %s)", emptyAsNull(c), formula.Text(ifNull), value)
	}
	return "coalesce(" + value + ", '')"
}

// maskedText is asText with the spaces that start a number's mask, unless a trim takes them off again.
func (s *step) maskedText(c column, trim string) string {
	digits := strings.TrimLeft(c.mask, " ")
	prefix := strings.TrimSuffix(c.mask, digits)
	if !c.kind.isNumber() || prefix == "" {
		return s.asText(c)
	}
	c.mask = digits
	value := s.asText(c)
	_, negative, hasNegative := strings.Cut(digits, ";")
	sign := "-" + prefix // With no part for negative numbers, Java puts the sign before the spaces.
	if hasNegative {
		sign = negative[:strings.Index(negative, "-")+1]
	}
	if trim == "left" || trim == "both" {
		return fmt.Sprintf("replace(%s, '-', %s)", value, formula.Text(sign))
	}
	return fmt.Sprintf("if(%s < 0, replace(%s, '-', %s), %s || %[2]s)", c.ref(), value, formula.Text(sign), formula.Text(prefix))
}

// writtenPart is concatPart for Kettle, which writes a field as a text output does: by the step's own mask, and to its length.
func (s *step) writtenPart(c column, e *element) string {
	if e == nil {
		s.note("text is neither cut nor padded to the lengths that its fields have")
		return s.concatPart(c, e)
	}
	own := s.formatOf(e)
	if c.kind != unknown {
		own.kind = unknown
	}
	c.raw = c.raw && (own.mask == "" || own.mask == c.mask)
	c.format = own.over(c.format)
	part := s.concatPart(c, e)
	if length := s.intSetting(e.get("length"), -1); length >= 0 && c.kind == text {
		return fmt.Sprintf("if(%s is null, %s, rpad(%[2]s, %d, ' '))", emptyAsNull(c), part, length)
	}
	return part
}

// enclosed returns the formula that puts Kettle's enclosure around a part, and doubles it inside. Empty text gets none.
func enclosed(part, separator, enclosure string, always, asNeeded bool) string {
	if enclosure == "" || !always && !asNeeded {
		return part
	}
	quote := formula.Text(enclosure)
	needed := part + " <> ''"
	if !always {
		needed = fmt.Sprintf("contains(%s, %s)", part, quote)
		if separator != "" {
			needed += fmt.Sprintf(" or contains(%s, %s)", part, formula.Text(separator))
		}
	}
	return fmt.Sprintf("if(%s, %s || replace(%s, %[2]s, %[4]s) || %[2]s, %[3]s)", needed, quote, part, formula.Text(enclosure+enclosure))
}
