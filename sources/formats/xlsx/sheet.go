package xlsx

import (
	"io"
	"math"
	"slices"
	"strconv"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources"
	"decant/sources/layout"
)

// sheet is a sheet whose table has been found.
type sheet struct {
	*layout.Table
	name string
	part string
	// hasSiblings says that the workbook has other sheets, if only empty or hidden ones.
	hasSiblings bool
}

// openSheet finds the table on the sheet that has a name or number, or else on the only one that shows a table.
func openSheet(c io.ReaderAt, origin engine.Origin, name string, options layout.Options) (*sheet, error) {
	book, err := openWorkbook(c, origin)
	if err != nil {
		return nil, err
	}
	var notes engine.Notes
	entry, err := book.choose(name, &notes)
	if err != nil {
		return nil, err
	}
	sample, err := book.sample(entry.part, options.Start())
	if err != nil {
		return nil, err
	}
	table, err := layout.Find(sample, origin, options)
	if err != nil {
		return nil, err
	}
	table.Notes.Merge(&notes)
	return &sheet{Table: table, name: entry.name, part: entry.part, hasSiblings: len(book.sheets) > 1}, nil
}

// choose returns the sheet that is named, or else the only one that shows a table. Sheets of mere notes are passed over.
func (b *workbook) choose(name string, notes *engine.Notes) (sheetEntry, error) {
	if name != "" {
		return b.named(name)
	}
	if len(b.sheets) == 1 {
		return b.sheets[0], nil
	}
	var filled, tables []sheetEntry
	for _, sheet := range b.sheets {
		if sheet.hidden {
			continue
		}
		sample, err := b.sample(sheet.part, 0)
		if err != nil {
			return sheet, err
		}
		if len(sample.Rows) > 0 {
			filled = append(filled, sheet)
		}
		if slices.ContainsFunc(sample.Rows, func(row layout.Row) bool { return row.Filled() > 1 }) {
			tables = append(tables, sheet)
		}
	}
	switch {
	case len(filled) == 0:
		return b.sheets[0], nil
	case len(filled) == 1:
		return filled[0], nil
	case len(tables) != 1:
		return sheetEntry{}, (&sources.Choice{Name: b.origin.Name, What: "sheets", Field: "sheet", Options: namesOf(filled)}).Needed()
	}
	warning := diag.Warnf("read sheet %q, the only one of %s with several columns", tables[0].name, diag.List(namesOf(filled)))
	notes.Add(b.origin.Start, warning.Hintf("sheet or --sheet names one"))
	return tables[0], nil
}

func (b *workbook) named(name string) (sheetEntry, error) {
	names := namesOf(b.sheets)
	if at := slices.Index(names, name); at >= 0 {
		return b.sheets[at], nil
	}
	if number, err := strconv.Atoi(name); err == nil && 1 <= number && number <= len(names) {
		return b.sheets[number-1], nil
	}
	return sheetEntry{}, b.origin.Errorf("%w", diag.Unknown("sheet", name, names))
}

func namesOf(sheets []sheetEntry) []string {
	names := make([]string, len(sheets))
	for i, sheet := range sheets {
		names[i] = sheet.name
	}
	return names
}

// maxSampleRows bounds the sample of a sheet whose rows have one cell each.
const maxSampleRows = 10_000

// sample returns a sheet's first rows that have text, from a row on.
func (b *workbook) sample(part string, from int) (sample layout.Sample, err error) {
	sample.Sheet = true
	blocks := &cutter{element: "row"}
	blocks.stream, err = b.open(part, math.MaxInt64)
	if err != nil {
		return sample, err
	}
	const stringBytes = 16 // what even an empty cell takes
	var text []byte
	r := rowReader{shared: &sharedStrings{book: b}, origin: b.origin, text: &text}
	for size, last := 0, 0; !sample.Full() && len(sample.Rows) < maxSampleRows && size < maxPartBytes; text = text[:0] {
		found, err := r.startRow()
		if found {
			err = r.readCells()
		}
		if err != nil || !found && blocks.ended {
			sample.Whole = true
			return sample, err
		}
		if !found {
			data, err := blocks.next(r.data)
			if err != nil {
				return sample, b.damaged(err)
			}
			r.markup = markup{data: data}
		} else if r.line >= from && slices.ContainsFunc(r.cells, hasText) {
			row := layout.Row{Line: r.line, AfterGap: r.line > last+1}
			for _, cell := range r.cells {
				row.Cells = append(row.Cells, string(cell.In(text)))
			}
			sample.Add(row)
			last = r.line
			size += len(text) + stringBytes*len(row.Cells)
		}
	}
	return sample, nil
}
