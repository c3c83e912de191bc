package html

import (
	"bytes"
	"regexp"

	"golang.org/x/net/html/atom"
)

// shown builds the text of an element as a browser shows it.
type shown struct {
	data []byte
	// start is where the element's text starts in data.
	start int
	// pending is the space or line break that comes before any further text.
	pending      byte
	preformatted bool
	raised       bool // a superscript has just opened
	hidden       int  // the open spans, from the first that is hidden
}

func (s *shown) begin() { *s = shown{data: s.data, start: len(s.data)} }

// finish returns where the element's text is. No-break spaces at its ends are only padding.
func (s *shown) finish() (from, size int) {
	text := s.data[s.start:]
	rest := bytes.TrimLeft(text, " \n\u00a0")
	return s.start + len(text) - len(rest), len(bytes.TrimRight(rest, " \n\u00a0"))
}

// add takes a token within the element.
func (s *shown) add(t *tokens) {
	if s.hides(t) {
		return
	}
	switch t.tag {
	case 0:
		s.addText(t.text)
	case atom.Br:
		s.data, s.pending = append(s.data, '\n'), 0
	case atom.Pre, atom.Textarea:
		s.preformatted, s.pending = !t.closes, '\n'
	case atom.P, atom.Div, atom.Li, atom.Ul, atom.Ol, atom.Dt, atom.Dd, atom.Hr, atom.Blockquote, atom.Table, atom.Caption, atom.Tr,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Option, atom.Section, atom.Address, atom.Summary, atom.Figcaption:
		s.pending = '\n'
	case atom.Td, atom.Th:
		s.space()
	case atom.Sup:
		s.raised = !t.closes
	default:
	}
}

var hidingStyle = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)

// hides reports whether a token is part of a hidden span. Pages keep sort keys and padding digits there, which would run into the value.
func (s *shown) hides(t *tokens) bool {
	switch {
	case t.tag != atom.Span:
	case t.closes:
		s.hidden = max(s.hidden-1, 0)
	case s.hidden > 0:
		s.hidden++
	default:
		for name, value := range t.attributes {
			if string(name) == "hidden" || string(name) == "style" && hidingStyle.Match(value) {
				s.hidden = 1
			}
		}
	}
	return s.hidden > 0
}

func (s *shown) space() {
	if s.pending == 0 {
		s.pending = ' '
	}
}

func (s *shown) addText(text []byte) {
	for _, c := range text {
		if !s.preformatted && (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f') {
			s.space()
			continue
		}
		if s.pending != 0 || s.raised {
			s.separate(c)
		}
		s.data = append(s.data, c)
	}
}

// separate adds what stands between the text so far and its next byte.
func (s *shown) separate(next byte) {
	if len(s.data) > s.start {
		last := s.data[len(s.data)-1]
		if s.pending != 0 && last != '\n' {
			s.data = append(s.data, s.pending)
		} else if s.raised && last-'0' <= 9 && (next-'0' <= 9 || next == '-') { // a power or a footnote is no further digit
			s.data = append(s.data, '^')
		}
	}
	s.pending, s.raised = 0, false
}
