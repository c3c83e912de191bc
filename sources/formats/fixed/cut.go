package fixed

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"

	"decant/engine"
	"decant/sources/content"
)

// Unit is what a width counts.
type Unit string

// The units. In Display, an East Asian wide character counts two.
const (
	Characters Unit = "characters"
	Bytes      Unit = "bytes"
	Display    Unit = "display"
)

// ruler measures text.
type ruler struct {
	unit     Unit
	encoding content.Encoding // whose bytes count
}

// next returns the size and the width of the first character of some text.
func (r ruler) next(text []byte) (size, width int) {
	if text[0] < utf8.RuneSelf && !r.encoding.IsUTF16() {
		return 1, 1
	}
	c, size := utf8.DecodeRune(text)
	switch r.unit {
	case Display:
		return size, displaywidth.Rune(c)
	case Bytes:
		stored, _ := r.encoding.Encode(text[:size]) // it was decoded from those
		return size, len(stored)
	}
	return size, 1
}

// Measure returns the width of some text, which was stored in an encoding.
func (u Unit) Measure(text []byte, encoding content.Encoding) (total int) {
	r := ruler{unit: u}
	if u == Bytes {
		r.encoding = encoding
	}
	for len(text) > 0 {
		size, width := r.next(text)
		text, total = text[size:], total+width
	}
	return total
}

// Columns is where the cells of a line lie.
type Columns struct {
	// Edges holds where each column ends, in Unit from the line's start.
	Edges []int
	Unit  Unit
	// Aligned says that spaces or bars part the cells, so none crosses an edge, and that the last runs to the line's end.
	Aligned bool
}

// cutter cuts lines into cells.
type cutter struct {
	Columns
	ruler ruler
}

const bars = "|│┃║"

// barAt returns the size of the bar that text starts with, or 0.
func barAt(text []byte) int {
	if len(text) == 0 || text[0] != '|' && text[0] != "│"[0] {
		return 0
	}
	if c, size := utf8.DecodeRune(text); strings.ContainsRune(bars, c) {
		return size
	}
	return 0
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\f' }

// isRule reports whether a line is only drawn.
func isRule(line []byte) bool {
	drawn := 0
	for _, c := range string(line) {
		switch {
		case c == '-' || c == '=' || c == '_' || '─' <= c && c <= '╿' && !strings.ContainsRune(bars, c):
			drawn++
		case c != ' ' && c != '+' && c != ':' && !strings.ContainsRune(bars, c):
			return false
		}
	}
	return drawn > 2 && (bytes.Contains(line, []byte("---")) || !bytes.ContainsAny(line, "-"))
}

// cut appends the cells of a line that starts at an offset, without the spaces around them, and says why it is bad, if it is.
func (c cutter) cut(cells []engine.Cell, line []byte, offset int) (_ []engine.Cell, fault string) {
	at, place := 0, 0
	isFramed := c.Aligned && barAt(bytes.TrimLeft(line, " ")) > 0
	for column, edge := range c.Edges {
		start, isLast := at, column == len(c.Edges)-1
		for at < len(line) && place < edge {
			size, width := c.ruler.next(line[at:])
			at, place = at+size, place+width
		}
		for at < len(line) && line[at] >= utf8.RuneSelf { // a combining mark stays with its letter
			size, width := c.ruler.next(line[at:])
			if width > 0 {
				break
			}
			at += size
		}
		switch {
		case isLast && c.Aligned:
			at = len(line)
		case fault != "" || at == len(line) && place <= edge:
		case c.Aligned && (place > edge || crosses(line, start, at) || isFramed && barAt(line[at:]) == 0):
			fault = fmt.Sprintf("this line runs over the edge after column %d, at position %d (widths sets the edges)", column+1, edge)
		case place > edge:
			fault = fmt.Sprintf("the edge after column %d falls inside a character (widths_in says what widths count)", column+1)
		case isLast && len(bytes.TrimSpace(line[at:])) > 0:
			fault = fmt.Sprintf("this line has text beyond position %d, where widths end", edge)
		}
		from, to := trim(line, start, at)
		if c.Aligned && (from == start || isFramed && column == 0) {
			from, to = trim(line, from+barAt(line[from:to]), to)
		}
		if _, size := utf8.DecodeLastRune(line[from:to]); isFramed && isLast && barAt(line[to-size:to]) > 0 {
			from, to = trim(line, from, to-size)
		}
		var cell engine.Cell
		if to > from {
			cell = engine.NewCell(offset+from, to-from, engine.Bare)
		}
		cells = append(cells, cell)
	}
	return cells, fault
}

func trim(line []byte, from, to int) (_, _ int) {
	for from < to && isSpace(line[from]) {
		from++
	}
	for to > from && isSpace(line[to-1]) {
		to--
	}
	return from, to
}

// crosses reports whether the cell from start on goes past an edge: with a word, or with a single space between its words.
func crosses(line []byte, start, edge int) bool {
	if edge == start || barAt(line[edge:]) > 0 {
		return false
	}
	isText := func(at int) bool { return at >= start && at < len(line) && !isSpace(line[at]) }
	if isText(edge-1) && isText(edge) {
		return true
	}
	// Text after one space belongs to the next column only if it does not stand apart from a number that ends there.
	if isText(edge-1) && isText(edge+1) {
		word, rest, found := bytes.Cut(line[edge+1:], []byte("  "))
		rest = bytes.TrimSpace(rest)
		return found && !isNumeric(word) && isNumeric(rest) && bytes.IndexByte(rest, ' ') < 0
	}
	return false
}

// isNumeric reports whether text starts as a number, an amount or a date does.
func isNumeric(text []byte) bool {
	text = bytes.TrimLeft(text, " +-.($£€¥")
	return len(text) > 0 && '0' <= text[0] && text[0] <= '9'
}

// isProse reports whether a line that does not fit the columns is a title or a note, and no row that has outgrown them.
func (c cutter) isProse(line []byte, afterGap bool) bool {
	line = bytes.TrimSpace(line)
	if bytes.Contains(line, []byte("  ")) || bytes.ContainsAny(line, bars) {
		return false
	}
	words := bytes.Fields(line)
	return afterGap || len(words) < len(c.Edges) || !isNumeric(words[len(words)-1]) || bytes.ContainsAny(line, ":：(") || pageNumber.Match(line)
}

var pageNumber = regexp.MustCompile(`(?i)\bpage \d`)
