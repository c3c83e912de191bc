package logfmt

import (
	"bytes"
	"slices"
	"strconv"
	"unicode/utf8"

	"decant/engine/diag"
)

// pair is a key and its value as they are written. A quoted value is without its quotes.
type pair struct {
	key, value []byte
	quoted     bool
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

// appendPairs appends the pairs of a line, or says why it is no logfmt. A key that comes again is numbered: tag, tag_2.
func appendPairs(pairs []pair, line []byte) (_ []pair, fault string) {
	for at := 0; at < len(line); {
		if isSpace(line[at]) {
			at++
			continue
		}
		start := at
		for at < len(line) && line[at] > ' ' && line[at] != '=' && line[at] != '"' {
			at++
		}
		if at == start || at == len(line) || line[at] != '=' {
			word, _, _ := bytes.Cut(line[start:], []byte{' '})
			return pairs, "this line is no logfmt, since " + diag.Quote(string(word)) + " is not key=value"
		}
		p := pair{key: unusedKey(pairs, line[start:at]), quoted: at+1 < len(line) && line[at+1] == '"'}
		start, at = at+1, at+1
		if p.quoted {
			at = closingQuote(line, start+1) + 1
			if at == 0 || at < len(line) && !isSpace(line[at]) {
				return pairs, "this line is no logfmt, since the quoted value of " + diag.Quote(string(p.key)) + " does not end at a quote"
			}
			p.value = line[start+1 : at-1]
		} else {
			for at < len(line) && !isSpace(line[at]) {
				at++
			}
			p.value = line[start:at]
		}
		if len(pairs) == maxPairs {
			return pairs, "this line has more pairs than the limit of " + diag.Number(maxPairs)
		}
		pairs = append(pairs, p)
	}
	return pairs, ""
}

// maxPairs bounds the search for a key that comes again.
const maxPairs = 1000

func unusedKey(pairs []pair, key []byte) []byte {
	name, count := key, 1
	for _, p := range pairs { // numbered keys are in order, so one sweep finds the next number
		if bytes.Equal(p.key, name) {
			count++
			name = strconv.AppendInt(append(slices.Clip(key), '_'), int64(count), 10)
		}
	}
	if count > 1 && slices.ContainsFunc(pairs, func(p pair) bool { return bytes.Equal(p.key, name) }) {
		return unusedKey(pairs, name)
	}
	return name
}

func closingQuote(line []byte, from int) int {
	for at := from; at < len(line); at++ {
		switch line[at] {
		case '"':
			return at
		case '\\':
			at++
		}
	}
	return -1
}

// text returns the value with its escapes read as Go writes them. One that stands for no text stays as it is.
func (p pair) text() []byte {
	if !p.quoted || bytes.IndexByte(p.value, '\\') < 0 {
		return p.value
	}
	var text []byte
	for rest := string(p.value); rest != ""; {
		r, multibyte, tail, err := strconv.UnquoteChar(rest, '"')
		if err != nil || !multibyte && r >= utf8.RuneSelf {
			r, tail = rune(rest[0]), rest[1:]
		}
		text, rest = utf8.AppendRune(text, r), tail
	}
	return text
}
