package csv

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"decant/engine"
	"decant/engine/fault"
)

// maskBytes is how many bytes are searched for delimiters at once. A block has that much room after its end.
const maskBytes = 64

// maxBatchCells bounds a batch, which short lines in a wide file would blow up.
const maxBatchCells = 1 << 20

// block is some whole records and the memory for their cells.
type block struct {
	data   []byte
	parser parser
	slab   []engine.Cell // column by column
	batch  engine.Batch
}

type parser struct {
	delimiter byte
	data      []byte
	line      engine.Place // of the next record
	log       *engine.Log
	cells     []engine.Cell // of the last record

	short, blank tally
}

type tally struct {
	count int
	first engine.Place
}

func (t *tally) add(place engine.Place) {
	if t.count++; t.count == 1 {
		t.first = place
	}
}

func (p *parser) checkEncoding() error {
	if utf8.Valid(p.data) {
		return nil
	}
	line := p.line
	for text := range bytes.Lines(p.data) {
		if !utf8.Valid(text) {
			break
		}
		line++
	}
	return line.Errorf("the text is not UTF-8; name its encoding with --encoding or the source's encoding field, such as gb18030 or windows-1252")
}

// parse emits the block's rows, of which there are at most maxRows.
func (b *block) parse(width, maxRows int, emit engine.Emit) error {
	p := &b.parser
	if err := p.checkEncoding(); err != nil {
		return err
	}
	capacity := min(maxRows, max(1, maxBatchCells/width))
	b.slab, b.batch.Columns = engine.Resize(b.slab, capacity*width), engine.Resize(b.batch.Columns, width)
	for at := 0; at < len(p.data); {
		places := engine.Resize(b.batch.Places, capacity)[:0]
		var err error
		for at < len(p.data) && len(places) < capacity && err == nil {
			if at, places = p.plainRows(at, b.slab, places, capacity); at < len(p.data) && len(places) < capacity {
				at, places, err = p.anyRow(at, b.slab, places, capacity)
			}
		}
		b.batch.Rows, b.batch.Places = len(places), places
		for i := range width {
			b.batch.Columns[i] = engine.Vector{Data: p.data, Cells: b.slab[i*capacity:][:len(places)]}
		}
		// The rows above a fault go first: they may hold an earlier one, or all that a limit wants.
		if len(places) > 0 {
			if err := emit(&b.batch); err != nil {
				return err
			}
		}
		if err != nil {
			return err
		}
	}
	p.log.CountWarning(p.short.first, "padded %s with nulls", p.short.count, "short row")
	p.log.Count(p.blank.first, "skipped %s", p.blank.count, "blank line")
	return nil
}

// simpleForm is that of an unquoted cell. With another delimiter, such a cell may hold a comma.
func (p *parser) simpleForm() engine.Form {
	if p.delimiter == ',' {
		return engine.Bare | engine.Simple
	}
	return engine.Bare
}

// plainRows stores rows from at on until one is not plain: it has a quote, or the wrong number of cells.
func (p *parser) plainRows(at int, slab []engine.Cell, places []engine.Place, capacity int) (int, []engine.Place) {
	data, form, delimiter := p.data, p.simpleForm(), p.delimiter
	start, slot, lastColumn := at, len(places), len(slab)-capacity
	if data[at] == '"' {
		return at, places
	}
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
			slab[slot], start = cell, end+1
			if c := data[end]; c == delimiter && slot < lastColumn {
				slot += capacity
				continue
			} else if c == '\r' && start < len(data) && data[start] == '\n' {
				start++
			} else if c != '\n' {
				return at, places
			}
			if slot < lastColumn {
				return at, places
			}
			at, places = start, append(places, p.line)
			if p.line++; len(places) == capacity {
				return at, places
			}
			slot = len(places)
		}
	}
	return at, places
}

