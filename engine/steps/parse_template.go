package steps

import (
	"bytes"
	"strings"

	"decant/engine/diag"
	"decant/internal/lazy"
)

// lineTemplate matches text in one pass, with no going back.
type lineTemplate struct {
	lead  []byte
	parts []templatePart
}

// templatePart is a {name} with the plain text that follows it.
type templatePart struct {
	skipped, quoted bool
	after           []byte
}

var templateToken = lazy.Regexp(`\{\{|\}\}|\{[^{}]*\}|[{}]|[^{}]+`)

func compileTemplate(text string) (_ *lineTemplate, names []string, err error) {
	t := &lineTemplate{}
	plain := &t.lead
	for _, token := range templateToken().FindAllString(text, -1) {
		switch {
		case token == "{{" || token == "}}":
			*plain = append(*plain, token[0])
		case token == "{" || token == "}":
			return nil, nil, diag.About(text, "template has a lone %s", token).Hintf("a plain brace is written twice")
		case token[0] != '{':
			*plain = append(*plain, token...)
		case len(t.parts) > 0 && len(*plain) == 0:
			return nil, nil, diag.About(text, "template has nothing before %s to tell where it starts", token).
				Hintf("for parts that touch, give pattern")
		default:
			name := strings.TrimSpace(token[1 : len(token)-1])
			if name != "" {
				names = append(names, name)
			}
			t.parts = append(t.parts, templatePart{skipped: name == "", quoted: bytes.HasSuffix(*plain, []byte{'"'})})
			plain = &t.parts[len(t.parts)-1].after
		}
	}
	if names == nil {
		return nil, nil, diag.About(text, "template names no column").Hintf("write each as {name}")
	}
	return t, names, nil
}

// Match implements rel.Matcher.
func (t *lineTemplate) Match(bounds []int, text []byte) ([]int, bool) {
	if !bytes.HasPrefix(text, t.lead) {
		return bounds, false
	}
	at := past(text, 0, t.lead)
	for i, part := range t.parts {
		size := part.size(text[at:], i == len(t.parts)-1)
		if size < 0 || !bytes.HasPrefix(text[at+size:], part.after) {
			return bounds, false
		}
		end := at + size
		if bytes.HasPrefix(part.after, []byte{' '}) {
			end = at + len(bytes.TrimRight(text[at:end], " "))
		}
		if !part.skipped {
			bounds = append(bounds, at, end)
		}
		at = past(text, at+size, part.after)
	}
	return bounds, at == len(text)
}

// past returns where the text goes on after some plain text at an offset. A space at its end stands for any number.
func past(text []byte, at int, plain []byte) int {
	at += len(plain)
	if bytes.HasSuffix(plain, []byte{' '}) {
		return len(text) - len(bytes.TrimLeft(text[at:], " "))
	}
	return at
}

// size returns how much of the rest of a text the part takes. It is negative if the part has no end.
func (p templatePart) size(rest []byte, last bool) int {
	switch {
	case p.quoted && bytes.HasPrefix(p.after, []byte{'"'}):
		for at := 0; at < len(rest); at++ {
			switch rest[at] {
			case '"':
				return at
			case '\\':
				at++
			}
		}
		return -1
	case last:
		return len(rest) - len(p.after)
	}
	return bytes.Index(rest, p.after)
}
