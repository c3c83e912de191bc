package kettle

import (
	"strings"

	"decant/engine/extract"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/internal/lazy"
	"decant/sessions/recipe"
)

func jsonInput(s *step) {
	s.refuseSet(s.element, fileFacts...)
	// These say whether Kettle stops at a missing path or file, or goes on.
	s.markRead("ignoreMissingPath", "defaultPathLeafToNull", "includeNulls", "doNotFailIfNoFile", "IsIgnoreEmptyFile")
	inField := s.on("IsInFields")
	isFile := s.on("IsAFile")
	removeSource := s.on("removeSourceField")
	if !inField {
		s.start(recipe.Source{})
	}
	fields, paths := s.jsonFields()
	read := func(part *step, path string) { part.jsonFile(path, fields, paths) }
	switch {
	case s.refused:
	case !inField:
		s.eachFile(read)
	case s.from == nil:
		s.refuse("no hop leads to it")
	case isFile:
		s.filesNamedBy(s.column(s.get("valueField")), read)
	default:
		source := s.column(s.get("valueField"))
		last := s.derive(s.freeName("_json"), source.format, source.ref()) // The new columns take this copy's place, at the end.
		s.add("extract", "column", last.name, "fields", paths)
		s.forget(last.name)
		s.readParts(fields)
	}
	if inField && removeSource && !s.refused {
		s.drop(s.column(s.get("valueField")).name)
	}
	s.numberAndLimit()
}

func (s *step) jsonFields() (fields []field, paths *spec.Value) {
	var pairs []any
	var written []string
	for _, e := range s.all("fields/field") {
		f := s.fieldOf(e)
		path := standardPath(s.resolve(e.get("path")))
		f.name = s.freeName(f.name)
		fields = append(fields, f)
		pairs = append(pairs, f.name, path)
		written = append(written, path)
	}
	if fields == nil {
		s.refuse("it has no fields")
	} else if _, err := extract.Compile(rel.Paths{Fields: written}); err != nil {
		s.refuse("its paths cannot be carried over: %w", err)
	}
	s.note("paths line up by ancestry, where Kettle pairs their matches by position; " +
		"a missing key is null, and a missing file stops the run")
	return fields, spec.Mapping(pairs...)
}

var pathPart = lazy.Regexp(`\[(?:'[^']*'|"[^"]*"|[^\]])*\]|\.{1,2}\[?[^.\[]*`)

// standardPath rewrites what Kettle's JSONPath allows and RFC 9535 does not:
// no $, a dot before a bracket, and any name after a dot.
func standardPath(path string) string {
	path = strings.TrimSpace(path)
	if !strings.HasPrefix(path, "$") {
		path = "$." + strings.TrimPrefix(path, ".")
	}
	path = strings.NewReplacer("..[", "..[", ".[", "[").Replace(path)
	return pathPart().ReplaceAllStringFunc(path, func(part string) string {
		name := strings.TrimLeft(part, ".")
		if name == "" || name == "*" || strings.ContainsAny(name, "[]()") {
			return part
		}
		member := extract.Member(name)
		if strings.HasPrefix(part, "..") {
			return ".." + strings.TrimPrefix(member, ".")
		}
		return member
	})
}

func (s *step) jsonFile(path string, fields []field, paths *spec.Value) {
	var list []string
	for _, f := range fields {
		list = append(list, f.name)
	}
	s.start(recipe.Source{Fields: spec.Mapping("file", path, "format", "json", "fields", paths, "types", typesOf(fields, list))})
	s.readSource(fields)
}

// jsonOutput writes one object, whose one member lists the rows.
func jsonOutput(s *step) {
	s.markRead("AddToResult", "DoNotOpenNewFileInit", "file/DoNotOpenNewFileInit")
	if operation := s.get("operation_type"); !strings.EqualFold(operation, "writetofile") {
		s.refuse("JSON in a field cannot be carried over")
	}
	if s.intSetting(s.get("nrRowsInBloc"), 0) > 0 {
		s.refuse("a file for each block of rows cannot be carried over")
	}
	member := s.resolve(s.get("jsonBloc"))
	if member == "" || s.all("fields/field") == nil {
		s.refuse("it needs a name for its block, and fields")
	}
	output := s.withEncoding(spec.Mapping("file", s.outputFile(s.outputName()), "format", "jsonl"))
	if s.target != nil {
		return
	}
	s.output = recipe.NewOutput(output)
	s.pickAs("name", "element")
	for _, c := range s.columns {
		if c.kind == date {
			s.convert(c, format{kind: text})
		} else if c.kind.isNumber() && c.raw {
			s.derive(c.name, c.format, asKey(c))
		}
	}
	s.add("nest", "columns", []string{"*"}, "name", member)
}
