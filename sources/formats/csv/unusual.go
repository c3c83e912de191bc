package csv

import (
	"bytes"
	"strings"

	"decant/engine"
	"decant/sources/formats/decode"
)

// escapes holds what stands for itself or for a control character after a backslash, as MySQL and PostgreSQL write them.
var escapes = [256]string{
	'0': "\x00", 'b': "\b", 'n': "\n", 'r': "\r", 't': "\t", 'Z': "\x1a",
	'\\': `\`, '"': `"`, '\'': "'", '\n': "\n", '\r': "\r", '\t': "\t", ',': ",", ';': ";", '|': "|",
}

// escapeOf returns what a backslash and a byte stand for, or nothing if they are plain text.
func (s *syntax) escapeOf(c byte) string {
	if c == s.delimiter[0] || c == s.quote {
		return string([]byte{c})
	}
	return escapes[c]
}

// unusualRecord is record for any dialect.
func (s *scanner) unusualRecord(at int) (int, error) {
	start := at
	at, err := s.unusualCells(s.afterBlanks(at))
	if err != nil {
		return at, err
	}
	if s.wrapped && len(s.cells) == 1 && s.flaw == "" && s.isQuoted(0) {
		s.unwrap(start, at)
	}
	if at == len(s.data) {
		return at, nil
	}
	s.line++
	return decode.AfterBreak(s.data, at), nil
}

// unusualCells reads cells up to a line break or the end of the data, and returns that index.
func (s *scanner) unusualCells(at int) (_ int, err error) {
	for {
		var cell engine.Cell
		if open := s.afterPads(s.data, at); open == len(s.data) || s.data[open] != s.quote || s.unquoted {
			cell, at = s.unquotedCell(at)
		} else {
			cell, at, err = s.quotedCell(open + 1)
			if err != nil {
				return at, err
			}
		}
		s.cells = append(s.cells, cell)
		next := s.afterBlanks(at)
		if next == len(s.data) || isBreak(s.data[next]) {
			return next, nil
		}
		at = max(next, at+len(s.delimiter))
		if s.spaced && at < len(s.data) && s.data[at] == ' ' {
			at++
		}
	}
}

func (s *scanner) afterBlanks(at int) int {
	for s.blanks != "" && at < len(s.data) && strings.IndexByte(s.blanks, s.data[at]) >= 0 {
		at++
	}
	return at
}

// unwrap reads the cells inside the record's only one. It rewrites the data, from start to end.
func (s *scanner) unwrap(start, end int) {
	s.written = append(s.written, s.data[start:end]...)
	s.unescape()
	row, data, line := s.cells[0], s.data, s.line
	s.cells, s.coded, s.data = s.cells[:0], s.coded[:0], data[:row.Offset()+row.Size()]
	data[row.Offset()-1] = ' ' // the first cell is not the quoted one
	if at, err := s.unusualCells(row.Offset()); err != nil || at < len(s.data) {
		s.flaw = "the quotes around this row hold a line break or an open quote"
		s.cells, s.coded = append(s.cells[:0], row), s.coded[:0]
	}
	s.data, s.line = data, line
}

// unquotedCell is plainCell for any dialect.
func (s *scanner) unquotedCell(start int) (engine.Cell, int) {
	data, at, coded := s.data, start, false
	for ; !s.endsCell(data, at); at++ {
		if s.escaped && data[at] == '\\' && at+1 < len(data) {
			coded = true
			at++
			if isBreak(data[at]) {
				s.line++
				at = decode.AfterBreak(data, at) - 1
			}
		}
	}
	if at == start || coded && string(data[start:at]) == `\N` {
		return 0, at
	}
	if coded {
		s.coded = append(s.coded, len(s.cells))
	}
	return engine.NewCell(start, at-start, engine.Bare), at
}

// unusualClosing is closingQuote for any dialect.
func (s *syntax) unusualClosing(data []byte, from int) (at int, coded, broken bool) {
	for at = from; at < len(data); at++ {
		c, hasNext := data[at], at+1 < len(data)
		if hasNext && (c == '\\' && s.escaped || c == s.quote && data[at+1] == c) {
			coded = true
			at++
		} else if c == s.quote {
			break
		}
		broken = broken || isBreak(data[at])
		if broken && s.loose && s.looseClosing(data, from) >= 0 {
			break
		}
		if broken && s.loose { // the first line has told, so the rest is read strictly
			strict := *s
			strict.loose = false
			return strict.unusualClosing(data, from)
		}
	}
	if s.loose && (at == len(data) || broken || !s.endsCell(data, s.afterPads(data, at+1))) {
		if closing := s.looseClosing(data, from); closing >= 0 {
			return closing, false, false
		}
	}
	if at == len(data) {
		return -1, coded, broken
	}
	return at, coded, broken
}

// looseClosing returns the quote on this line that ends a cell whose own quotes are not escaped, or -1.
func (s *syntax) looseClosing(data []byte, from int) int {
	inner := 0
	for at := from; at < len(data) && !isBreak(data[at]); at++ {
		if data[at] != s.quote {
			continue
		}
		rest := data[at+1:]
		switch endsSpeech := inner%2 == 1 && !s.spaced && bytes.HasPrefix(rest, []byte(", ")); {
		case inner > 0 && bytes.HasSuffix(data[from:at], s.delimiter) && !s.endsCell(rest, 0): // it opens the next cell
			return -1
		case endsSpeech || !s.endsCell(rest, 0):
			inner++
		case inner%4 == 3 && 2*bytes.Count(data[from:at+1], []byte{s.quote, s.quote}) == inner+1: // ""so"" ends a line of a longer cell
			return -1
		default:
			return at
		}
	}
	return -1
}

// appendUnescaped appends a cell's text to out, which may be the cell's own start.
func (s *syntax) appendUnescaped(out, text []byte, quoted bool) []byte {
	for at := 0; at < len(text); at++ {
		switch c, hasNext := text[at], at+1 < len(text); {
		case hasNext && c == '\\' && s.escaped && s.escapeOf(text[at+1]) != "":
			at++
			out = append(out, s.escapeOf(text[at])...)
		case hasNext && c == s.quote && quoted:
			at++
			fallthrough
		default:
			out = append(out, c)
		}
	}
	return out
}

// unusualRecordsEnd is recordsEnd for any dialect.
func (s *syntax) unusualRecordsEnd(data []byte) int {
	data = data[:decode.LinesEnd(data)]
	if s.unquoted && !s.escaped {
		return len(data)
	}
	records := scanner{syntax: *s, data: data}
	for at := 0; at < len(data); {
		records.reset()
		end, err := records.unusualCells(records.afterBlanks(at))
		switch {
		case end == len(data): // the record goes on
			return at
		case err != nil: // reading the block reports it
			return len(data)
		}
		at = decode.AfterBreak(data, end)
	}
	return len(data)
}
