package csv

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/layout"
)

// maskBytes is how many bytes are searched for delimiters at once. A block has that much room after its end.
const maskBytes = 64

// maxBatchCells bounds a batch, which short lines in a wide file would blow up.
const maxBatchCells = 1 << 20

// block is some whole records and the memory for their cells.
type block struct {
	scanner
	table    *Table
	bad      layout.Turn
	slab     []engine.Cell // the cells, column by column, with a column for each trailing delimiter too
	capacity int           // of each column of the slab
	batch    engine.Batch

	short, blankLines, blankRows layout.Tally
}

// parse emits the block's rows, of which there are at most maxRows.
func (b *block) parse(maxRows int, log *engine.Log, emit engine.Emit) error {
	if err := b.checkEncoding(); err != nil {
		return err
	}
	width := len(b.table.Names)
	b.capacity = min(maxRows, max(1, maxBatchCells/(width+b.table.trailing)))
	b.slab = engine.Resize(b.slab, b.capacity*(width+b.table.trailing))
	b.batch.Columns = engine.Resize(b.batch.Columns, width)
	for at := 0; at < len(b.data); {
		positions := engine.Resize(b.batch.Positions, b.capacity)[:0]
		var err error
		for at < len(b.data) && len(positions) < b.capacity && err == nil {
			at, positions = b.plainRows(at, positions)
			if at < len(b.data) && len(positions) < b.capacity {
				at, positions, err = b.anyRow(at, positions)
			}
		}
		b.batch.Rows, b.batch.Positions = len(positions), positions
		for i := range width {
			b.batch.Columns[i] = engine.Vector{Data: b.data, Cells: b.slab[i*b.capacity:][:len(positions)]}
		}
		b.report(log)
		// The rows above a fault are emitted first. A later step may fail on one of them, or a limit may need no more.
		if len(positions) > 0 {
			if err := emit(&b.batch); err != nil {
				return err
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *block) report(log *engine.Log) {
	log.Add(b.short.First, diag.Countf(b.short.Count, "short row", "padded %s with nulls").AsWarning())
	log.Add(b.blankLines.First, diag.Countf(b.blankLines.Count, "blank line", "skipped %s"))
	if b.table.presumesNulls {
		log.Add(b.blankRows.First, diag.Countf(b.blankRows.Count, "row", "read %s of bare delimiters as nulls").
			Hintf("blank_rows: skip leaves such rows out"))
	} else if !b.table.KeepBlank {
		layout.NoteBlank(log, b.blankRows)
	}
	b.short, b.blankLines, b.blankRows = layout.Tally{}, layout.Tally{}, layout.Tally{}
}

// plainRows stores rows from at on until one is not plain: it has a quote, no text, or the wrong number of cells.
func (b *block) plainRows(at int, positions []engine.Position) (int, []engine.Position) {
	data, slab, capacity := b.data, b.slab, b.capacity
	if data[at] == '"' || b.spaced || len(b.delimiter) > 1 {
		return at, positions
	}
	form := b.simpleForm()
	delimiter := b.delimiter[0]
	start := at                            // of the next cell
	slot := len(positions)                 // where the next cell goes in the slab
	lastColumn := len(slab) - capacity     // the first slot of the last column
	named := len(b.table.Names) * capacity // the first slot past the columns that have names
	delimiters := len(slab)/capacity - 1   // in a row, which is also the length of a row with no text
	for base := at; base < len(data); base += maskBytes {
		mask := marks((*[maskBytes]byte)(data[base:base+maskBytes]), delimiter)
		if rest := len(data) - base; rest < maskBytes {
			mask &= 1<<rest - 1
		}
		for ; mask != 0; mask &= mask - 1 {
			end := base + bits.TrailingZeros64(mask)
			if end < start { // the line feed after a carriage return
				continue
			}
			var cell engine.Cell
			if end > start {
				cell = engine.NewCell(start, end-start, form)
			}
			slab[slot] = cell
			start = end + 1
			if c := data[end]; c == delimiter && slot < lastColumn {
				slot += capacity
				continue
			} else if c == '\r' {
				start = afterBreak(data, end)
			} else if c != '\n' {
				return at, positions
			}
			if slot < lastColumn || end-at == delimiters {
				return at, positions
			}
			for ; slot >= named; slot -= capacity {
				if slab[slot] != 0 {
					return at, positions
				}
			}
			at = start
			positions = append(positions, b.line)
			b.line++
			if len(positions) == capacity {
				return at, positions
			}
			slot = len(positions)
		}
	}
	return at, positions
}

// marks returns a bit for each byte that is the delimiter, a quote or a line break.
// A loop over these bits mispredicts a branch once for many cells. A loop over bytes does so for each cell.
func marks(text *[maskBytes]byte, delimiter byte) (mask uint64) {
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	delimiters := ones * uint64(delimiter)
	for i := 0; i < maskBytes; i += 8 {
		word := binary.LittleEndian.Uint64(text[i:])
		ascii := word & lows
		// Adding 0x7f carries into a byte's high bit unless the byte is zero.
		others := ((ascii ^ delimiters) + lows) & ((ascii ^ ones*'"') + lows) &
			((ascii ^ ones*'\n') + lows) & ((ascii ^ ones*'\r') + lows)
		const gather = 0x0002040810204081 // moves the eight high bits into the top byte
		mask |= (^(others | word | lows) * gather) >> 56 << i
	}
	return mask
}

// anyRow stores the row at at, whatever its form.
func (b *block) anyRow(at int, positions []engine.Position) (int, []engine.Position, error) {
	line := b.line
	width := len(b.table.Names)
	end, err := b.record(at)
	count, reach := len(b.cells), b.reach()
	switch {
	case err != nil:
		return end, positions, err
	case width > 1 && b.isBlankLine():
		b.blankLines.Add(line, 1)
		return end, positions, nil
	case count > 1 && reach == 0:
		b.blankRows.Add(line, 1)
		if !b.table.KeepBlank {
			return end, positions, nil
		}
	case b.flaw == "" && (reach > width || count > width+b.table.trailing):
		b.flaw = fmt.Sprintf("this row has %s, and the header has %s", diag.Count(count, "cell"), diag.Number(width))
		if count <= width+b.table.trailing {
			b.flaw = fmt.Sprintf(
				"this row has a value in column %d, which has no name in the header and no value in the first rows", reach)
		} else if line == b.table.start.line && b.table.Header == 1 {
			b.flaw += " (if line 1 is a title, give the header's line as header or --header)"
		}
	}
	if b.flaw != "" {
		return end, positions, b.bad.Refuse(line, b.flaw, bytes.TrimRight(b.data[at:end], "\r\n"))
	}
	if count < width {
		b.short.Add(line, 1)
	}
	b.undouble()
	for column := range width {
		var cell engine.Cell
		if column < count {
			cell = b.cells[column]
		}
		b.slab[column*b.capacity+len(positions)] = cell
	}
	return end, append(positions, line), nil
}
