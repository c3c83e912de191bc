package csv

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math/bits"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/formats/decode"
	"decant/sources/layout"
)

// maskBytes is how many bytes are searched for delimiters at once. A block has that much room after its end.
const maskBytes = decode.Room

// maxBatchCells bounds a batch, which short lines in a wide file would blow up.
const maxBatchCells = 1 << 20

// block is some whole records and the memory for their cells.
type block struct {
	scanner
	table    *Table
	log      *engine.Log
	slab     []engine.Cell // the cells, column by column: those left of the table, its own, and one for each trailing delimiter
	capacity int           // of each column of the slab
	batch    layout.Batch
}

// parse passes on the block's rows, of which there are at most maxRows.
func (b *block) parse(maxRows int, pass func(*layout.Batch, bool) error) error {
	if err := decode.Check(b.data, b.origin, b.line); err != nil {
		return err
	}
	left, width := b.table.Left, len(b.table.Names)
	columns := left + width + b.table.Trailing
	b.capacity = min(maxRows, max(1, maxBatchCells/columns))
	b.slab = engine.Resize(b.slab, b.capacity*columns)
	b.batch.Columns = engine.Resize(b.batch.Columns, width)
	for at := 0; ; {
		positions := engine.Resize(b.batch.Positions, b.capacity)[:0]
		b.batch.Flaws = b.batch.Flaws[:0]
		var err error
		for at < len(b.data) && len(positions) < b.capacity && err == nil {
			at, positions = b.plainRows(at, positions)
			if at < len(b.data) && len(positions) < b.capacity {
				at, positions, err = b.anyRow(at, positions)
			}
		}
		b.batch.Rows, b.batch.Positions = len(positions), positions
		for i := range width {
			b.batch.Columns[i] = engine.Vector{Data: b.data, Cells: b.slab[(left+i)*b.capacity:][:len(positions)]}
		}
		last := at == len(b.data) && err == nil
		if err := cmp.Or(pass(&b.batch, last), err); err != nil || last {
			return err
		}
	}
}

// plainRows stores rows from at on until one is not plain: it has a quote or the wrong number of cells.
func (b *block) plainRows(at int, positions []engine.Position) (int, []engine.Position) {
	data, slab, capacity := b.data, b.slab, b.capacity
	if data[at] == '"' || !b.hasPlainRows() {
		return at, positions
	}
	form := b.simpleForm()
	delimiter := b.delimiter[0]
	start := at                                             // of the next cell
	slot := len(positions)                                  // where the next cell goes in the slab
	lastColumn := len(slab) - capacity                      // the first slot of the last column
	named := (b.table.Left + len(b.table.Names)) * capacity // the first slot past the columns that have names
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
				start = decode.AfterBreak(data, end)
			} else if c != '\n' {
				return at, positions
			}
			if slot < lastColumn {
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
	end, err := b.record(at)
	if err != nil {
		return end, positions, err
	}
	width, count := b.table.Left+len(b.table.Names), len(b.cells)
	flaw := layout.Flaw{Row: len(positions), Reason: b.flaw, Short: count < width}
	isLong := count > width && b.table.Range.Right == 0 && b.reach() > 0 && (b.reach() > width || count > width+b.table.Trailing)
	if flaw.Reason == "" && isLong {
		flaw.Reason = b.tooMany(line, width)
	}
	if flaw.Reason != "" {
		written := b.written
		if len(written) == 0 {
			written = bytes.TrimRight(b.data[at:end], "\r\n")
		}
		flaw.Text = bytes.Clone(written)
	}
	if flaw.Reason != "" || flaw.Short {
		b.batch.Flaws = append(b.batch.Flaws, flaw)
	}
	if b.line > line+1 && !b.table.trustsQuotes && b.swallowsRows(width) {
		b.log.Add(line, diag.Countf(1, "quoted cell", "read %s whose lines look like rows of the table").AsWarning().
			Hintf(`quote: none reads those rows, and quote: '"' says that it is one cell`))
	}
	b.unescape()
	for column := range width {
		var cell engine.Cell
		if column < count {
			cell = b.cells[column]
		}
		b.slab[column*b.capacity+len(positions)] = cell
	}
	return end, append(positions, line), nil
}

// tooMany says what is wrong with the last record, which is longer than the table is wide.
func (b *block) tooMany(line engine.Position, width int) string {
	first := "header"
	if b.table.NoHeader {
		first = "first row"
	}
	reason := fmt.Sprintf("this row has %s, and the %s has %s", diag.Count(len(b.cells), "cell"), first, diag.Number(width))
	switch {
	case len(b.cells) <= width+b.table.Trailing:
		return fmt.Sprintf("this row has a value in column %d, which the header lacks and the first rows leave empty", b.reach())
	case line == b.table.start.Line && b.table.Header.First == 1:
		return reason + " (if line 1 is a title, give the header's line as header or --header)"
	}
	return reason
}
