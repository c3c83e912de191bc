package xlsx

import (
	"bytes"
	"errors"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/formats/sheets"
	"decant/sources/layout"
)

// blocks returns the sheet's rows, from another opening of its workbook. head says that only the first are wanted.
func (s *sheet) blocks(book *workbook, log *engine.Log, head bool) (layout.Blocks, error) {
	blocks, err := book.rowBlocks(s.part)
	if err != nil {
		return nil, err
	}
	var spare engine.FreeList[[]byte]
	reading, merged := sheets.NewReading(s.Table, log), s.merged(book, head)
	line := 0 // the last row of the blocks so far
	return func() (_ layout.Block, _ bool, err error) {
		data := spare.Get()
		*data, err = blocks.next(*data)
		if err != nil {
			return nil, false, damaged(s.Origin, err)
		}
		if blocks.ended && !bytes.HasSuffix(bytes.TrimSpace(*data), []byte("worksheet>")) {
			return nil, false, damaged(s.Origin, errors.New("its sheet is cut off"))
		}
		r := &rowReader{markup: markup{data: *data}, shared: book.shared, origin: s.Origin, line: line, area: s.Range}
		line = lastRow(*data, line)
		return reading.Block(merged, func(out *sheets.Rows) error {
			defer spare.Put(data)
			err := r.addRows(out)
			uncomputed := diag.Countf(r.uncomputed.Count, "formula", "read %s as null, since the workbook stores no result")
			log.Add(r.uncomputed.First, uncomputed.AsWarning().Hintf("a spreadsheet program stores them on saving"))
			return err
		}), blocks.ended, nil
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

// addRows reads all rows of the block.
func (r *rowReader) addRows(out *sheets.Rows) error {
	r.text = &out.Out.Data
	for {
		if found, err := r.startRow(); !found {
			return err
		}
		style, _ := r.attribute() // whatever follows its number
		start := r.at
		if err := r.readCells(); err != nil {
			return err
		}
		if style == nil && r.at-start <= len("</row>") { // nothing but a row of nulls is written with no cells and no style
			r.cells = append(r.cells, 0)
		}
		if err := out.Add(r.line, r.cells); err != nil {
			return err
		}
	}
}
