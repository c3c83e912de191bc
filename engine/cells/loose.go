package cells

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// plainLetters spells the letters whose accent or second half Unicode does not take apart.
var plainLetters = map[rune]string{'ø': "o", 'ł': "l", 'đ': "d", 'ħ': "h", 'ı': "i", 'æ': "ae", 'œ': "oe"}

// AppendLoose appends a text without its case, accents, width and spaces.
// A mark that makes another letter, as in й, が and the vowels of Thai, is no accent.
func AppendLoose(out, text []byte) []byte {
	if isASCII(text) {
		for _, c := range text {
			if !unicode.IsSpace(rune(c)) {
				out = append(out, byte(unicode.ToLower(rune(c))))
			}
		}
		return out
	}
	start := len(out)
	var base rune
	for _, r := range string(norm.NFD.Bytes(cases.Fold().Bytes(width.Fold.Bytes(text)))) {
		isMark := unicode.Is(unicode.Mn, r)
		if !isMark {
			base = r
		}
		switch {
		case unicode.IsSpace(r), unicode.Is(unicode.Cf, r):
		case isMark && (base == 'е' || unicode.In(base, unicode.Latin, unicode.Greek)):
		case plainLetters[r] != "":
			out = append(out, plainLetters[r]...)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out[:start], norm.NFC.Bytes(out[start:])...)
}
