// Package html reads the tables of a web page, as the sheets of a workbook are read. The page is streamed, and nothing is fetched.
package html

import (
	"bytes"
	"context"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"

	"decant/engine"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/formats/sheets"
	"decant/sources/layout"
)

// Format is a web page.
var Format = &formats.Format{
	Name: "html", Title: "HTML", Extensions: []string{".html", ".htm", ".xhtml"}, MediaTypes: []string{"text/html", "application/xhtml+xml"},
	Resembles: resembles, Declared: declared,
	NewReader: func() formats.Reader { return &reader{} },
}

// resembles reports whether a text starts as a page does, or as the part of one that programs export under the name .xls.
func resembles(start []byte) bool {
	for z := html.NewTokenizer(bytes.NewReader(start)); ; {
		switch z.Next() {
		case html.ErrorToken:
			return false
		case html.DoctypeToken:
			return bytes.HasPrefix(bytes.ToLower(z.Text()), []byte("html"))
		case html.TextToken:
			if len(bytes.TrimSpace(z.Raw())) > 0 {
				return false
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			name, _ := z.TagName()
			tag, lower := atom.Lookup(name), bytes.ToLower(start)
			hasRow := bytes.Contains(lower, []byte("<tr>")) || bytes.Contains(lower, []byte("<tr "))
			return slices.Contains([]atom.Atom{atom.Html, atom.Head, atom.Meta, atom.Style}, tag) ||
				tag != 0 && hasRow && bytes.Contains(lower, []byte("<table"))
		default:
		}
	}
}

func declared(start []byte) string {
	encoding, name, _ := charset.DetermineEncoding(start, "")
	if encoding == charmap.Windows1252 { // the library's guess for a page that declares none; a declared one comes wrapped
		return ""
	}
	return name
}

type reader struct{ sheets.Fields }

func (r *reader) Open(_ context.Context, file content.Content, origin engine.Origin) (*formats.Table, error) {
	options, err := r.Options()
	if err != nil {
		return nil, err
	}
	file = content.Borrow(file, true) // the survey reads it before the samples do
	named := r.Named()
	var all []sheets.Sheet
	list := func(tables []*outline, whole bool) {
		all = nil
		for _, table := range tables {
			g := grid{start: table.start, watches: !whole && len(named) == 0}
			all = append(all, sheets.Sheet{
				Name: table.name, ID: table.id, Aside: table.aside(),
				Sample: func(origin engine.Origin) (layout.Sample, error) {
					sample, _, err := g.sample(file, origin, 0)
					return sample, err
				},
				Open: func(origin engine.Origin) (*formats.Table, error) { return g.open(file, origin, options) },
			})
		}
	}
	err = survey(file, origin, func(tables []*outline, whole bool) (enough bool) {
		list(tables, whole)
		return slices.ContainsFunc(all, func(s sheets.Sheet) bool { return s.Aside == "" }) &&
			!slices.ContainsFunc(named, func(name string) bool { return sheets.Index(all, name) < 0 })
	})
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, origin.Errorf("this is a web page with no table").Hintf("it may ask you to sign in, or make its tables with a script, which is not run")
	}
	return r.Choose(origin, all)
}
