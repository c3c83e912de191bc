package kettle

import (
	"regexp"
	"slices"
	"strings"

	"decant/engine/extract"
	"decant/engine/rel"
	"decant/engine/spec"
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
	switch {
	case s.refused:
	case !inField:
		s.eachFile(func(part *step, path string) { part.jsonFile(path, fields, paths) })
	case s.from == nil:
		s.refuse("no hop leads to it")
	case isFile:
		s.jsonFilesNamedBy(s.column(s.get("valueField")), fields, paths)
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
	if s.on("rownum") {
		s.running(s.freeName(s.get("rownum_field")), "row_number", nil)
	}
	s.limit("limit")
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

var pathPart = regexp.MustCompile(`\[(?:'[^']*'|"[^"]*"|[^\]])*\]|\.{1,2}\[?[^.\[]*`)

// standardPath rewrites what Kettle's JSONPath allows and RFC 9535 does not:
// no $, a dot before a bracket, and any name after a dot.
func standardPath(path string) string {
	path = strings.TrimSpace(path)
	if !strings.HasPrefix(path, "$") {
		path = "$." + strings.TrimPrefix(path, ".")
	}
	path = strings.NewReplacer("..[", "..[", ".[", "[").Replace(path)
	return pathPart.ReplaceAllStringFunc(path, func(part string) string {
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

// jsonFilesNamedBy reads the file that each row names. A recipe's sources are fixed, so the rows have to be too.
func (s *step) jsonFilesNamedBy(source column, fields []field, paths *spec.Value) {
	rows := s.literal
	before := slices.Clone(s.columns)
	at := s.index(source.name)
	if rows == nil || at < 0 {
		s.refuse("file names in the field %q can be carried over only from Get variables, Data grid, Generate rows or Add constants",
			source.name)
		return
	}
	s.concat(len(rows), func(part *step, i int) {
		part.jsonFile(part.file(rows[i][at]), fields, paths)
		read := slices.Clone(part.columns)
		for n, c := range before {
			part.constant(c.name, c.format, part.recipeText(rows[i][n]))
		}
		columns := slices.Concat(part.columns[len(read):], read)
		part.pick(columns, names(columns))
	})
}
