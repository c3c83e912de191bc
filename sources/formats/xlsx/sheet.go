package xlsx

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/layout"
)

// Sheet is a sheet whose header has been read.
type Sheet struct {
	layout.Options
	Name  string
	Names []string
	// HasSiblings says that the workbook has other sheets, if only empty or hidden ones.
	HasSiblings bool

	origin engine.Origin
	part   string
	// first is the table's first column, and above the last row before its data.
	first, above int
	notes        engine.Notes
}

// openSheet reads the header of the sheet that has a name or number, or else of the only one that shows a table.
func openSheet(c io.ReaderAt, origin engine.Origin, name string, options layout.Options) (*Sheet, error) {
	book, err := openWorkbook(c, origin)
	if err != nil {
		return nil, err
	}
	var notes engine.Notes
	entry, err := book.choose(name, &notes)
	if err != nil {
		return nil, err
	}
	s := &Sheet{Options: options, Name: entry.name, HasSiblings: len(book.sheets) > 1, origin: origin, part: entry.part, notes: notes}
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
	case len(filled) <= 1:
		return append(filled, b.sheets[0])[0], nil
	case len(tables) != 1:
		return sheetEntry{}, (&sources.Choice{Name: b.origin.Name, What: "sheets", Field: "sheet", Options: namesOf(filled)}).Needed()
	}
	notes.Add(b.origin.Start, diag.Warnf("read sheet %q, the only one of %s with several columns", tables[0].name, diag.List(namesOf(filled))).
		Hintf("sheet or --sheet names one"))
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
	return sheetEntry{}, fmt.Errorf("%s: %w", b.origin.Name, diag.Unknown("sheet", name, names))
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
			r.markup = (markup{data: data})
			if err != nil {
				return nil, b.damaged(err)
			}
		} else if r.line >= from && slices.ContainsFunc(r.cells, hasText) {
			row := layout.Row{Line: r.line, AfterGap: r.line > last+1}
			for _, cell := range r.cells {
				row.Cells = append(row.Cells, string(cell.In(text)))
			}
			rows, last, size = append(rows, row), r.line, size+len(text)+stringBytes*len(row.Cells)
		}
	}
	return rows, nil
}

