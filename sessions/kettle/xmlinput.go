package kettle

import (
	"fmt"
	"slices"
	"strings"

	"decant/engine/extract"
	"decant/engine/formula"
	"decant/engine/spec"
	"decant/internal/lazy"
	"decant/sessions/recipe"
)

// xmlInput is Get data from XML, for XPaths that only name elements and attributes.
func xmlInput(s *step) {
	s.refuseSet(s.element, fileFacts...)
	s.markRead("doNotFailIfNoFile", "IsIgnoreEmptyFile", "ignorecomments")
	loop := strings.Split(strings.TrimPrefix(strings.TrimSpace(s.resolve(s.get("loopxpath"))), "/"), "/")
	if slices.ContainsFunc(loop, func(name string) bool { return !xmlName().MatchString(name) }) {
		s.refuse("the loop XPath %q says more than a path of names", s.get("loopxpath"))
		return
	}
	s.note("an element at the loop's path gives no row if it is empty, has no attribute, and is the only one in its parent")
	read := func(part *step, path string) { part.xmlFile(path, loop) }
	switch inField, isFile := s.on("IsInFields"), s.on("IsAFile"); {
	case !inField:
		s.eachFile(read)
	case isFile:
		s.filesNamedBy(s.column(s.get("XmlField")), read)
	default:
		s.refuse("XML in a field cannot be carried over")
	}
	s.numberAndLimit()
}

var xmlName = lazy.Regexp(`^[\pL_][\pL\pN_.:-]*$`)

// textWithAttributes matches the JSON of an element that has attributes, and no element inside it.
const textWithAttributes = `\{("(@[^"]*|#text)":("(\\.|[^"\\])*"|[^,{\["]*),?)*\}`

// xmlFile starts the flow with a row for each element at the loop's path.
func (s *step) xmlFile(path string, loop []string) {
	s.start(recipe.Source{})
	var fields []field
	for _, e := range s.all("fields/field") {
		f := s.fieldOf(e)
		f.name = s.set(column{name: s.freeName(f.name), format: format{kind: text}}).name
		fields = append(fields, f)
	}
	if fields == nil {
		s.refuse("it has no fields")
	}
	// The element's index is null in the row that a parent with no such element keeps.
	index := s.set(column{name: s.freeName("_index")})
	pairs := []any{index.name, loopPath(loop) + "~"}
	working := []string{index.name}
	texts := map[string]column{}
	for i, e := range s.all("fields/field") {
		jsonPath, isAttribute := s.fieldPath(e, loop)
		pairs = append(pairs, fields[i].name, jsonPath)
		if !isAttribute {
			inner := s.set(column{name: s.freeName("_text")})
			pairs = append(pairs, inner.name, jsonPath+extract.Member("#text"))
			texts[fields[i].name] = inner
			working = append(working, inner.name)
		}
	}
	s.table.Source.Fields = spec.Mapping("file", path, "format", "xml", "fields", spec.Mapping(pairs...), "types", spec.Mapping("*", "text"))
	s.filter(index.ref() + " is not null")
	for _, f := range fields {
		if inner, isElement := texts[f.name]; isElement {
			s.derive(f.name, format{kind: text}, fmt.Sprintf(
				`case when not starts_with(concat(%s), '{"') then %[1]s when regexp_full_match(%[1]s, %s) then %s else error(%s) end`,
				formula.Name(f.name), formula.Text(textWithAttributes), inner.ref(), formula.Text(f.name+" has elements inside it")))
		}
	}
	s.drop(working...)
	s.readText(fields)
}

func loopPath(names []string) string {
	path := "$"
	for i, name := range names {
		path += extract.Member(name)
		if i > 0 {
			path += "[*]"
		}
	}
	return path
}

// fieldPath returns the JSON path for a field's XPath, whose value is that of its first match.
func (s *step) fieldPath(e *element, loop []string) (path string, isAttribute bool) {
	xpath := strings.TrimSpace(s.resolve(e.get("xpath")))
	if result := e.get("result_type"); result != "" && !strings.EqualFold(result, "valueof") {
		s.refuse("the result type %s cannot be carried over", result)
	}
	parts := slices.DeleteFunc(strings.Split(xpath, "/"), func(part string) bool { return part == "." })
	for len(parts) > 0 && parts[0] == ".." && len(loop) > 1 {
		parts, loop = parts[1:], loop[:len(loop)-1]
	}
	path = loopPath(loop)
	for i, part := range parts {
		name, marked := strings.CutPrefix(part, "@")
		isLast := i == len(parts)-1
		isAttribute = isLast && (marked || strings.HasPrefix(strings.ToLower(e.get("element_type")), "attribut"))
		switch {
		case !xmlName().MatchString(name), marked && !isLast:
			s.refuse("the XPath %q says more than a path of names", xpath)
		case isAttribute:
			path += extract.Member("@" + name)
		default:
			path += extract.Member(name) + "[0]"
		}
	}
	return path, isAttribute
}
