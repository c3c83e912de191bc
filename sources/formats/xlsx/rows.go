package xlsx

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/content"
	"decant/sources/layout"
)

// rows returns the rows of the same workbook that was opened.
func (s *sheet) rows(c content.Content, log *engine.Log) (engine.Stream, error) {
	book, err := openWorkbook(c, s.origin)
	if err != nil || len(s.names) == 0 {
		return engine.Morsels(), err
	}
	blocks := &cutter{element: "row"}
	blocks.stream, err = book.open(s.part, math.MaxInt64)
	if err != nil {
		return engine.Stream{}, err
	}
	log.Merge(&s.notes)
	var spare engine.FreeList[[]byte]
	shared := &sharedStrings{book: book}
	bad := &layout.BadRows{Log: log, Reject: s.Reject}
	line := 0 // the last row of the blocks so far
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
		b := &block{sheet: s, log: log, bad: bad.Next(), last: blocks.ended}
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
	for _, span := range slices.Backward(outsideSections(data)) {
		at := bytes.LastIndex(data[span.from:span.to], []byte("<row"))
		if at < 0 {
			continue
		}
		if rest := data[span.from+at:]; bytes.HasPrefix(rest, []byte(`<row r="`)) {
			data = rest
		}
		break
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
	*sheet
	rowReader
	log   *engine.Log
	bad   layout.Turn
	last  bool
	out   *engine.Builder
	blank layout.Tally
}

func (b *block) parse(emit engine.Emit) error {
	b.out = engine.NewBuilder(len(b.names))
	defer b.out.Release()
	b.text = &b.out.Data
	err := b.readRows(emit)
	layout.NoteBlank(b.log, b.blank)
	uncomputed := diag.Countf(b.uncomputed.Count, "formula", "read %s as null, since the workbook stores no result")
	b.log.Add(b.uncomputed.First, uncomputed.AsWarning().Hintf("a spreadsheet program stores them on saving"))
	if b.last {
		layout.NoteTotal(b.log, b.out.Batch())
	}
	// The rows above a fault are emitted first. A later step may fail on one of them, or a limit may need no more.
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
	row := make([]engine.Cell, len(b.names))
	keepBlank := b.KeepBlank || len(row) == 1 // as in CSV, one column's blank row is its null
	for {
		line := max(b.line, b.above) + 1
		if found, err := b.startRow(); !found {
			return err
		}
		if !keepBlank && line < b.line {
			b.blank.Add(b.sheet.origin.At(line), b.line-line)
			line = b.line
		}
		clear(row)
		for ; ; line++ { // the rows that the XML leaves out become rows of nulls
			if b.out.Full() {
				if err := b.flush(emit); err != nil {
					return err
				}
			}
			if line >= b.line {
				break
			}
			b.out.AddRow(row, b.sheet.origin.At(line))
		}
		if err := b.readCells(); err != nil {
			return err
		}
		if b.line <= b.above {
			continue
		}
		if !keepBlank && !slices.ContainsFunc(b.cells, hasText) {
			b.blank.Add(b.position(), 1)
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
			reason := fmt.Sprintf("cell %s%d is outside the header's columns, %s to %s",
				columnName(column), b.line, columnName(b.first), columnName(b.first+len(row)-1))
			return b.bad.Refuse(b.position(), reason, []byte(engine.RowText(whole, 0)))
		}
	}
	b.out.AddRow(row, b.position())
	return nil
}
