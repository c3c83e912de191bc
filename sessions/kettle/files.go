package kettle

import (
	"path/filepath"
	"regexp/syntax"
	"slices"
	"strings"
)

// This file holds what the steps that read or write files share.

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
	s.appendParts(len(paths), func(part *step, i int) { read(part, paths[i]) })
}

// filesNamedBy reads the file that each row names. A recipe's sources are fixed, so the rows have to be too.
func (s *step) filesNamedBy(source column, readFile func(part *step, path string)) {
	rows := s.literal
	before := slices.Clone(s.columns)
	at := s.index(source.name)
	if rows == nil || at < 0 {
		s.refuse("file names in the field %q can be carried over only from Get variables, Data grid, Generate rows or Add constants",
			source.name)
		return
	}
	s.appendParts(len(rows), func(part *step, i int) {
		readFile(part, part.file(rows[i][at]))
		read := slices.Clone(part.columns)
		for n, c := range before {
			if part.index(c.name) >= 0 {
				s.refuse("the field %q is both in its input and in the file", c.name)
				return
			}
			part.constant(c.name, c.format, part.recipeText(rows[i][n]))
		}
		columns := slices.Concat(part.columns[len(read):], read)
		part.pick(columns, names(columns))
	})
}

// appendParts starts the flow with the rows of some parts in turn, which have the same columns.
func (s *step) appendParts(count int, build func(part *step, i int)) {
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

// outputName returns the name of the file that the step writes, with its extension.
func (s *step) outputName() string {
	name := s.get("file/name", "fileName")
	if extension := s.get("file/extention", "file/extension", "extension"); extension != "" { //nolint:misspell // it is how Kettle spells the tag
		name += "." + extension
	}
	return name
}

// outputFile is file for one that the step writes.
func (s *step) outputFile(name string) string {
	path := s.file(name)
	s.markRead("file/do_not_open_newfile_init")
	makesFolder := s.on("create_parent_folder", "file/create_parent_folder", "createParentFolder", "file/createParentFolder",
		"filename_create_parent_folders")
	if folder := filepath.Dir(path); makesFolder && folder != "." {
		s.note("the folder %s has to exist, since a recipe does not make it", folder)
	}
	return path
}

// numberAndLimit applies the options with which most inputs number their rows and keep only the first.
func (s *step) numberAndLimit() {
	if s.on("rownum") {
		s.numberRowsAs(s.get("rownum_field"))
	}
	s.limit("limit")
}
