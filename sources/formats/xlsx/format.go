package xlsx

import (
	"bytes"
	"context"

	"decant/engine"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/formats/sheets"
	"decant/sources/layout"
)

// Format is an Excel workbook.
var Format = &formats.Format{
	Name: "xlsx", Title: "Excel", Extensions: []string{".xlsx", ".xlsm"}, Binary: true,
	Signed: func(file formats.Probe) (bool, error) {
		if !bytes.HasPrefix(file.Start, []byte(content.ZipMagic)) {
			return false, nil
		}
		return isWorkbook(file.Content, file.Name)
	},
	NewReader: func() formats.Reader { return &reader{} },
	NewWriter: func() formats.Writer { return &writer{} },
	Use:       rel.UseType,
}

type reader struct{ sheets.Fields }

func (r *reader) Open(_ context.Context, file content.Content, origin engine.Origin) (*formats.Table, error) {
	book, err := openWorkbook(file, origin)
	if err != nil {
		return nil, err
	}
	entries := book.sheets
	if r.NamesRange() && len(r.Named()) == 0 {
		entries, err = book.sheetsWith(r.Range)
		if err != nil {
			return nil, err
		}
	}
	all := make([]sheets.Sheet, len(entries))
	for i, entry := range entries {
		all[i] = sheets.Sheet{
			Name:   entry.name,
			Sample: func(origin engine.Origin) (layout.Sample, error) { return book.sample(entry.part, origin, 0) },
			Open: func(origin engine.Origin) (*formats.Table, error) {
				opened, err := book.openSheet(entry, origin, r.Fields.Fields)
				if err != nil {
					return nil, err
				}
				return opened.describe(), nil
			},
		}
		if entry.hidden {
			all[i].Aside = "hidden"
		}
	}
	table, err := r.Choose(origin, all)
	if err != nil {
		return nil, err
	}
	table.SimpleIsStored = true
	table.Book.Share = func(file content.Content) (content.Content, error) {
		book, err := openWorkbook(file, origin)
		return openFile{file, book}, err
	}
	return table, nil
}
