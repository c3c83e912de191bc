package csv

import (
	"bytes"
	"cmp"
	"strings"

	"decant/engine/diag"
)

// Dialect is how a file writes its cells, in the words of the fields. What is empty is yet to be found.
type Dialect struct {
	// Delimiter parts cells. If it ends in a space after other text, as ", " does, that space may be missing.
	Delimiter     string
	Quote, Escape string
}

// The fields' values that are words.
const (
	runsOfSpaces = "spaces" // or of tabs
	runsOfTabs   = "tabs"
	none         = "none"
	aroundRows   = "rows"
	doubling     = "double"
	backslash    = "backslash"
)

// orUsual fills in the quoting of RFC 4180.
func (d Dialect) orUsual() Dialect {
	return Dialect{d.Delimiter, cmp.Or(d.Quote, `"`), cmp.Or(d.Escape, doubling)}
}

// IsUsual reports whether the dialect is RFC 4180 with some delimiter.
func (d Dialect) IsUsual() bool {
	s := d.syntax()
	return s.usual && s.blanks == ""
}

func parseDelimiter(text, otherwise string) (string, error) {
	const longest = 16
	switch {
	case text == "":
		return otherwise, nil
	case text == `\t` || strings.EqualFold(text, "tab"):
		return "\t", nil
	case len(text) > longest || strings.ContainsAny(text, "\"\r\n\x00") || strings.ToValidUTF8(text, "") != text:
		return "", diag.About(text, "the delimiter is up to %d bytes of text with no quote or line break, not %q", longest, text)
	}
	return text, nil
}

func checkQuote(quote, delimiter string) error {
	const signs = "\"'`~^|$%&*#@!/"
	if quote == "" || quote == none || quote == aroundRows || len(quote) == 1 && strings.Contains(signs, quote) && !strings.Contains(delimiter, quote) {
		return nil
	}
	return diag.About(quote, "quote is none, rows, or a sign such as ' that is not in the delimiter, not %q", quote)
}

// syntax is a Dialect as the scanner needs it.
type syntax struct {
	delimiter []byte
	// spaced says that a space after the delimiter belongs to it.
	spaced bool
	// blanks holds the bytes of which any run is one delimiter, if there are such.
	blanks string
	quote  byte
	// usual says that quoting is as in RFC 4180. Otherwise cells may be unquoted, rows wrapped in quotes,
	// signs escaped by a backslash, or quotes loose inside quotes.
	usual, unquoted, wrapped, escaped, loose bool
}

func (d Dialect) syntax() syntax {
	d = d.orUsual()
	s := syntax{
		delimiter: []byte(d.Delimiter), quote: '"', usual: d.Quote == `"` && d.Escape == doubling,
		unquoted: d.Quote == none, wrapped: d.Quote == aroundRows, escaped: d.Escape == backslash, loose: d.Escape == none,
	}
	if len(d.Quote) == 1 {
		s.quote = d.Quote[0]
	}
	switch bare, spaced := strings.CutSuffix(d.Delimiter, " "); {
	case d.Delimiter == runsOfSpaces:
		s.delimiter, s.blanks = []byte(" "), " \t"
	case d.Delimiter == runsOfTabs:
		s.delimiter, s.blanks = []byte("\t"), "\t"
	case spaced && strings.TrimSpace(bare) != "":
		s.delimiter, s.spaced = []byte(bare), true
	}
	return s
}

// hasPlainRows reports whether a line with no double quote is just cut at each of one byte.
func (s *syntax) hasPlainRows() bool {
	return !s.spaced && len(s.delimiter) == 1 && s.blanks == "" && s.quote == '"' && !s.escaped
}

func (s *syntax) startsWithDelimiter(text []byte) bool {
	return len(text) > 0 && (text[0] == s.delimiter[0] && (len(s.delimiter) == 1 || bytes.HasPrefix(text, s.delimiter)) ||
		s.blanks != "" && text[0] == '\t')
}

// pads reports whether a byte is a space that may stand around a quoted cell.
func (s *syntax) pads(c byte) bool { return c == ' ' && s.delimiter[0] != ' ' }

// afterPads returns the index of the first byte from at on that is no such space.
func (s *syntax) afterPads(data []byte, at int) int {
	for at < len(data) && s.pads(data[at]) {
		at++
	}
	return at
}

// endsCell reports whether a cell may end at an index.
func (s *syntax) endsCell(data []byte, at int) bool {
	return at == len(data) || isBreak(data[at]) || s.startsWithDelimiter(data[at:])
}
