package xlsx

import (
	"bytes"
	"context"

	"decant/engine"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/formats"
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

type reader struct {
	Sheet string `help:"The sheet to read, by name or number, if a workbook has several"`
	layout.Fields
}

func (r *reader) Open(_ context.Context, file content.Content, origin engine.Origin) (*formats.Table, error) {
	options, err := r.Options()
	if err != nil {
		return nil, err
	}
	opened, err := openSheet(file, origin, r.Sheet, options)
	if err != nil {
		return nil, err
	}
	table := opened.Describe(opened.blocks)
	if r.Sheet == "" && opened.hasSiblings {
		table.Detect("sheet", opened.name)
	}
	return table, nil
}

type writer struct{}

func (*writer) Encoder() (formats.Encoder, error) { return formats.Encoder{Encode: write}, nil }
