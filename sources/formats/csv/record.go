package csv

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"decant/engine"
	"decant/sources/formats/decode"
)

// simpleForm returns the form of an unquoted cell. It is simple only between commas, since otherwise it may hold one.
func (s *syntax) simpleForm() engine.Form {
	if len(s.delimiter) == 1 && s.delimiter[0] == ',' {
		return engine.Bare | engine.Simple
	}
	return engine.Bare
}

func isBreak(c byte) bool { return c == '\n' || c == '\r' }

// scanner reads records of any form, one at a time.
type scanner struct {
	syntax
	data   []byte
	origin engine.Origin
	line   engine.Position // of the next record

	// These are about the last record.
	cells   []engine.Cell
	coded   []int  // the cells that still hold doubled quotes or escapes
	written []byte // the record as it was, if it has been unwrapped
	flaw    string // why it is a bad row, though its end is known
}

func (s *scanner) reset() {
	s.cells, s.coded, s.written, s.flaw = s.cells[:0], s.coded[:0], s.written[:0], ""
}

// otherQuoting names the fields that read quotes in another way.
const otherQuoting = `quote: none reads quotes as plain characters, escape: backslash reads \", and escape: none reads quotes that are not doubled`

// record reads the record at at and returns its end. It leaves the data as it is, unless rows are wrapped in quotes.
func (s *scanner) record(at int) (_ int, err error) {
	data := s.data
	s.reset()
	if !s.usual || s.blanks != "" {
		return s.unusualRecord(at)
	}
	for {
		open := s.afterPads(data, at)
		var cell engine.Cell
		if open == len(data) || data[open] != '"' {
			cell, at = s.plainCell(at)
		} else {
			cell, at, err = s.quotedCell(open + 1)
			if err != nil {
				return at, err
			}
		}
		s.cells = append(s.cells, cell)
		if at == len(data) {
			return at, nil
		}
		if isBreak(data[at]) {
			s.line++
			return decode.AfterBreak(data, at), nil
		}
		at += len(s.delimiter)
		if s.spaced && at < len(data) && data[at] == ' ' {
			at++
		}
	}
}

// plainCell returns the cell at start, and the index of the delimiter or line break after it.
func (s *scanner) plainCell(start int) (engine.Cell, int) {
	data, first := s.data, s.delimiter[0]
	form := s.simpleForm()
	at := start
	for ; at < len(data); at++ {
		if c := data[at]; isBreak(c) || c == first && s.startsWithDelimiter(data[at:]) {
			break
		} else if c == '"' {
			form = engine.Bare
		}
	}
	if at == start {
		return 0, at
	}
	return engine.NewCell(start, at-start, form), at
}

// quotedCell is plainCell for the cell whose content begins at start.
func (s *scanner) quotedCell(start int) (engine.Cell, int, error) {
	data := s.data
	opened := s.line
	var closing int
	var doubled, broken bool
	if s.usual {
		closing, doubled, broken = closingQuote(data, start)
	} else {
		closing, doubled, broken = s.unusualClosing(data, start)
	}
	if closing < 0 {
		return 0, len(data), s.origin.Place(opened).Errorf("a quote opens here and is never closed").Hintf("%s", otherQuoting)
	}
	if broken {
		s.line += engine.Position(decode.CountBreaks(data[start:closing]))
	}
	at := s.afterPads(data, closing+1)
	if at < len(data) && !isBreak(data[at]) && !s.startsWithDelimiter(data[at:]) {
		if broken {
			return 0, at, s.origin.Place(opened).
				Errorf("a quote opens here and is left open: the next one, on line %d, does not end a cell", s.line.Line()).Hintf("%s", otherQuoting)
		}
		s.flaw = `text follows the quote that ends a cell (a quote inside quotes is written ""); ` + otherQuoting
		for !s.endsCell(data, at) {
			at++
		}
	}
	if doubled {
		s.coded = append(s.coded, len(s.cells))
	}
	return engine.NewCell(start, closing-start, engine.Bare), at, nil
}

// isQuoted reports whether a cell of the last record stands in quotes.
func (s *scanner) isQuoted(column int) bool {
	cell := s.cells[column]
	return cell.Offset() > 0 && s.data[cell.Offset()-1] == s.quote && !s.unquoted
}

// unescape makes each "" in the last record's quoted cells one quote, and each escape what it stands for, in place.
func (s *scanner) unescape() {
	for _, column := range s.coded {
		text := s.cells[column].In(s.data)
		if !s.usual {
			text = s.appendUnescaped(text[:0], text, s.isQuoted(column))
			s.cells[column] = engine.NewCell(s.cells[column].Offset(), len(text), engine.Bare)
			continue
		}
		size, rest := 0, text
		for at := bytes.IndexByte(rest, '"'); at >= 0; at = bytes.IndexByte(rest, '"') {
			size += copy(text[size:], rest[:at+1])
			rest = rest[at+2:]
		}
		size += copy(text[size:], rest)
		s.cells[column] = engine.NewCell(s.cells[column].Offset(), size, engine.Bare)
	}
}

