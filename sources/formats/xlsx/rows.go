package xlsx

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/content"
	"decant/sources/layout"
)

// blocks returns the rows of the same workbook that was opened.
func (s *sheet) blocks(c content.Content, log *engine.Log) (layout.Blocks, error) {
	book, err := openWorkbook(c, s.Origin)
	if err != nil {
		return nil, err
	}
	blocks := &cutter{element: "row"}
	blocks.stream, err = book.open(s.part, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	var spare engine.FreeList[[]byte]
	shared := &sharedStrings{book: book}
	line := 0 // the last row of the blocks so far
	return func() (_ layout.Block, _ bool, err error) {
		data := spare.Get()
		*data, err = blocks.next(*data)
		if err != nil {
			return nil, false, book.damaged(err)
		}
		if blocks.ended && !bytes.HasSuffix(bytes.TrimSpace(*data), []byte("worksheet>")) {
			return nil, false, book.damaged(errors.New("its sheet is cut off"))
		}
		b := &block{sheet: s, log: log}
		b.rowReader = rowReader{markup: markup{data: *data}, shared: shared, origin: s.Origin, line: line}
		line = lastRow(*data, line)
		return func(pass func(*layout.Batch, bool) error) error {
			defer spare.Put(data)
			b.pass = pass
			return b.parse()
		}, blocks.ended, nil
	}, nil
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
	pass  func(*layout.Batch, bool) error
	out   *engine.Builder
	flaws []layout.Flaw
}

func (b *block) parse() error {
	b.out = engine.NewBuilder(len(b.Names))
	defer b.out.Release()
	b.text = &b.out.Data
	err := b.readRows()
	uncomputed := diag.Countf(b.uncomputed.Count, "formula", "read %s as null, since the workbook stores no result")
	b.log.Add(b.uncomputed.First, uncomputed.AsWarning().Hintf("a spreadsheet program stores them on saving"))
	return cmp.Or(b.flush(err == nil), err)
}

func (b *block) flush(last bool) error {
	defer b.out.Reset()
	rows := &layout.Batch{Batch: *b.out.Batch(), Flaws: b.flaws}
	b.flaws = nil
	return b.pass(rows, last)
}

func (b *block) readRows() error {
	row := make([]engine.Cell, len(b.Names))
	for {
		line := max(b.line+1, b.Start)
		if found, err := b.startRow(); !found {
			return err
		}
		clear(row)
		for ; ; line++ { // the XML leaves blank rows out
			if b.out.Full() {
				if err := b.flush(false); err != nil {
					return err
				}
			}
			if line >= b.line {
				break
			}
			b.out.AddRow(row, b.Origin.At(line))
		}
		if err := b.readCells(); err != nil {
			return err
		}
		if b.line >= b.Start {
			b.addRow(row)
		}
	}
}

func (b *block) addRow(row []engine.Cell) {
	stray := -1
	for column, cell := range b.cells {
		if at := column - b.Left; at >= 0 && at < len(row) {
			row[at] = cell
		} else if hasText(cell) && stray < 0 && column >= b.Range.Left && (b.Range.Right == 0 || column < b.Range.Right) {
			stray = column
		}
	}
	if stray >= 0 {
		whole := make([]engine.Vector, len(b.cells))
		for i := range whole {
			whole[i] = engine.Vector{Data: b.out.Data, Cells: b.cells[i : i+1]}
		}
		reason := fmt.Sprintf("cell %s%d is outside the header's columns, %s to %s",
			layout.ColumnName(stray), b.line, layout.ColumnName(b.Left), layout.ColumnName(b.Left+len(row)-1))
		b.flaws = append(b.flaws, layout.Flaw{Row: b.out.Rows(), Reason: reason, Text: []byte(engine.RowText(whole, 0))})
	}
	b.out.AddRow(row, b.position())
}
