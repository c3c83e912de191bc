package extract

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"unicode/utf8"

	"decant/engine/diag"
)

// maxDepth is how deep objects and arrays may nest.
const maxDepth = 256

// tape is an index over JSON text: one token for each value and member name, in
// document order. Paths are followed on the tape, and cells are cut from the text,
// so nothing is decoded, reformatted or reordered.
type tape struct {
	data   []byte
	offset int64 // of data in its input
	tokens []token
	base   int64  // the line that token lines count from
	lines  uint32 // line breaks passed so far
	spaced bool   // the text has white space or a number that JSON lacks, so a container needs appendCompact
	marked bool   // see Text.Marked
	open   []uint32
}

type token struct {
	start, end uint32
	next       uint32 // the token after this value and all inside it
	line       uint32 // with escapedBit
}

const escapedBit = 1 << 31

var errShort = errors.New("the JSON is cut off")

// syntaxError is a fault at an index of a tape's data.
type syntaxError struct {
	at    int
	cause error
}

func (e *syntaxError) Error() string { return e.cause.Error() }

func (e *syntaxError) Unwrap() error { return e.cause }

func (t *tape) unexpected(at int, where string) error {
	r, size := utf8.DecodeRune(t.data[at:])
	if r == utf8.RuneError && size == 1 {
		return &syntaxError{at, diag.ErrNotUTF8}
	}
	return &syntaxError{at, fmt.Errorf("unexpected %q %s", r, where)}
}

func (t *tape) reset(data []byte, offset, line int64) {
	*t = tape{data: data, offset: offset, base: line, tokens: t.tokens[:0], open: t.open, marked: t.marked}
	if t.marked { // a mark may lead back to an earlier line
		t.base, t.lines = 0, uint32(line)
	}
}

// lineMark starts a line's number in marked text, and a space ends it. JSON has no such byte.
const lineMark = 1

// AppendLine appends the mark which says that what follows stood on a line of the original file. It goes where white space may.
func AppendLine(out []byte, line int64) []byte {
	return append(strconv.AppendInt(append(out, lineMark), line, 10), ' ')
}

// skipSpace returns the index of the next token, or the length of the data.
func (t *tape) skipSpace(at int) int {
	if at < len(t.data) && t.data[at] > ' ' {
		return at
	}
	return t.skipSomeSpace(at)
}

func (t *tape) skipSomeSpace(at int) int {
	for ; at < len(t.data); at++ {
		switch t.data[at] {
		case '\n':
			t.lines++
		case ' ', '\t', '\r':
		case lineMark:
			if !t.marked {
				return at
			}
			for t.lines = 0; at+1 < len(t.data) && t.data[at+1] != ' '; at++ {
				t.lines = t.lines*10 + uint32(t.data[at+1]-'0')
			}
		default:
			return at
		}
		t.spaced = true
	}
	return at
}

// parse checks the value that starts at or after at, appends its tokens, and returns its end.
// depth is that of the containers around it. final says that no text follows the data.
// It is one loop, since it runs for every token of the input.
func (t *tape) parse(at, depth int, final bool) (int, error) {
	data, tokens, open := t.data, t.tokens, t.open[:0]
	var closer byte // of the innermost open container
	var err error
	wantName := false
	for {
		at = t.skipSpace(at)
		if at == len(data) {
			return at, errShort
		}
		tok := token{start: uint32(at), next: uint32(len(tokens) + 1), line: t.lines}
		switch c := data[at]; {
		case c == '"':
			var escaped uint32
			at, escaped, err = t.scanString(at + 1)
			tok.line |= escaped
		case wantName:
			return at, t.unexpected(at, "where a member's name should be")
		case c == '{' || c == '[':
			if depth+len(open) == maxDepth {
				return at, &syntaxError{at, fmt.Errorf("the JSON nests past the depth limit of %d", maxDepth)}
			}
			at = t.skipSpace(at + 1)
			if at == len(data) || data[at] != c+2 { // '{'+2 is '}', and '['+2 is ']'
				open = append(open, uint32(len(tokens)))
				tokens = append(tokens, tok)
				closer, wantName = c+2, c == '{'
				continue
			}
			at++
		case c == '-' || c-'0' <= 9:
			at, err = t.scanNumber(at, final && len(open) == 0)
		default:
			at, err = t.scanWord(at)
		}
		if err != nil {
			return at, err
		}
		tok.end = uint32(at)
		tokens = append(tokens, tok)
		for { // punctuation, up to the next value or name
			if len(open) == 0 {
				t.tokens, t.open = tokens, open
				return at, nil
			}
			at = t.skipSpace(at)
			if at == len(data) {
				return at, errShort
			}
			c := data[at]
			at++
			if wantName {
				wantName = false
				if c != ':' {
					return at, t.unexpected(at-1, "after a member's name")
				}
				break
			}
			if c == ',' {
				wantName = closer == '}'
				break
			}
			if c != closer {
				return at, t.unexpected(at-1, afterValue(closer))
			}
			closed := &tokens[open[len(open)-1]]
			closed.end, closed.next = uint32(at), uint32(len(tokens))
			open = open[:len(open)-1]
			if len(open) > 0 {
				closer = data[tokens[open[len(open)-1]].start] + 2
			}
		}
	}
}