// texts returns the last record's cells.
func (s *scanner) texts() []string {
	texts := make([]string, len(s.cells))
	for i, cell := range s.cells {
		texts[i] = string(cell.In(s.data))
	}
	for _, column := range s.coded {
		texts[column] = string(s.appendUnescaped(nil, s.cells[column].In(s.data), s.isQuoted(column)))
	}
	return texts
}

// reach returns the number of the last record's cells up to the last that has text.
func (s *scanner) reach() int {
	reach := len(s.cells)
	for reach > 0 && len(bytes.TrimSpace(s.cells[reach-1].In(s.data))) == 0 {
		reach--
	}
	return reach
}

// closingQuote returns the index of the quote that ends the cell whose content begins at from, or -1.
// broken says that the cell holds a line break.
func closingQuote(data []byte, from int) (at int, doubled, broken bool) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for at = from; at < len(data); at++ {
		for ; at+8 < len(data); at += 8 { // on to the next quote or control character, a word at a time
			word := binary.LittleEndian.Uint64(data[at:])
			if stops := (((word ^ ones*'"') - ones) | (word - ones*('\r'+1))) &^ word & highs; stops != 0 {
				at += bits.TrailingZeros64(stops) / 8
				break
			}
		}
		if c := data[at]; isBreak(c) {
			broken = true
		} else if c == '"' {
			if at+1 == len(data) || data[at+1] != '"' {
				return at, doubled, broken
			}
			at++
			doubled = true
		}
	}
	return -1, doubled, broken
}

// recordsEnd returns the end of the last whole record in data, which starts with one, or 0.
func (s *syntax) recordsEnd(data []byte) int {
	if !s.usual || s.blanks != "" {
		return s.unusualRecordsEnd(data)
	}
	const nearEnd = 8 << 10 // most records are shorter, so the quotes before that need no look
	if end := s.recordsEndFrom(data, s.outsideQuotes(data, max(0, len(data)-nearEnd))); end > 0 {
		return end
	}
	return s.recordsEndFrom(data, 0)
}

// outsideQuotes returns the end of the first quote from an index on that can neither open a cell nor be one of a pair, or 0.
// Whether that quote closes a cell or is plain text, what follows it is not in quotes.
func (s *syntax) outsideQuotes(data []byte, from int) int {
	for {
		next := bytes.IndexByte(data[from:], '"')
		from += next + 1
		if next < 0 || from == len(data) {
			return 0
		}
		if next == 0 || data[from] == '"' {
			continue
		}
		if before := data[from-2]; before != ' ' && !isBreak(before) && bytes.IndexByte(s.delimiter, before) < 0 {
			return from
		}
	}
}

// recordsEndFrom is recordsEnd for the records that end after an index which outsideQuotes gave.
// It hops from quote to quote: one opens a cell only at the cell's start, so 12" pipe is plain text.
func (s *syntax) recordsEndFrom(data []byte, from int) int {
	var quoted [][2]int // the quoted cells that hold a line break
	// A carriage return at the very end may be half of a line break.
	limit := len(bytes.TrimSuffix(data, []byte{'\r'}))
	for at := from; ; {
		next := bytes.IndexByte(data[at:], '"')
		if next < 0 {
			break
		}
		open := at + next
		opens := s.endsAtCellStart(data[at:open], at == 0)
		at = open + 1
		if !opens {
			continue
		}
		closing, _, broken := closingQuote(data, at)
		if closing < 0 {
			limit = open
			break
		}
		at = closing + 1
		if broken {
			quoted = append(quoted, [2]int{open, closing})
		}
	}
	end := bytes.LastIndexAny(data[:limit], "\r\n")
	for i := len(quoted) - 1; i >= 0 && end < quoted[i][1]; i-- {
		end = bytes.LastIndexAny(data[:quoted[i][0]], "\r\n")
	}
	if end < from {
		return 0
	}
	return end + 1
}

// endsAtCellStart reports whether a cell starts right after text, which holds no quote. first says that text starts a cell.
func (s *syntax) endsAtCellStart(text []byte, first bool) bool {
	if len(s.delimiter) > 1 {
		text, first = s.lastCell(text, first)
	}
	for len(text) > 0 && s.pads(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	if len(text) == 0 {
		return first
	}
	last := text[len(text)-1]
	return isBreak(last) || len(s.delimiter) == 1 && last == s.delimiter[0]
}

// lastCell returns the part of text that is in its last cell, and whether that part starts the cell.
// A long delimiter is searched from the left, as the scanner does: with ||, the text ||| ends inside a cell.
func (s *syntax) lastCell(text []byte, first bool) ([]byte, bool) {
	if at := bytes.LastIndexAny(text, "\r\n"); at >= 0 {
		text, first = text[at+1:], true
	}
	for {
		_, rest, found := bytes.Cut(text, s.delimiter)
		if !found {
			return text, first
		}
		text, first = rest, true
		if s.spaced {
			text = bytes.TrimPrefix(text, []byte{' '})
		}
	}
}
