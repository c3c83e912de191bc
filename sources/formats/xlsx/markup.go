package xlsx

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// markup steps through the tags of XML. Sheets are too large for encoding/xml, which is many times slower.
type markup struct {
	data []byte
	at   int

	// These are about the last tag.
	name, attributes []byte // the name has no prefix
	closes, empty    bool   // it is </name>, or <name/>
	before           []byte // the text between it and the tag before, as written
}

var (
	cdataStart = []byte("<![CDATA[")
	cdataEnd   = []byte("]]>")
)

// next moves to the next tag, and reports whether there is one.
func (m *markup) next() bool {
	data, at := m.data, m.at
	for {
		if at < len(data) && data[at] != '<' {
			skip := bytes.IndexByte(data[at:], '<')
			if skip < 0 {
				return false
			}
			at += skip
		}
		if at+2 >= len(data) {
			return false
		}
		if data[at+1] != '!' {
			break
		}
		_, size := section(data[at:])
		at += size
	}
	m.before = data[m.at:at]
	at++
	m.closes = data[at] == '/'
	if m.closes {
		at++
	}
	start := at
	for ; at < len(data) && data[at] > ' ' && data[at] != '>' && data[at] != '/'; at++ {
		if data[at] == ':' {
			start = at + 1
		}
	}
	m.name = data[start:at]
	start = at
	for quote := byte(0); at < len(data); at++ {
		if c := data[at]; c == quote {
			quote = 0
		} else if quote == 0 && (c == '"' || c == '\'') {
			quote = c
		} else if quote == 0 && c == '>' {
			m.attributes = data[start:at]
			m.empty = data[at-1] == '/'
			m.at = at + 1
			return true
		}
	}
	return false
}

// section returns the text and the size of the CDATA or comment that starts data.
func section(data []byte) (text []byte, size int) {
	if rest, isText := bytes.CutPrefix(data, cdataStart); isText {
		text, rest, _ = bytes.Cut(rest, cdataEnd)
		return text, len(data) - len(rest)
	}
	_, rest, _ := bytes.Cut(data, []byte("-->"))
	return nil, len(data) - len(rest)
}

func (m *markup) opens(name string) bool { return !m.closes && string(m.name) == name }

// attribute takes the last tag's next attribute. Its name is empty when there is none left.
func (m *markup) attribute() (name, value []byte) {
	text, at := m.attributes, 0
	for at < len(text) && text[at] <= ' ' {
		at++
	}
	start := at
	for at < len(text) && text[at] != '=' && text[at] > ' ' {
		at++
	}
	name = text[start:at]
	for at < len(text) && text[at] != '"' && text[at] != '\'' {
		at++
	}
	for end := at + 1; end < len(text); end++ {
		if text[end] == text[at] {
			m.attributes = text[end+1:]
			return name, text[at+1 : end]
		}
	}
	return nil, nil
}

// appendRich appends the text of the string element that has just opened: its runs, without their phonetic guides.
func (m *markup) appendRich(out []byte) []byte {
	if m.empty {
		return out
	}
	for end, phonetic := m.name, false; m.next() && !bytes.Equal(m.name, end); {
		if string(m.name) == "rPh" {
			phonetic = !m.closes && !m.empty
		} else if m.closes && string(m.name) == "t" && !phonetic {
			out = appendText(out, m.before)
		}
	}
	return out
}

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

// appendText appends the text that XML stands for, with Excel's own escapes, such as _x000D_, undone too.
func appendText(out, text []byte) []byte {
	for {
		at := 0
		for at < len(text) && text[at] != '&' && text[at] != '_' && text[at] != '<' && text[at] != '\r' {
			at++
		}
		out, text = append(out, text[:at]...), text[at:]
		if len(text) == 0 {
			return out
		}
		r, size := rune(text[0]), 1
		switch r {
		case '<':
			inner, size := section(text)
			out, text = append(out, inner...), text[size:]
			continue
		case '\r': // XML reads every line break as a line feed
			r = '\n'
			if len(text) > 1 && text[1] == '\n' {
				size = 2
			}
		case '&':
			r, size = entity(text)
		case '_':
			if unit, ok := escapedUnit(text); ok {
				r, size = unit, escapeBytes
				if low, ok := escapedUnit(text[size:]); ok && utf16.IsSurrogate(unit) {
					r, size = utf16.DecodeRune(unit, low), 2*escapeBytes
				}
			}
		}
		out, text = utf8.AppendRune(out, r), text[size:]
	}
}

// entity reads the reference that starts text. A lone & stands for itself.
func entity(text []byte) (r rune, size int) {
	name, _, found := bytes.Cut(text[1:min(len(text), len("&#x0010FFFF;"))], []byte(";"))
	if r, known := entities[string(name)]; found && known {
		return r, len(name) + 2
	}
	if digits, isNumber := bytes.CutPrefix(name, []byte("#")); found && isNumber {
		base := 10
		if hex, isHex := bytes.CutPrefix(digits, []byte("x")); isHex {
			digits, base = hex, 16
		}
		if code, err := strconv.ParseUint(string(digits), base, 31); err == nil {
			return rune(code), len(name) + 2
		}
	}
	return '&', 1
}

const escapeBytes = len("_x000D_")

func escapedUnit(text []byte) (rune, bool) {
	if len(text) < escapeBytes || text[0] != '_' || text[1] != 'x' || text[escapeBytes-1] != '_' {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(text[2:escapeBytes-1]), 16, 16)
	return rune(unit), err == nil
}
