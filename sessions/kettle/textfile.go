package kettle

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/layout"
)

func csvInput(s *step) {
	s.refuseSet(s.element, "filename_field")
	s.delimited(s.file(s.get("filename")), true)
	if name := s.get("rownum_field"); name != "" {
		s.numberRowsAs(name)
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
	s.numberAndLimit()
}

// dialect returns the fields that a text file's source and output share.
func (s *step) dialect(path string) *spec.Value {
	separator := s.resolve(s.get("separator"))
	if separator == "" {
		s.refuse("it has no separator")
	}
	if enclosure := s.resolve(s.get("enclosure")); enclosure == "" {
		s.note(`it has no enclosure, but the recipe takes " as one`)
	} else if enclosure != `"` {
		s.refuse("the enclosure %s cannot be carried over", enclosure)
	}
	return s.withEncoding(spec.Mapping("file", path, "format", "csv", "delimiter", separator))
}

// withEncoding returns a file's fields with the step's encoding.
func (s *step) withEncoding(fields *spec.Value) *spec.Value {
	if encoding := s.get("encoding"); encoding != "" && !strings.EqualFold(encoding, "UTF-8") {
		fields = fields.With("encoding", spec.Scalar(s.recipeText(encoding)))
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
	lines, _ := strconv.Atoi(s.get("nr_headerlines")) // Anything but a number counts as one line.
	if s.on("header") {
		header = strconv.Itoa(max(lines, 1))
	}
	source := s.dialect(path).With("header", spec.Scalar(header))
	// To Kettle, every line is a row.
	source = source.With("blank_rows", spec.Scalar("keep")).With("totals", spec.Scalar("keep")).With("footer", spec.Of(0))
	var fields []field
	var declared []string
	for _, e := range s.all("fields/field") {
		f := s.fieldOf(e)
		f.nullIf = e.get("nullif")
		fields = append(fields, f)
		declared = append(declared, f.name)
	}
	if fields == nil {
		s.refuse("it has no fields")
	}
	found, seen := s.readHeader(recipe.Source{Fields: source})
	if !seen && header == "false" {
		found = layout.Unnamed(len(fields))
	} else if !seen {
		s.note("%s could not be read now, so its header is taken to have the fields' names", path)
		found = declared
	}
	spare := slices.DeleteFunc(slices.Clone(found), func(name string) bool { return byName && slices.Contains(declared, name) })
	var picked []column
	for i, f := range fields {
		switch {
		case byName && slices.Contains(found, f.name) && slices.Index(declared, f.name) == i:
			picked = append(picked, column{name: f.name})
		case len(spare) > 0:
			picked = append(picked, column{name: spare[0]})
			spare = spare[1:]
		default:
			s.refuse("%s has no column for the field %q", path, f.name)
			return
		}
	}
	source = source.With("nulls", takeNulls(fields, names(picked)))
	s.start(recipe.Source{Fields: source.With("types", typesOf(fields, names(picked)))})
	s.open = !seen || !slices.Equal(found, names(picked))
	s.columns = slices.Clone(picked)
	s.pick(picked, declared)
	s.readSource(fields)
}

// takeNulls returns a source's nulls field, and clears the nullIf of each field that this covers.
// A word with letters is left to a formula, since Kettle matches it without regard to case.
func takeNulls(fields []field, sourceNames []string) *spec.Value {
	var pairs []any
	for i, f := range fields {
		if f.nullIf != "" && f.ifNull == "" && !hasCase(f.nullIf) {
			pairs = append(pairs, sourceNames[i], []string{spec.Plain(f.nullIf)})
			fields[i].nullIf = ""
		}
	}
	if pairs == nil {
		return nil
	}
	return spec.Mapping(pairs...)
}

// readHeader returns the names that a source gives its columns, if it is a plain file that can be read now.
func (s *step) readHeader(source recipe.Source) (names []string, ok bool) {
	r := s.withParams(recipe.New(source), source.Fields)
	r.Folder = s.folder
	settings, err := r.Settings(nil)
	if err != nil || s.refused {
		return nil, false
	}
	path, _ := settings.Params.Text(source.Fields.Get("file").Text()) // If it fails, so does Decode.
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.folder, path)
	}
	if file, err := os.Stat(path); err == nil && !file.Mode().IsRegular() {
		return nil, false
	}
	declared, err := sources.Sources.Decode(source.Fields, settings.Params)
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
