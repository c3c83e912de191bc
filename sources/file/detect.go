package file

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/formats/csv"
	"decant/sources/formats/decode"
	"decant/sources/formats/fixed"
	"decant/sources/formats/lines"
	"decant/sources/formats/logfmt"
)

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
	extension := extensionOf(path)
	return findFormat(func(f *formats.Format) bool { return slices.Contains(f.Extensions, extension) })
}

func extensionOf(path string) string {
	return strings.ToLower(filepath.Ext(content.Uncompressed(path)))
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

// lookAhead is how many bytes of a file are looked at to tell its format.
const lookAhead = 4096

// identify returns a file with its format, or else the members of the zip that it is.
func (s *Source) identify(ctx context.Context, d document, mayBeZip bool) ([]document, error) {
	var isZip bool
	signed, err := peek(ctx, d, func(c content.Content) (*formats.Format, error) {
		start, err := content.Start(c, lookAhead)
		if err != nil {
			return nil, err
		}
		isZip = bytes.HasPrefix(start, []byte(content.ZipMagic))
		return signedFormat(formats.Probe{Content: c, Name: d.origin.Name, Start: start, Stated: s.Format != ""})
	})
	named := FormatOf(string(s.Format), d.short)
	switch {
	case err != nil:
		return nil, err
	case signed != nil:
		d.format = signed
	case isZip && mayBeZip:
		return s.members(ctx, d)
	case isZip:
		return nil, diag.Errorf("%s is a zip inside a zip", d.origin.Name).Hintf("unpack it first")
	case named != nil && named.NewReader == nil:
		return nil, diag.Usagef("%s: %s is written but not read", d.origin.Name, named.Title).
			Hintf("if it is something else, name its format")
	case named != nil:
		d.format = named
	default:
		d.format, err = s.resembledFormat(ctx, d)
		if err != nil {
			return nil, err
		}
		d.detected = spec.Map[string]{{Key: "format", Value: d.format.Name}}
	}
	return []document{d}, nil
}

// signedFormat returns the format whose signature a file bears, or nil.
func signedFormat(file formats.Probe) (*formats.Format, error) {
	for _, kind := range unread {
		if bytes.HasPrefix(file.Start[min(kind.offset, len(file.Start)):], []byte(kind.magic)) {
			return nil, diag.Errorf("%s is %s", file.Name, kind.what).Hintf("%s", kind.hint)
		}
	}
	for _, format := range all {
		if format.Signed == nil {
			continue
		}
		signed, err := format.Signed(file)
		if err != nil {
			return nil, err
		}
		if signed {
			return format, nil
		}
	}
	return nil, nil
}

// resembledFormat returns the format of a text whose name tells none.
func (s *Source) resembledFormat(ctx context.Context, d document) (*formats.Format, error) {
	d.format = all[0] // so that it is opened as text
	start, err := peek(ctx, d, func(text content.Content) ([]byte, error) { return content.Start(text, decode.BlockBytes) })
	if err != nil {
		return nil, err
	}
	insisted, _ := s.insisted()
	if end := decode.LinesEnd(start); len(start) == decode.BlockBytes && end > 0 {
		start = start[:end]
	}
	delimited := s.Readers.For(csv.Format).(*csv.Reader)
	isTable := delimited.Header != "" || delimited.Range != ""
	resembled := findFormat(func(f *formats.Format) bool {
		return f.Resembles != nil && f.Resembles(start[:min(len(start), lookAhead)])
	})
	switch {
	case resembled != nil && resembled.Syntax != "" && insisted != nil && insisted.Syntax != "":
		return resembled, nil // paths apply to all nested formats
	case insisted != nil:
		return insisted, nil
	case delimited.HasDialect() && (resembled == nil || resembled == logfmt.Format):
		return csv.Format, nil
	case !isTable && resembled != logfmt.Format && lines.IsLog(start): // which may start with a bracket, as JSON does
		return lines.Format, nil
	case resembled != nil:
		return resembled, nil
	}
	return plainFormat(start, isTable), nil
}

// plainFormat returns the format of a text that has no syntax of its own. isTable says that the recipe takes it for a table.
func plainFormat(start []byte, isTable bool) *formats.Format {
	likeness := csv.LikenessOf(start)
	if likeness == csv.Delimited && !fixed.IsDrawn(start) {
		return csv.Format
	}
	switch aligned, boxed := fixed.Judge(start); {
	case boxed, aligned && likeness != csv.Delimited:
		return fixed.Format
	case likeness != csv.Unlike || isTable:
		return csv.Format
	}
	return lines.Format
}