// marks returns a bit for each byte that is the delimiter, a quote or a line break.
// Walking these bits mispredicts once for many cells, where a loop over bytes does for each.
func marks(text *[maskBytes]byte, delimiter byte) (mask uint64) {
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	delimiters := ones * uint64(delimiter)
	for i := 0; i < maskBytes; i += 8 {
		word := binary.LittleEndian.Uint64(text[i:])
		ascii := word & lows
		// Adding 0x7f carries into a byte's high bit unless the byte is zero.
		others := ((ascii ^ delimiters) + lows) & ((ascii ^ ones*'"') + lows) & ((ascii ^ ones*'\n') + lows) & ((ascii ^ ones*'\r') + lows)
		const gather = 0x0002040810204081 // moves the eight high bits into the top byte
		mask |= (^(others | word | lows) * gather) >> 56 << i
	}
	return mask
}

// anyRow stores the row at at, whatever its form.
func (p *parser) anyRow(at int, slab []engine.Cell, places []engine.Place, capacity int) (int, []engine.Place, error) {
	line, width := p.line, len(slab)/capacity
	end, err := p.record(at)
	switch count := len(p.cells); {
	case err != nil:
		return end, places, err
	case count > width:
		return end, places, line.Errorf("this row has %s, and the header has %s", fault.Count(count, "cell"), fault.Number(width))
	case count == 1 && width > 1 && len(bytes.TrimSpace(p.data[at:end])) == 0:
		p.blank.add(line)
		return end, places, nil
	case count < width:
		p.short.add(line)
	}
	for column := range width {
		var cell engine.Cell
		if column < len(p.cells) {
			cell = p.cells[column]
		}
		slab[column*capacity+len(places)] = cell
	}
	return end, append(places, line), nil
}

// record parses one record into p.cells and returns its end.
func (p *parser) record(at int) (_ int, err error) {
	data := p.data
	for p.cells = p.cells[:0]; ; at++ {
		var cell engine.Cell
		if at < len(data) && data[at] == '"' {
			if cell, at, err = p.quotedCell(at + 1); err != nil {
				return at, err
			}
		} else {
			cell, at = p.plainCell(at)
		}
		if p.cells = append(p.cells, cell); at == len(data) {
			return at, nil
		} else if data[at] == '\n' {
			p.line++
			return at + 1, nil
		}
	}
}

// plainCell returns the cell at start, and the index of the delimiter or line feed after it.
func (p *parser) plainCell(start int) (engine.Cell, int) {
	data, form, at := p.data, p.simpleForm(), start
	for ; at < len(data) && data[at] != p.delimiter && data[at] != '\n'; at++ {
		if data[at] == '"' || data[at] == '\r' {
			form = engine.Bare
		}
	}
	end := at
	if end > start && data[end-1] == '\r' && (at == len(data) || data[at] == '\n') {
		end--
	}
	if end == start {
		return 0, at
	}
	return engine.NewCell(start, end-start, form), at
}

// quotedCell is plainCell for the cell whose content begins at start. It undoubles quotes in place.
func (p *parser) quotedCell(start int) (engine.Cell, int, error) {
	data, opened := p.data, p.line
	closing, doubled, breaks := closingQuote(data, start)
	if closing < 0 {
		return 0, start, opened.Errorf("a quote opens here and is never closed")
	}
	p.line += engine.Place(breaks)
	at := closing + 1
	for at < len(data) && data[at] != p.delimiter && (data[at] == '\r' || data[at] == ' ') {
		at++
	}
	if at < len(data) && data[at] != p.delimiter && data[at] != '\n' {
		if breaks > 0 {
			return 0, at, opened.Errorf("a quote opens here and is left open: the next one, on line %d, does not end a cell", p.line.Line())
		}
		return 0, at, opened.Errorf(`text follows the quote that ends a cell; a quote inside quotes is written ""`)
	}
	size := closing - start
	if doubled {
		size = 0
		for from := start; from < closing; from, size = from+1, size+1 {
			if data[start+size] = data[from]; data[from] == '"' {
				from++
			}
		}
	}
	return engine.NewCell(start, size, engine.Bare), at, nil
}

// closingQuote returns the index of the quote that ends the cell whose content begins at from, or -1.
func closingQuote(data []byte, from int) (at int, doubled bool, breaks int) {
	for at = from; at < len(data); at++ {
		if c := data[at]; c == '\n' {
			breaks++
		} else if c == '"' {
			if at+1 == len(data) || data[at+1] != '"' {
				return at, doubled, breaks
			}
			at, doubled = at+1, true
		}
	}
	return -1, doubled, breaks
}
