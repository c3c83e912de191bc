package cells

import (
	"bytes"
	"slices"
	"strings"
	"time"
)

// scanner reads text from left to right. A method that finds what it looks for moves past it.
type scanner struct {
	text []byte
	at   int
}

func (s *scanner) done() bool { return s.at == len(s.text) }

func (s *scanner) number() (value, width int) {
	for ; s.at < len(s.text) && isDigit(s.text[s.at]); s.at++ {
		value, width = value*10+int(s.text[s.at]-'0'), width+1
	}
	return value, width
}

// short reads a number of one or two digits.
func (s *scanner) short(into *int) bool {
	value, width := s.number()
	*into = value
	return width == 1 || width == 2
}

func (s *scanner) byte(c byte) bool {
	if s.at < len(s.text) && s.text[s.at] == c {
		s.at++
		return true
	}
	return false
}

func (s *scanner) oneOf(set string) byte {
	for i := range len(set) {
		if s.byte(set[i]) {
			return set[i]
		}
	}
	return 0
}

func (s *scanner) word(word string) bool {
	found := bytes.HasPrefix(s.text[s.at:], []byte(word))
	if found {
		s.at += len(word)
	}
	return found
}

func (s *scanner) anyWord(words ...string) bool { return slices.ContainsFunc(words, s.word) }

func (s *scanner) monthName(into *int) bool {
	end := s.at
	for end < len(s.text) && isLetter(s.text[end]) {
		end++
	}
	for month := time.January; month <= time.December && end-s.at >= 3; month++ {
		if name := month.String(); end-s.at <= len(name) && strings.EqualFold(string(s.text[s.at:end]), name[:end-s.at]) {
			*into = int(month)
			s.at = end
			return true
		}
	}
	return false
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
