package file

import (
	"path/filepath"
	"slices"
	"strings"

	"decant/engine/spec"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/formats/csv"
	"decant/sources/formats/json"
	"decant/sources/formats/markdown"
	"decant/sources/formats/parquet"
	"decant/sources/formats/xlsx"
)

// all lists the formats. The first is that of a file whose name and content tell no other.
var all = []*formats.Format{csv.Format, csv.Tabbed, json.Format, json.Lines, parquet.Format, xlsx.Format, markdown.Format}

func findFormat(matches func(*formats.Format) bool) *formats.Format {
	if at := slices.IndexFunc(all, matches); at >= 0 {
		return all[at]
	}
	return nil
}

// FormatOf returns the format that is stated, or else the one that a path's extension stands for, or nil.
// It looks past a compression's extension.
func FormatOf(stated, path string) *formats.Format {
	if stated != "" {
		return findFormat(func(f *formats.Format) bool { return f.Name == stated })
	}
	extension := strings.ToLower(filepath.Ext(content.Uncompressed(path)))
	return findFormat(func(f *formats.Format) bool { return slices.Contains(f.Extensions, extension) })
}

// FormatOfMediaType returns the name of the format that a download's type stands for, or nothing.
func FormatOfMediaType(mediaType string) ReadFormat {
	if format := findFormat(func(f *formats.Format) bool { return slices.Contains(f.MediaTypes, mediaType) }); format != nil {
		return ReadFormat(format.Name)
	}
	return ""
}

// IsData reports whether a file's name says that it can be read.
func IsData(path string) bool {
	format := FormatOf("", path)
	return format != nil && format.NewReader != nil || content.Uncompressed(path) != path
}

func formatNames(keep func(*formats.Format) bool) (names []string) {
	for _, format := range all {
		if keep(format) {
			names = append(names, format.Name)
		}
	}
	return names
}

// ReadFormat is the name of a format that is read.
type ReadFormat string

// Choices implements spec.Chooser.
func (ReadFormat) Choices() []string {
	return formatNames(func(f *formats.Format) bool { return f.NewReader != nil })
}

// WriteFormat is the name of a format that is written.
type WriteFormat string

// Choices implements spec.Chooser.
func (WriteFormat) Choices() []string {
	return formatNames(func(f *formats.Format) bool { return f.NewWriter != nil })
}

// Readers holds the options for reading of every format, since a source may meet any.
type Readers struct {
	byFormat map[*formats.Format]formats.Reader
}

// For returns a format's reader.
func (r *Readers) For(format *formats.Format) formats.Reader {
	r.Members()
	return r.byFormat[format]
}

// Members implements spec.Union.
func (r *Readers) Members() []any {
	return members(&r.byFormat, func(f *formats.Format) func() formats.Reader { return f.NewReader })
}

// Writers holds the options for writing of every format.
type Writers struct {
	byFormat map[*formats.Format]formats.Writer
}

// For returns a format's writer.
func (w *Writers) For(format *formats.Format) formats.Writer {
	w.Members()
	return w.byFormat[format]
}

// Members implements spec.Union.
func (w *Writers) Members() []any {
	return members(&w.byFormat, func(f *formats.Format) func() formats.Writer { return f.NewWriter })
}

// members returns the options of each format that has a constructor, and makes those that made lacks.
func members[T any](made *map[*formats.Format]T, constructor func(*formats.Format) func() T) (list []any) {
	if *made == nil {
		*made = map[*formats.Format]T{}
	}
	for _, format := range all {
		create := constructor(format)
		if create == nil {
			continue
		}
		if _, known := (*made)[format]; !known {
			(*made)[format] = create()
		}
		list = append(list, (*made)[format])
	}
	return list
}

// isForeign reports whether a field is an option of some formats, but not one of own.
func isForeign(name string, union spec.Union, own any) bool {
	declares := func(options any) bool { return spec.Describe(options).Field(name) != nil }
	return !declares(own) && slices.ContainsFunc(union.Members(), declares)
}

// overruled implements sources.Kind.Overruled: a name that tells another format overrules the old one and its delimiter.
func overruled(fields *spec.Value, place string) []string {
	old := spec.AsWritten[struct{ File, Format string }](fields)
	if after := FormatOf("", place); after != nil && after != FormatOf(old.Format, old.File) {
		return []string{"format", "delimiter"}
	}
	return nil
}
