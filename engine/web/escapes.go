package web

import (
	"encoding/base64"
	"encoding/hex"
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/charmap"
)

// spellings returns the texts that a secret may be once the escapes in a service's answer are undone.
func spellings(secret string) []string {
	digits := hex.EncodeToString([]byte(secret))
	misread, _ := charmap.ISO8859_1.NewDecoder().String(secret) // Every byte is a character of Latin-1.
	all := []string{secret, strings.ReplaceAll(secret, " ", "+"), misread, digits, strings.ToUpper(digits)}
	if latin, err := charmap.ISO8859_1.NewEncoder().String(secret); err == nil {
		all = append(all, latin)
	}
	// In the base64 of a whole body, the secret stands as it was escaped there, at any of three places in a group.
	quoted := QuoteJSON(secret)
	for _, sent := range []string{secret, quoted[1 : len(quoted)-1], Escape(secret), html.EscapeString(secret)} {
		for lead := range 3 {
			data := append(make([]byte, lead), sent...)
			from, to := (8*lead+5)/6, 8*len(data)/6 // The characters at the ends depend on the neighbours too.
			all = append(all, base64.StdEncoding.EncodeToString(data)[from:to], base64.URLEncoding.EncodeToString(data)[from:to])
		}
	}
	return all
}

// escaping is one way in which services write the characters of a text that they quote.
type escaping struct {
	escape *regexp.Regexp
	undo   func(escape string) string
}

var escapings = []escaping{
	{regexp.MustCompile(`(?i)\\(ud[89ab][\da-f]{2}\\u[\da-f]{4}|(?-i:U)[\da-f]{8}|u[\da-f]{4}|x[\da-f]{2}|[0-3][0-7]{2}|.)`), func(escape string) string {
		if text, err := jsontext.AppendUnquote(nil, `"`+escape+`"`); err == nil {
			return string(text)
		}
		if text, err := strconv.Unquote(`"` + escape + `"`); err == nil {
			return text
		}
		return escape[1:]
	}},
	{regexp.MustCompile(`%[[:xdigit:]]{2}`), func(escape string) string {
		char, _ := hex.DecodeString(escape[1:]) // The pattern has matched two digits.
		return string(char)
	}},
	{regexp.MustCompile(`&#?\w+;`), html.UnescapeString},
	{regexp.MustCompile(`''|""`), func(escape string) string { return escape[1:] }},
}

// maxLayers is how many escapings may lie over a secret: the body's own, and those of a service and a gateway.
const maxLayers = 4

// unescaping is a text with some layers of escapes undone.
type unescaping struct {
	text string
	// offsets holds the place in the original of each byte, and of the end.
	offsets []int
}

// undoing returns the text with one more layer undone.
func (u unescaping) undoing(e escaping) unescaping {
	var text strings.Builder
	offsets, from := make([]int, 0, len(u.offsets)), 0
	for _, match := range e.escape.FindAllStringIndex(u.text, -1) {
		plain := e.undo(u.text[match[0]:match[1]])
		text.WriteString(u.text[from:match[0]] + plain)
		offsets = append(offsets, u.offsets[from:match[0]]...)
		for range len(plain) {
			offsets = append(offsets, u.offsets[match[0]])
		}
		from = match[1]
	}
	return unescaping{text.String() + u.text[from:], append(offsets, u.offsets[from:]...)}
}

// unescapings returns a text, and all that it becomes as escapings are undone in any order.
func unescapings(text string) []unescaping {
	offsets := make([]int, len(text)+1)
	for i := range offsets {
		offsets[i] = i
	}
	all, seen, done := []unescaping{{text, offsets}}, map[string]bool{text: true}, 0
	for range maxLayers {
		layer := all[done:]
		done = len(all)
		for _, outer := range layer {
			for _, e := range escapings {
				if inner := outer.undoing(e); !seen[inner.text] {
					all, seen[inner.text] = append(all, inner), true
				}
			}
		}
	}
	return all
}

// blankOut returns text with *** in the place of each secret, however that is escaped.
func blankOut(text string, secrets []string) string {
	if len(secrets) == 0 {
		return text
	}
	hidden := make([]bool, len(text))
	for _, u := range unescapings(text) {
		for _, secret := range secrets {
			for end := 0; strings.Contains(u.text[end:], secret); {
				start := end + strings.Index(u.text[end:], secret)
				end = start + len(secret)
				for i := u.offsets[start]; i < u.offsets[end]; i++ {
					hidden[i] = true
				}
			}
		}
	}
	var shown strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			shown.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			shown.WriteString("***")
		}
	}
	return shown.String()
}
