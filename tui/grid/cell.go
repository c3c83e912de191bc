package grid

import (
	"strconv"
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"

	"decant/tui/theme"
)

// The marks that stand for what would not show otherwise.
const (
	NullMark      = "∅"
	emptyMark     = `""`
	stressMark    = "•"
	spaceMark     = '␣'
	invisibleMark = '◌'
)

// Look returns how a cell shows, in at most width cells, and the style that goes with it.
// Null, empty text and stray spaces differ by their marks, so they do with no colour too.
func Look(cell []byte, null bool, width int) (string, lipgloss.Style) {
	const mostBytesInCell = 32 // A cell may be megabytes long.
	text := string(cell[:min(len(cell), mostBytesInCell*(max(width, 0)+2))])
	switch {
	case null:
		return NullMark, theme.Faint
	case text == "":
		return emptyMark, theme.Faint
	case text == NullMark || text == emptyMark:
		text = strconv.Quote(text)
	}
	if marked := Marked(text); marked != text {
		return theme.Clip(marked, width), theme.Caution
	}
	return theme.Clip(text, width), theme.Plain
}

// Marked returns text with a mark for each invisible character, and for each space but a plain one between two words.
func Marked(text string) string {
	var marked strings.Builder
	done := 0
	for at, r := range text {
		mark := spaceMark
		switch {
		case r == ' ' && (at == 0 || at == len(text)-1 || text[at-1] == ' ' || text[at+1] == ' '):
		case r <= unicode.MaxASCII:
			continue
		case unicode.Is(unicode.Zs, r):
		case strings.ContainsRune("\u00ad\u200b\u2060\ufeff", r):
			mark = invisibleMark
		default:
			continue
		}
		marked.WriteString(text[done:at] + string(mark))
		done = at + len(string(r))
	}
	if done == 0 {
		return text
	}
	return marked.String() + text[done:]
}