func afterValue(closer byte) string { return fmt.Sprintf("where ',' or '%c' should be", closer) }

// scanString returns the end of the string whose content starts at from, and escapedBit if it has an escape.
func (t *tape) scanString(from int) (end int, escaped uint32, err error) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	data, at := t.data, from
	var seen uint64 // has a high bit if the string may hold more than ASCII
	for {
		for ; at+8 <= len(data); at += 8 {
			word := binary.LittleEndian.Uint64(data[at:])
			seen |= word
			// The lowest byte that is a quote, a backslash or a control character gets its high bit set.
			stops := (((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones) | (word - ones*' ')) &^ word & highs
			if stops != 0 {
				at += bits.TrailingZeros64(stops) / 8
				break
			}
		}
		if at >= len(data) {
			return at, 0, errShort
		}
		switch c := data[at]; {
		case c == '"':
			if seen&highs != 0 && !utf8.Valid(data[from:at]) {
				return at, 0, &syntaxError{from, diag.ErrNotUTF8}
			}
			return at + 1, escaped, nil
		case c == '\\':
			at, err = t.scanEscape(at + 1)
			if err != nil {
				return at, 0, err
			}
			escaped = escapedBit
		case c < ' ':
			return at, 0, t.unexpected(at, "inside a string")
		default:
			seen |= uint64(c)
			at++
		}
	}
}

func (t *tape) scanEscape(at int) (int, error) {
	if at == len(t.data) {
		return at, errShort
	}
	switch t.data[at] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return at + 1, nil
	case 'u':
		for range 4 {
			at++
			if at == len(t.data) {
				return at, errShort
			}
			if c := t.data[at]; c-'0' > 9 && (c|0x20)-'a' > 5 {
				return at, t.unexpected(at, `in a \u escape`)
			}
		}
		return at + 1, nil
	}
	return at, t.unexpected(at, "after a backslash")
}

// scanNumber returns the end of a number. Unless mayEnd, one that reaches the end of the data may go on.
func (t *tape) scanNumber(at int, mayEnd bool) (end int, err error) {
	data := t.data
	if data[at] == '-' {
		at++
		if at < len(data) && data[at] == 'I' {
			return t.scanWord(at)
		}
	}
	if at < len(data) && data[at] == '0' {
		at++
		if at < len(data) && data[at]-'0' <= 9 {
			return at, t.unexpected(at, "after a leading zero")
		}
	} else {
		at, err = t.scanDigits(at)
	}
	if err == nil && at < len(data) && data[at] == '.' {
		at, err = t.scanDigits(at + 1)
	}
	if err == nil && at < len(data) && data[at]|0x20 == 'e' {
		at++
		if at < len(data) && (data[at] == '+' || data[at] == '-') {
			at++
		}
		at, err = t.scanDigits(at)
	}
	if at == len(data) && !mayEnd {
		return at, errShort
	}
	return at, err
}

func (t *tape) scanDigits(from int) (int, error) {
	data, at := t.data, from
	for at < len(data) && data[at]-'0' <= 9 {
		at++
	}
	if at > from {
		return at, nil
	}
	if at == len(data) {
		return at, errShort
	}
	return at, t.unexpected(at, "in a number")
}

func (t *tape) scanWord(at int) (int, error) {
	word := "null"
	switch t.data[at] {
	case 't':
		word = "true"
	case 'f':
		word = "false"
	case 'N':
		word, t.spaced = "NaN", true
	case 'I':
		word, t.spaced = "Infinity", true
	}
	rest := t.data[at:min(at+len(word), len(t.data))]
	if string(rest) != word[:len(rest)] {
		return at, t.unexpected(at, "where a value should be")
	}
	if len(rest) < len(word) {
		return at, errShort
	}
	return at + len(word), nil
}

// nonFinite returns the NaN, Infinity or -Infinity that a checked value starts with, or nothing.
func nonFinite(value []byte) string {
	switch {
	case value[0] == 'N':
		return "NaN"
	case value[0] == 'I':
		return "Infinity"
	case value[0] == '-' && value[1] == 'I':
		return "-Infinity"
	}
	return ""
}

// appendCompact appends checked text without the white space between its tokens. The numbers that JSON lacks become strings.
func appendCompact(out, text []byte) []byte {
	inString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			out = append(out, c)
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == lineMark:
			i += bytes.IndexByte(text[i:], ' ')
			continue
		case c <= ' ':
			continue
		case nonFinite(text[i:]) != "":
			word := nonFinite(text[i:])
			out = strconv.AppendQuote(out, word)
			i += len(word) - 1
			continue
		}
		out = append(out, text[i])
	}
	return out
}
