package csv

import (
	"bytes"
	"cmp"
	"fmt"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/formats/decode"
	"decant/sources/layout"
)

// maxBatchCells bounds a batch, which short lines in a wide file would blow up.
const maxBatchCells = 1 << 20

// block is some whole records and the memory for their cells.
type block struct {
	scanner
	table    *Table
	log      *engine.Log
	slab     []engine.Cell // the cells, column by column: those left of the table, its own, and one for each trailing delimiter
	capacity int           // of each column of the slab
	columns  int           // of the slab
	batch    layout.Batch

	stops              stopList
	nextStop, nextSign int // none before these is in a row to come
	// firsts has the index of each row's first stop, from which fill makes its cells if they are asked for.
	firsts []uint32
}

// stored stands in firsts for a row whose cells are all in the slab.
const stored = 0

// parse passes on the block's rows, of which there are at most maxRows.
func (b *block) parse(maxRows int, add kernel, pass func(*layout.Batch, bool) error) error {
	if err := decode.Check(b.data, b.origin, b.line); err != nil {
		return err
	}
	left, width := b.table.Left, len(b.table.Names)
	b.columns = left + width + b.table.Trailing
	b.capacity = min(maxRows, max(1, maxBatchCells/b.columns))
	b.slab, b.firsts = engine.Resize(b.slab, b.capacity*b.columns), engine.Resize(b.firsts, b.capacity)
	b.batch.Columns, b.batch.Fill = engine.Resize(b.batch.Columns, width), b.fill
	b.stops.signs, b.nextStop, b.nextSign = b.stops.signs[:0], 1, 0
	if b.hasPlainRows() && len(b.data) <= maxListedBytes {
		b.stops.find(b.data, b.delimiter[0], add)
	}
	for at := 0; ; {
		positions := engine.Resize(b.batch.Positions, b.capacity)[:0]
		b.batch.Flaws = b.batch.Flaws[:0]
		var err error
		for at < len(b.data) && len(positions) < b.capacity && err == nil {
			at, positions = b.listedRows(at, positions)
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
	b.firsts[len(positions)] = stored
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
