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

// sheet is a sheet whose header has been read.
type sheet struct {
	layout.Options
	name  string
	names []string
	// hasSiblings says that the workbook has other sheets, if only empty or hidden ones.
	hasSiblings bool

	origin engine.Origin
	part   string
	first  int // the table's first column
	above  int // the last row before its data
	notes  engine.Notes
}

// openSheet reads the header of the sheet that has a name or number, or else of the only one that shows a table.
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
	s := &sheet{
		Options: options, name: entry.name, hasSiblings: len(book.sheets) > 1, origin: origin, part: entry.part, notes: notes,
	}
	rows, err := book.sample(entry.part, options.Header, layout.SampleRows)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 && options.Header > 1 {
		return nil, diag.Usagef("%s has no row %d to be the header", origin.Name, options.Header)
	}
	if len(rows) == 0 {
		return s, nil
	}
	return s, s.readHeader(rows)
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
		rows, err := b.sample(sheet.part, 0, layout.SampleRows)
		if err != nil {
			return sheet, err
		}
		if len(rows) > 0 {
			filled = append(filled, sheet)
		}
		if slices.ContainsFunc(rows, func(row layout.Row) bool { return row.Filled() > 1 }) {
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

// sample returns a sheet's first rows that have text, from a row on.
func (b *workbook) sample(part string, from, count int) (rows []layout.Row, err error) {
	blocks := &cutter{element: "row"}
	blocks.stream, err = b.open(part, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	const stringBytes = 16 // what even an empty cell takes
	var text []byte
	r := rowReader{shared: &sharedStrings{book: b}, origin: b.origin, text: &text}
	for size, last := 0, 0; len(rows) < count && size < maxPartBytes; text = text[:0] {
		found, err := r.startRow()
		if found {
			err = r.readCells()
		}
		if err != nil || !found && blocks.ended {
			return rows, err
		}
		if !found {
			data, err := blocks.next(r.data)
			if err != nil {
				return nil, b.damaged(err)
			}
			r.markup = markup{data: data}
		} else if r.line >= from && slices.ContainsFunc(r.cells, hasText) {
			row := layout.Row{Line: r.line, AfterGap: r.line > last+1}
			for _, cell := range r.cells {
				row.Cells = append(row.Cells, string(cell.In(text)))
			}
			rows = append(rows, row)
			last = r.line
			size += len(text) + stringBytes*len(row.Cells)
		}
	}
	return rows, nil
}

// span returns the columns that rows have text in.
func span(rows []layout.Row) (first, end int) {
	first = maxColumns
	for _, row := range rows {
		first = min(first, slices.IndexFunc(row.Cells, func(cell string) bool { return cell != "" }))
		end = max(end, row.Reach())
	}
	return first, end
}

// within returns rows cut or padded to some columns.
func within(rows []layout.Row, first, end int) []layout.Row {
	rows = slices.Clone(rows)
	for i, row := range rows {
		rows[i].Cells = make([]string, end-first)
		copy(rows[i].Cells, row.Cells[first:])
	}
	return rows
}

func (s *sheet) readHeader(rows []layout.Row) (err error) {
	if s.Header == 0 {
		first, end := span(rows)
		rows = rows[layout.FindHeader(within(rows, first, end)):]
	}
	first, end := span(rows)
	header := within(rows[:1], first, end)[0]
	origin := s.origin
	s.first = first
	if s.Header == layout.NoHeader {
		header.Cells = layout.Unnamed(end - first)
	} else {
		s.Header, s.above = header.Line, header.Line
		layout.NoteTitles(&s.notes, origin, s.Header)
	}
	s.names, err = layout.Names(header.Cells, func(int) bool { return false }, origin, origin.At(header.Line), &s.notes)
	return err
}
