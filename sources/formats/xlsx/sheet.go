package xlsx

import (
	"context"
	"math"

	"decant/engine"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/formats/sheets"
	"decant/sources/layout"
)

// sheet is a sheet whose table has been found.
type sheet struct {
	*layout.Table
	part   string
	merges merges
}

// openSheet finds the table on a sheet.
func (b *workbook) openSheet(entry sheetEntry, origin engine.Origin, fields layout.Fields) (*sheet, error) {
	var notes engine.Notes
	options, err := b.optionsFor(entry, origin, fields, &notes)
	if err != nil {
		return nil, err
	}
	sample, err := b.sample(entry.part, origin, options.Start())
	if err != nil {
		return nil, err
	}
	table, err := layout.Find(sample, origin, options)
	if err != nil {
		return nil, err
	}
	table.Notes.Merge(&notes)
	return &sheet{Table: table, part: entry.part}, nil
}

// openFile is a workbook's file during one pass, in which all sheets use the same shared strings.
type openFile struct {
	content.Content
	book *workbook
}

// describe returns the sheet as package file takes it. Its rows are read from an openFile.
func (s *sheet) describe() *formats.Table {
	forPass := func(head bool) *formats.Table {
		return s.Describe(func(file content.Content, log *engine.Log) (layout.Blocks, error) {
			return s.blocks(file.(openFile).book, log, head)
		})
	}
	table := forPass(false)
	table.Rows = func(ctx context.Context, file content.Content, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
		return forPass(pass.Head).Rows(ctx, file, pass, uses)
	}
	return table
}

// sample returns a sheet's first rows that have text, from a row on.
func (b *workbook) sample(part string, origin engine.Origin, from int) (layout.Sample, error) {
	blocks, err := b.rowBlocks(part)
	if err != nil {
		return layout.Sample{}, err
	}
	var sampler sheets.Sampler
	var text []byte
	r := rowReader{shared: b.shared, origin: origin, text: &text}
	for ; !sampler.Full(); text = text[:0] {
		found, err := r.startRow()
		if found {
			err = r.readCells()
		}
		if err != nil || !found && blocks.ended {
			return sampler.Sample(true), err
		}
		if !found {
			data, err := blocks.next(r.data)
			if err != nil {
				return layout.Sample{}, damaged(origin, err)
			}
			r.markup = markup{data: data}
		} else if r.line >= from {
			sampler.Add(r.line, r.cells, text)
		}
	}
	return sampler.Sample(false), nil
}

func (b *workbook) rowBlocks(part string) (*cutter, error) {
	stream, err := b.open(part, math.MaxInt64)
	return &cutter{stream: stream, element: "row"}, err
}
