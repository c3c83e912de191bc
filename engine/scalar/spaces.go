package scalar

import (
	"slices"
	"time"
	"unicode"
	"unicode/utf8"

	"decant/engine"
	"decant/engine/rel"
)

const (
	// Spaces are those of unicode.IsSpace.
	Spaces = " \t\n\v\f\r\u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000"
	// zeroWidth are invisible characters that often come with pasted text.
	zeroWidth = "\u200b\ufeff"
)

// Trim takes spaces and zero-width characters off both ends of a text.
func Trim(text rel.Expr) rel.Expr {
	// With so many characters, trim is slow in SQL, so it runs only on the cells that need it.
	const edge = "[" + Spaces + zeroWidth + "]"
	needed := rel.Apply("regexp_matches", rel.Boolean, text, rel.TextOf("^"+edge+"|"+edge+"$"))
	formula := rel.If(needed, textFormula("trim", text, Spaces+zeroWidth), text)
	return &Call{args: []rel.Expr{text}, formula: formula, run: func(out *Column, args []Column, _ *time.Location) error {
		out.Data, out.Cells = args[0].Data, engine.Resize(out.Cells, len(args[0].Cells))
		for row, cell := range args[0].Cells {
			out.Cells[row] = trimmed(cell, out.Data)
		}
		return nil
	}}
}

func trimmed(cell engine.Cell, data []byte) engine.Cell {
	if cell.IsNull() {
		return 0
	}
	from, to := cell.Offset(), cell.Offset()+cell.Size()
	for from < to && !isVisibleASCII(data[from]) {
		r, size := utf8.DecodeRune(data[from:to])
		if !isTrimmed(r) {
			break
		}
		from += size
	}
	for from < to && !isVisibleASCII(data[to-1]) {
		r, size := utf8.DecodeLastRune(data[from:to])
		if !isTrimmed(r) {
			break
		}
		to -= size
	}
	if cell.IsSimple() && from < to {
		return engine.NewCell(from, to-from, engine.Bare|engine.Simple)
	}
	return engine.NewCell(from, to-from, engine.Bare)
}

func isVisibleASCII(c byte) bool { return ' ' < c && c < utf8.RuneSelf }

func isTrimmed(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// Collapse turns each run of spaces into one plain space.
func Collapse(text rel.Expr) rel.Expr {
	return edit(text, textFormula("regexp_replace", text, "["+Spaces+"]+", " ", "g"), appendCollapsed)
}

func appendCollapsed(out, text []byte) []byte {
	end, afterSpace := len(out), false
	out = slices.Grow(out, len(text))[:end+len(text)]
	for at := 0; at < len(text); {
		if isVisibleASCII(text[at]) {
			out[end], afterSpace = text[at], false
			end, at = end+1, at+1
			continue
		}
		r, size := utf8.DecodeRune(text[at:])
		switch {
		case !unicode.IsSpace(r):
			end, afterSpace = end+copy(out[end:], text[at:at+size]), false
		case !afterSpace:
			out[end], afterSpace = ' ', true
			end++
		}
		at += size
	}
	return out[:end]
}
