package cells

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// duplicates holds, for a character, those that Unicode takes for the same, as it takes the kelvin sign for K.
var duplicates = sync.OnceValue(func() map[rune][]rune {
	found := map[rune][]rune{}
	for _, span := range [][2]rune{{0x340, 0x232a}, {0xf900, 0xfaff}, {0x2f800, 0x2fa1f}} {
		for r := span[0]; r <= span[1]; r++ {
			if same := []rune(norm.NFC.String(string(r))); len(same) == 1 && same[0] != r {
				found[same[0]] = append(found[same[0]], r)
			}
		}
	}
	return found
})

// UnicodeForms returns every text that has one of some keys under rel.Matching. It gives up where they would be many,
// as for a letter with an accent, which may be written apart from it.
func UnicodeForms(keys []string) (texts []string, ok bool) {
	const mostForKey = 64
	for _, key := range keys {
		if norm.NFD.String(key) != key || strings.ContainsFunc(key, unicode.IsMark) {
			return nil, false
		}
		own := [][]rune{[]rune(key)}
		for at, r := range own[0] {
			known := own
			for _, other := range duplicates()[r] {
				for _, text := range known {
					own = append(own, append(append(text[:at:at], other), text[at+1:]...))
				}
			}
			if len(own) > mostForKey {
				return nil, false
			}
		}
		for _, text := range own {
			texts = append(texts, string(text))
		}
	}
	return texts, true
}
