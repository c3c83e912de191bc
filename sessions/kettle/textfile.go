package kettle

import (
	"context"
	"os"
	"path/filepath"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/sources/content"
)

func init() {
	register(csvInput, 0, "CsvInput")
	register(textFileInput, 0, "TextFileInput", "TextFileInput2", "OldTextFileInput")
}

func csvInput(s *step) {
	s.refuseSet(s.element, "filename_field")
	s.delimited(s.file(s.get("filename")), true)
	if name := s.get("rownum_field"); name != "" {
		s.running(s.fresh(name), "row_number", nil)
	}
}

func textFileInput(s *step) {
	s.refuseSet(s.element, "escapechar", "filter", "filters/filter/filter_string")
	s.refuseSet(s.element, fileFacts...)
	if layout := s.get("file/type"); layout != "" && !strings.EqualFold(layout, "CSV") {
		s.refuse("the file type %s cannot be carried over", layout)
	}
	if packing := strings.ToLower(s.get("file/compression")); !slices.Contains([]string{"", "none", "gzip", "zip"}, packing) {
		s.refuse("the compression %s cannot be carried over", packing)
	}
	if s.off("noempty") {
		s.note("a blank line gives no row")
	}
	s.eachFile(func(part *step, path string) { part.delimited(path, false) })
	if s.on("rownum") {
		s.running(s.fresh(s.get("rownum_field")), "row_number", nil)
	}
	s.limit("limit")
}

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
			if path := s.file(name); i < len(masks) && masks[i] != "" {
				paths = append(paths, strings.TrimSuffix(path, "/")+"/"+s.glob(s.fixed(masks[i])))
			} else {
				paths = append(paths, path)
			}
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
	parts, glob := []*syntax.Regexp{parsed}, ""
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

// dialect returns the fields that a text file's source and output share.
func (s *step) dialect(path string) *spec.Value {
	separator := s.fixed(s.get("separator"))
	if separator == "" {
		s.refuse("it has no separator")
	}
	if enclosure := s.fixed(s.get("enclosure")); enclosure == "" {
		s.note(`it has no enclosure, but the recipe takes " as one`)
	} else if enclosure != `"` {
		s.refuse("the enclosure %s cannot be carried over", enclosure)
	}
	fields := spec.Mapping("file", path, "format", "csv", "delimiter", separator)
	if encoding := s.get("encoding"); encoding != "" && !strings.EqualFold(encoding, "UTF-8") {
		fields = fields.With("encoding", spec.Scalar(s.text(encoding)))
	}
	return fields
}

// delimited starts the flow with a text file. With byName, a field takes the column
// that has its name. The other fields take the other columns in turn.
func (s *step) delimited(path string, byName bool) {
	if s.from != nil {
		s.refuse("files that are named by the rows before it cannot be carried over")
	}
	header := "false"
	if lines, _ := strconv.Atoi(s.get("nr_headerlines")); s.on("header") {
		header = strconv.Itoa(max(lines, 1))
	}
	source := s.dialect(path).With("header", spec.Scalar(header))
	source = source.With("blank_rows", spec.Scalar("keep")) // to Kettle, a line of separators is a row
	var fields []field
	var declared []string
	for _, e := range s.all("fields/field") {
		f := s.fieldOf(e)
		f.nullIf = e.get("nullif")
		fields, declared = append(fields, f), append(declared, f.name)
	}
	if fields == nil {
		s.refuse("it has no fields")
	}
	found, seen := s.peek(source)
	if !seen && header == "false" {
		found = rel.FreeNames(make([]string, len(fields)))
	} else if !seen {
		s.note("%s could not be read now, so its header is taken to have the fields' names", path)
		found = declared
	}
	spare := slices.DeleteFunc(slices.Clone(found), func(name string) bool { return byName && slices.Contains(declared, name) })
	var picked []column
	for i, f := range fields {
		if byName && slices.Contains(found, f.name) && slices.Index(declared, f.name) == i {
			picked = append(picked, column{name: f.name})
		} else if len(spare) > 0 {
			picked, spare = append(picked, column{name: spare[0]}), spare[1:]
		} else {
			s.refuse("%s has no column for the field %q", path, f.name)
			return
		}
	}
	source = source.With("nulls", takeNulls(fields, names(picked)))
	s.start(source.With("types", typesOf(fields, names(picked))))
	s.open = !seen || !slices.Equal(found, names(picked))
	s.columns = slices.Clone(picked)
	s.pick(picked, declared)
	s.readSource(fields)
}

// takeNulls moves to a source's nulls the fields' words for null that have no letters, since Kettle matches those in any case.
func takeNulls(fields []field, sourceNames []string) *spec.Value {
	var pairs []any
	for i, f := range fields {
		if f.nullIf != "" && f.ifNull == "" && !hasCase(f.nullIf) {
			pairs, fields[i].nullIf = append(pairs, sourceNames[i], []string{spec.Plain(f.nullIf)}), ""
		}
	}
	if pairs == nil {
		return nil
	}
	return spec.Mapping(pairs...)
}

// peek returns the names that a source gives its columns, if it is a plain file that can be read now.
func (s *step) peek(source *spec.Value) (names []string, ok bool) {
	r := recipe.New(recipe.Source{Fields: source}).WithDefaults(spec.Mapping().With("params", s.paramsIn(source.Fingerprint())))
	r.Folder = s.folder
	settings, err := r.Settings(nil)
	if err != nil || s.broken {
		return nil, false
	}
	path, _ := settings.Params.Text(source.Get("file").Text()) // if it fails, so does Decode
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.folder, path)
	}
	if file, err := os.Stat(path); err == nil && !file.Mode().IsRegular() {
		return nil, false
	}
	declared, err := sources.Sources.Decode(source, settings.Params)
	if err != nil {
		return nil, false
	}
	ctx := context.Background()
	input, err := declared.Open(ctx, sources.Env{Params: settings.Params, Origins: &engine.Origins{}, Files: content.NewFiles(ctx, nil)})
	if err != nil {
		return nil, false
	}
	defer input.Close()
	plan, err := input.Plan(ctx, noRows{})
	if err != nil || len(plan.Schema()) == 0 {
		return nil, false
	}
	return plan.Schema().Names(), true
}

// noRows is the sampler for a plan of which only the names matter.
type noRows struct{}

func (noRows) Sample(rel.Node, engine.Emit) (bool, error) { return true, nil }
