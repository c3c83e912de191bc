package scalar

import (
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"decant/engine/rel"
)

// Upper writes a text in capitals. Each letter stays one, so ß becomes ẞ.
func Upper(text rel.Expr) rel.Expr { return edit(text, textFormula("upper", text), toUpper) }

// Lower writes a text in small letters.
func Lower(text rel.Expr) rel.Expr { return edit(text, textFormula("lower", text), toLower) }

// Title starts each word with a capital, and writes the rest of it in small letters.
func Title(text rel.Expr) rel.Expr { return edit(text, textFormula("initcap", text), appendTitle) }

// UpperText is what Upper gives for one text.
func UpperText(text string) string { return string(toUpper(nil, []byte(text))) }

// TitleText is what Title gives for one text.
func TitleText(text string) string { return string(appendTitle(nil, []byte(text))) }

// HalfWidth turns full-width letters, digits, signs and spaces into plain ones.
func HalfWidth(text rel.Expr) rel.Expr {
	// translate is slow in SQL, so it runs only on the cells that need it.
	needed := rel.Apply("regexp_matches", rel.Boolean, text, fullWidthClass)
	return edit(text, rel.If(needed, textFormula("translate", text, fullWidth, halfWidth), text), toHalfWidth)
}

var (
	toUpper, toLower, toHalfWidth = mapping(upper), mapping(unicode.ToLower), mapping(narrow)

	// fullWidth and halfWidth hold the two forms of the same characters, in the same order.
	fullWidth = func() string {
		full := []rune("\u3000￠￡￥￦")
		for r := '！'; r <= '～'; r++ {
			full = append(full, r)
		}
		return string(full)
	}()
	halfWidth      = string(toHalfWidth(nil, []byte(fullWidth)))
	fullWidthClass = rel.TextOf("[" + fullWidth + "]")
)

func upper(r rune) rune {
	if r == 'ß' {
		return 'ẞ'
	}
	return unicode.ToUpper(r)
}

func narrow(r rune) rune {
	switch r {
	case '\u3000':
		return ' '
	case '￠':
		return '¢'
	case '￡':
		return '£'
	case '￥':
		return '¥'
	case '￦':
		return '₩'
	}
	if '！' <= r && r <= '～' {
		return r - '！' + '!'
	}
	return r
}

// mapping returns the function that appends a text with each character changed. ASCII has to stay ASCII.
func mapping(change func(rune) rune) func(out, text []byte) []byte {
	// Looking a character's case up in package unicode takes a search, so the usual ones get a table.
	usual := sync.OnceValue(func() *[1 << 16]rune {
		var table [1 << 16]rune
		for r := range table {
			table[r] = change(rune(r))
		}
		return &table
	})
	var ascii [utf8.RuneSelf]byte
	for c := range ascii {
		ascii[c] = byte(change(rune(c)))
	}
	return func(out, text []byte) []byte {
		out = slices.Grow(out, len(text))
		room, at := out[len(out):len(out)+len(text)], 0
		for ; at < len(text) && text[at] < utf8.RuneSelf; at++ {
			room[at] = ascii[text[at]]
		}
		out = out[:len(out)+at]
		if at == len(text) {
			return out
		}
		table := usual()
		for at < len(text) {
			r, size := utf8.DecodeRune(text[at:])
			if int(r) < len(table) {
				r = table[r]
			} else {
				r = change(r)
			}
			out, at = utf8.AppendRune(out, r), at+size
		}
		return out
	}
}

// appendTitle cuts a text into words as sqlgen.WordOrSign does.
func appendTitle(out, text []byte) []byte {
	inWord := false
	for _, r := range string(text) {
		starts := unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsNumber(r) || unicode.IsTitle(r)
		if inWord && (starts || r == '\'' || r == '’' || unicode.IsMark(r)) {
			out = utf8.AppendRune(out, unicode.ToLower(r))
		} else {
			out, inWord = utf8.AppendRune(out, upper(r)), starts
		}
	}
	return out
}
