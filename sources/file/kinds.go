package file

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"decant/engine/spec"
	"decant/sources"
)

func init() {
	sources.Sources.Register(sources.Kind[sources.Source]{
		Key: sources.FileKey, Summary: "A file, a glob or standard input", New: func() sources.Source { return &Source{} },
		Locate: locate, Overruled: overruled, Applies: sourceApplies,
	})
	sources.Outputs.Register(sources.Kind[sources.Destination]{
		Key: sources.FileKey, Summary: "A file, replaced whole or not at all", New: func() sources.Destination { return &Output{} },
		Locate: locate, Overruled: outputOverruled, Applies: outputApplies,
	})
}

func sourceApplies(fields *spec.Value, name string) bool {
	written := spec.AsWritten[Source](fields)
	return ReadingApplies(written.Format, string(written.File), name)
}

// ReadingApplies reports whether a field has any effect on reading a path. Every field may, if the format cannot be told.
func ReadingApplies(stated ReadFormat, path, field string) bool {
	format := FormatOf(string(stated), path)
	switch {
	case format == nil || format.NewReader == nil:
		return true
	case field == "member":
		return FormatOf("", path) == nil || strings.EqualFold(filepath.Ext(path), ".zip")
	case field == "encoding":
		return !format.Binary
	}
	return !isForeign(field, &Readers{}, format.NewReader())
}

func outputApplies(fields *spec.Value, name string) bool {
	written := spec.AsWritten[Output](fields)
	path, stated := string(written.File), string(written.Format)
	if name == "split_by" {
		return namesColumn(path)
	}
	if FormatOf(stated, path) == nil && (stated != "" || spec.HasReference(path)) {
		return true // a parameter may give the format or the extension
	}
	return !isForeign(name, &Writers{}, written.FileFormat().NewWriter())
}

// isForeign reports whether a field is an option of some formats, but not one of own.
func isForeign(name string, union spec.Union, own any) bool {
	declares := func(options any) bool { return spec.Describe(options).Field(name) != nil }
	return !declares(own) && slices.ContainsFunc(union.Members(), declares)
}

var extensions = regexp.MustCompile(`(?i)(\.[a-z0-9]+)?\.(gz|zst|zip)$|\.[^.]*$`)

// Stem returns the last part of a path without its extension, and without that of its compression.
func Stem(path string) string {
	if path == "" {
		return ""
	}
	return extensions.ReplaceAllString(filepath.Base(path), "")
}

func locate(fields *spec.Value, params spec.Params) sources.Location {
	written := string(spec.AsWritten[Source](fields).File)
	return sources.Location{Title: Stem(params.TextOrWritten(written)), Stdio: written == sources.Stdio}
}

// overruled implements sources.Kind.Overruled. A new path whose extension tells another format drops the old format and delimiter.
func overruled(fields *spec.Value, place string) []string {
	old := spec.AsWritten[struct{ File, Format string }](fields)
	if after := FormatOf("", place); after != nil && after != FormatOf(old.Format, old.File) {
		return []string{"format", "delimiter"}
	}
	return nil
}

// outputOverruled is overruled for an output, which is no longer split once its path names no column.
func outputOverruled(fields *spec.Value, place string) []string {
	if namesColumn(place) {
		return overruled(fields, place)
	}
	return append(overruled(fields, place), "split_by")
}

// namesColumn reports whether a path, as it is written, has braces that are no parameter's.
func namesColumn(path string) bool {
	return placeholder.MatchString(strings.ReplaceAll(path, "${", ""))
}
