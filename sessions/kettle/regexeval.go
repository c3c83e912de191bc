package kettle

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"decant/engine/formula"
)

// evaluateRegex matches whole values, and may make a field of each group.
func evaluateRegex(s *step) {
	pattern := s.wholePattern()
	replaces := s.on("replacefields")
	var declared []*element
	if s.on("allowcapturegroups") {
		declared = s.all("fields/field")
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return // s.regex has refused it.
	}
	if s.on("allowcapturegroups") && tree.MaxCap() != len(declared) {
		s.refuse("it has %d fields for %d groups", len(declared), tree.MaxCap())
		return
	}
	place := func(name string) (existing bool, placed string) {
		if at := s.index(s.resolve(name)); replaces && at >= 0 {
			return true, s.columns[at].name
		}
		return false, s.freeName(name)
	}

	source := s.column(s.get("matcher"))
	isSource := func(name string) bool { return strings.EqualFold(name, source.name) }
	var working []string
	if source.kind != text || replaces && slices.ContainsFunc(append(s.ofEachField("name"), s.get("resultfieldname")), isSource) {
		if source.kind == unknown && s.index(source.name) < 0 {
			s.set(source)
		}
		source = s.derive(s.freeName("_text"), format{kind: text}, s.asText(source))
		working = []string{source.name}
	}
	value := emptyAsNull(source)
	matches := fmt.Sprintf("regexp_matches(%s, %s)", value, formula.Text(pattern))
	if result := s.get("resultfieldname"); result != "" {
		_, name := place(result)
		s.derive(name, format{kind: boolean}, "coalesce("+matches+", false)")
	}
	var fields []field
	for i, e := range declared {
		f := s.fieldOf(e)
		f.nullIf = e.get("nullif")
		existing, name := place(e.get("name"))
		part := "nullif(" + extraction(value, pattern, i+1) + ", '')"
		if existing {
			part = s.partOrOld(part, s.asText(s.column(name)), matches, tree, i+1)
		}
		if f.ifNull != "" { // A null input is not matched at all, so it gets no default.
			part = fmt.Sprintf("coalesce(%s, if(%s is null, null, %s))", part, value, formula.Text(f.ifNull))
		}
		f.name, f.ifNull = name, ""
		s.derive(name, format{kind: text}, part)
		fields = append(fields, f)
	}
	s.drop(working...)
	s.readText(fields)
}

// wholePattern returns the step's regular expression with its flags, anchored at both ends.
func (s *step) wholePattern() string {
	script := s.get("script")
	if s.on("usevar") {
		script = s.resolve(script)
	}
	s.markRead("unix") // It makes \n the only line end, as it always is here.
	flags := ""
	for _, flag := range [][2]string{{"caseinsensitive", "i"}, {"multiline", "m"}, {"dotall", "s"}} {
		if s.on(flag[0]) {
			flags += flag[1]
		}
	}
	isForeignLetter := func(r rune) bool { return r > unicode.MaxASCII && hasCase(string(r)) }
	if !s.on("unicode") && s.on("caseinsensitive") && strings.ContainsFunc(script, isForeignLetter) {
		s.refuse("it ignores the case of ASCII letters alone, and %q has others", script)
	}
	return fmt.Sprintf(`^(?%s:%s)$`, flags, s.regex(script))
}

// extraction returns the formula for one group of a valid pattern.
func extraction(value, pattern string, group int) string {
	const lastNumbered = 9 // regexp_extract reaches no further, so the other groups then stop capturing.
	if group > lastNumbered {
		tree, _ := syntax.Parse(pattern, syntax.Perl)
		pattern, group = onlyGroup(tree, group).String(), 1
	}
	return fmt.Sprintf("regexp_extract(%s, %s, %d)", value, formula.Text(pattern), group)
}

func onlyGroup(tree *syntax.Regexp, group int) *syntax.Regexp {
	for i, sub := range tree.Sub {
		tree.Sub[i] = onlyGroup(sub, group)
	}
	if tree.Op == syntax.OpCapture && tree.Cap != group {
		return tree.Sub[0]
	}
	return tree
}

// partOrOld returns the formula for a field that a group replaces. It keeps its value unless the group takes part in a match.
func (s *step) partOrOld(part, old, matches string, tree *syntax.Regexp, group int) string {
	capture, isOptional := findGroup(tree, group)
	if !isOptional {
		return fmt.Sprintf("if(%s, %s, %s)", matches, part, old)
	}
	if regexp.MustCompile(capture.String()).MatchString("") {
		s.refuse("group %d replaces a field, and may be both left out and empty, which a recipe cannot tell apart", group)
	}
	return fmt.Sprintf("coalesce(%s, %s)", part, old)
}

// findGroup returns a group, and whether the pattern can match without it.
func findGroup(tree *syntax.Regexp, group int) (capture *syntax.Regexp, isOptional bool) {
	if tree.Op == syntax.OpCapture && tree.Cap == group {
		return tree, false
	}
	for _, sub := range tree.Sub {
		if capture, isOptional := findGroup(sub, group); capture != nil {
			return capture, isOptional || tree.Op != syntax.OpConcat && tree.Op != syntax.OpCapture
		}
	}
	return nil, false
}
