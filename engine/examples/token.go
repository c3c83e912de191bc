package examples

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// class is a kind of character.
type class uint8

const (
	sign class = iota // spaces too
	digit
	letter
	han
)

func classOf(r rune) class {
	switch {
	case '0' <= r && r <= '9':
		return digit
	case r >= 0x2e80 && unicode.Is(unicode.Han, r):
		return han
	case unicode.IsLetter(r):
		return letter
	}
	return sign
}

// token is a run of characters of one class.
type token struct {
	text  string
	class class
	start int
}

func (t token) end() int { return t.start + len(t.text) }

func tokenize(text string) (tokens []token) {
	for at, r := range text {
		if class := classOf(r); len(tokens) == 0 || tokens[len(tokens)-1].class != class {
			tokens = append(tokens, token{class: class, start: at})
		}
	}
	end := len(text)
	for i := len(tokens) - 1; i >= 0; i-- {
		tokens[i].text, end = text[tokens[i].start:end], tokens[i].start
	}
	return tokens
}

// words is tokenize with each Chinese character apart, since nothing shows where its word ends.
func words(text string) (tokens []token) {
	for _, t := range tokenize(text) {
		if t.class != han {
			tokens = append(tokens, t)
			continue
		}
		for at, r := range t.text {
			tokens = append(tokens, token{t.text[at:][:utf8.RuneLen(r)], han, t.start + at})
		}
	}
	return tokens
}

// shapeOf returns what the texts that look like this one have in common: its signs, and the classes between them.
func shapeOf(text string) string {
	const longest = 48
	var shape []byte
	last := sign
	for _, r := range text {
		switch class := classOf(r); {
		case len(shape) >= longest:
			return string(shape)
		case class == sign:
			shape, last = utf8.AppendRune(shape, r), sign
		case class != last:
			shape, last = append(shape, '0'+byte(class)), class
		}
	}
	return string(shape)
}

// withinWord reports whether an offset lies inside a number, or inside a word and not before a capital.
func withinWord(text string, at int) bool {
	if at == 0 || at == len(text) {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	class := classOf(before)
	return class == classOf(after) && (class == digit || class == letter && !unicode.IsUpper(after))
}

func firstChar(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size]
}

func lastChar(text string) string {
	_, size := utf8.DecodeLastRuneInString(text)
	return text[len(text)-size:]
}

// separatorsIn returns the first few signs of some texts, alone and as the short runs that they stand in.
func separatorsIn(most int, texts ...string) (separators []string) {
	const longestRun, farthest = 4, 400
	for _, text := range texts {
		for _, t := range tokenize(leftOf(text, farthest)) {
			if t.class != sign || len(separators) >= most {
				continue
			}
			for char := range strings.SplitSeq(t.text, "") {
				separators = appendNew(separators, char)
			}
			if len(t.text) <= longestRun {
				separators = appendNew(separators, t.text)
			}
		}
	}
	return firstOf(separators, most)
}
