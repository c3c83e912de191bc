package kettle

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// This file holds what the steps that read a list of files share.

// fileFacts are the tags that add a fact about the file as a field.
var fileFacts = []string{
	"shortFileFieldName", "pathFieldName", "hiddenFieldName", "lastModificationTimeFieldName",
	"uriNameFieldName", "rootUriNameFieldName", "extensionFieldName", "sizeFieldName",
}

// eachFile reads the files that the step lists, one after another.
func (s *step) eachFile(read func(part *step, path string)) {
	var paths []string
	for _, file := range slices.Concat(s.all("file"), s.all("files/file")) {
		masks := file.texts("filemask")
		for i, name := range file.texts("name") {
			path := s.file(name)
			if i < len(masks) && masks[i] != "" {
				path = strings.TrimSuffix(path, "/") + "/" + s.glob(s.resolve(masks[i]))
			}
			paths = append(paths, path)
		}
		if strings.Join(file.texts("exclude_filemask"), "") != "" {
			s.refuse("the option exclude_filemask cannot be carried over")
		}
	}
	if paths == nil {
		s.refuse("it names no file")
	}
	s.concat(len(paths), func(part *step, i int) { read(part, paths[i]) })
}

// concat starts the flow with the rows of some parts in turn, which have the same columns.
func (s *step) concat(count int, build func(part *step, i int)) {
	for i := range count {
		if i == 0 {
			build(s, i)
			continue
		}
		part := s.branch(&flow{})
		build(part, i)
		s.appendFlow(part.flow)
	}
}

// glob returns the glob for a regular expression of names.
func (s *step) glob(mask string) string {
	parsed, err := syntax.Parse(mask, syntax.Perl|syntax.DotNL)
	if err != nil {
		s.refuse("the file mask %q is no regular expression", mask)
		return ""
	}
	var glob string
	parts := []*syntax.Regexp{parsed}
	if parsed.Op == syntax.OpConcat {
		parts = parsed.Sub
	}
	for _, part := range parts {
		switch {
		case part.Op == syntax.OpBeginText, part.Op == syntax.OpEndText:
		case part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0 && !strings.ContainsAny(string(part.Rune), `*?[\`):
			glob += string(part.Rune)
		case part.Op == syntax.OpAnyChar:
			glob += "?"
		case part.Op == syntax.OpStar && part.Sub[0].Op == syntax.OpAnyChar:
			glob += "*"
		case part.Op == syntax.OpPlus && part.Sub[0].Op == syntax.OpAnyChar:
			glob += "?*"
		default:
			s.refuse("the file mask %q says more than a glob can", mask)
		}
	}
	s.note("the files that %s matches are lined up by their columns' names", glob)
	return glob
}
