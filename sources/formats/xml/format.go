// Package xml reads XML by turning it into JSON as it goes, so that the same paths apply.
package xml

import (
	"bytes"
	"context"
	"io"

	"decant/engine"
	"decant/engine/extract"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/internal/lazy"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/formats/json"
)

// Format is XML, which is read and not written.
var Format = &formats.Format{
	Name: "xml", Title: "XML", Syntax: "XML",
	Extensions: []string{".xml", ".rss", ".atom", ".gpx", ".kml"},
	MediaTypes: []string{"application/xml", "text/xml", "application/rss+xml", "application/atom+xml", "application/soap+xml"},
	Resembles:  func(start []byte) bool { return markup().Match(start) && !webPage().Match(start) },
	Declared:   declared,
	NewReader:  func() formats.Reader { return &reader{} },
}

var (
	markup      = lazy.Regexp(`(?s)^\s*<(\?xml|!--|!DOCTYPE|[\pL_][\pL\pN_.:-]*(\s[^<>]*)?>\s*<)`)
	webPage     = lazy.Regexp(`(?is)^\s*(<\?.*?\?>\s*|<!--.*?-->\s*)*<(!DOCTYPE\s+)?(html|head|body|meta|div|style)\b|<t[dh][\s>]`)
	declaration = lazy.Regexp(`^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"']+)`)
)

// declared passes over UTF-16: a declaration that can be read as it stands is not in that encoding.
func declared(start []byte) string {
	match := declaration().FindSubmatch(start)
	if match == nil || bytes.HasPrefix(bytes.ToLower(match[1]), []byte("utf-16")) {
		return ""
	}
	return string(match[1])
}

type reader struct{ infer.JSON }

// Open implements formats.Reader. Unless the recipe gives paths, it looks for the one element that repeats.
func (r *reader) Open(ctx context.Context, file content.Content, origin engine.Origin) (*formats.Table, error) {
	table := &formats.Table{Marks: rel.PointLikely}
	x, paths := json.Extraction{Text: textOf}, r.ForXML()
	if !r.Given() {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		text := textOf(ctx, file, origin)
		var err error
		x.Chosen, err = json.FindRecords(ctx, text)
		if err != nil {
			return nil, err
		}
		paths.Rows = spec.JSONPath(x.Chosen)
		if x.Chosen == "" {
			shape, err := extract.ShapeOf(ctx, text)
			if err != nil {
				return nil, err
			}
			paths.Rows = spec.JSONPath(shape.OnlyRecord())
		}
		table.Detect(sources.RecordsField, string(paths.Rows))
	}
	table.Nested = x.Nested(paths)
	return table, nil
}

func textOf(ctx context.Context, file content.Content, origin engine.Origin) extract.Text {
	text := json.Converted(ctx, origin, func(out io.Writer) error { return convert(ctx, content.Reader(file), origin, out) })
	text.XML = true
	return text
}