// span returns the columns that rows have text in.
func span(rows []layout.Row) (first, end int) {
	first = maxColumns
	for _, row := range rows {
		first, end = min(first, slices.IndexFunc(row.Cells, func(cell string) bool { return cell != "" })), max(end, row.Reach())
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

func (s *Sheet) readHeader(rows []layout.Row) (err error) {
	if s.Header == 0 {
		first, end := span(rows)
		rows = rows[layout.FindHeader(within(rows, first, end)):]
	}
	first, end := span(rows)
	header, origin := within(rows[:1], first, end)[0], s.origin
	s.first = first
	if s.Header == layout.NoHeader {
		header.Cells = layout.Unnamed(end - first)
	} else {
		s.Header, s.above = header.Line, header.Line
		layout.NoteTitles(&s.notes, origin, s.Header)
	}
	s.Names, err = layout.Names(header.Cells, func(int) bool { return false }, origin, origin.At(header.Line), &s.notes)
	return err
}

// Rows returns the rows of the same workbook that was opened.
func (s *Sheet) Rows(c content.Content, log *engine.Log) (engine.Stream, error) {
	book, err := openWorkbook(c, s.origin)
	if err != nil || len(s.Names) == 0 {
		return engine.Morsels(), err
	}
	blocks := &cutter{element: "row"}
	blocks.stream, err = book.open(s.part, math.MaxInt64)
	if err != nil {
		return engine.Stream{}, err
	}
	log.Merge(&s.notes)
	var spare engine.FreeList[[]byte]
	shared, bad, line := &sharedStrings{book: book}, &layout.BadRows{Log: log, Reject: s.Reject}, 0
	return engine.Stream{Next: func() (_ engine.Morsel, err error) {
		if blocks.ended {
			return nil, io.EOF
		}
		data := spare.Get()
		*data, err = blocks.next(*data)
		if err != nil {
			return nil, book.damaged(err)
		}
		if blocks.ended && !bytes.HasSuffix(bytes.TrimSpace(*data), []byte("worksheet>")) {
			return nil, book.damaged(errors.New("its sheet is cut off"))
		}
		b := &block{Sheet: s, log: log, bad: bad.Next(), last: blocks.ended}
		b.rowReader = rowReader{markup: markup{data: *data}, shared: shared, origin: s.origin, line: line}
		line = lastRow(*data, line)
		return func(emit engine.Emit) error {
			defer spare.Put(data)
			defer b.bad.End()
			return b.parse(emit)
		}, nil
	}}, nil
}

// lastRow returns the number of a block's last row, given that of the row before the block.
func lastRow(data []byte, line int) int {
	// Nearly every writer numbers its rows, which spares reading the block here.
	if at := bytes.LastIndex(data, []byte("<row")); at >= 0 && bytes.HasPrefix(data[at:], []byte(`<row r="`)) {
		data = data[at:]
	}
	for m := (markup{data: data}); m.next(); {
		if m.opens("row") {
			line = m.rowNumber(line)
		}
	}
	return line
}

// block turns some whole rows of XML into batches.
type block struct {
	*Sheet
	rowReader
	log   *engine.Log
	bad   layout.Turn
	last  bool
	out   *engine.Builder
	blank layout.Tally
}

func (b *block) parse(emit engine.Emit) error {
	b.out = engine.NewBuilder(len(b.Names))
	defer b.out.Release()
	b.text = &b.out.Data
	err := b.readRows(emit)
	layout.NoteBlank(b.log, b.blank)
	b.log.Add(b.uncomputed.First, diag.Countf(b.uncomputed.Count, "formula", "read %s as null, since the workbook stores no result").AsWarning().
		Hintf("a spreadsheet program stores them on saving"))
	if b.last {
		layout.NoteTotal(b.log, b.out.Batch())
	}
	// The rows above a fault go first: they may hold an earlier one, or all that a limit wants.
	return cmp.Or(b.flush(emit), err)
}

func (b *block) flush(emit engine.Emit) error {
	defer b.out.Reset()
	if b.out.Rows() == 0 {
		return nil
	}
	return emit(b.out.Batch())
}

func (b *block) readRows(emit engine.Emit) error {
	row := make([]engine.Cell, len(b.Names))
	keepBlank := b.KeepBlank || len(row) == 1 // as in CSV, one column's blank row is its null
	for {
		line := max(b.line, b.above) + 1
		if found, err := b.startRow(); !found {
			return err
		}
		if !keepBlank && line < b.line {
			b.blank.Add(b.Sheet.origin.At(line), b.line-line)
			line = b.line
		}
		for clear(row); ; line++ { // through the rows that the sheet leaves out
			if b.out.Full() {
				if err := b.flush(emit); err != nil {
					return err
				}
			}
			if line >= b.line {
				break
			}
			b.out.AddRow(row, b.Sheet.origin.At(line))
		}
		if err := b.readCells(); err != nil {
			return err
		}
		if b.line <= b.above {
			continue
		}
		if !keepBlank && !slices.ContainsFunc(b.cells, hasText) {
			b.blank.Add(b.place(), 1)
		} else if err := b.addRow(row); err != nil {
			return err
		}
	}
}

func (b *block) addRow(row []engine.Cell) error {
	for column, cell := range b.cells {
		if at := column - b.first; at >= 0 && at < len(row) {
			row[at] = cell
		} else if hasText(cell) {
			whole := make([]engine.Vector, len(b.cells))
			for i := range whole {
				whole[i] = engine.Vector{Data: b.out.Data, Cells: b.cells[i : i+1]}
			}
			reason := fmt.Sprintf("cell %s%d is outside the header's columns, %s to %s", columnName(column), b.line, columnName(b.first), columnName(b.first+len(row)-1))
			return b.bad.Refuse(b.place(), reason, []byte(engine.RowText(whole, 0)))
		}
	}
	b.out.AddRow(row, b.place())
	return nil
}
