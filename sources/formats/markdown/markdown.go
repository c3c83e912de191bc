// Package markdown writes a table as GitHub reads it.
package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/formats"
	"decant/sources/formats/encode"
)

// Format is written but not read.
var Format = &formats.Format{
	Name: "markdown", Title: "Markdown", Extensions: []string{".md", ".markdown"},
	NewWriter: func() formats.Writer { return &writer{} }, Use: rel.UseCell,
}

type writer struct{ encode.Options }

func (w *writer) Encoder() (formats.Encoder, error) {
	return w.EncoderOf(func(schema rel.Schema) encode.Layout { return layout(schema.Names(), w.LineEnd()) })
}

// layout lays a table out. Cells are escaped, so that each shows as its text.
func layout(names []string, lineEnd string) encode.Layout {
	if len(names) == 0 {
		return encode.Layout{Rows: func(out []byte, _ *engine.Batch, _ int) ([]byte, error) { return out[:0], nil }}
	}
	var head []byte
	for _, name := range names {
		head = appendCell(head, []byte(name))
	}
	head = append(head, "|"+lineEnd+strings.Repeat("| --- ", len(names))+"|"+lineEnd...)
	return encode.Layout{Head: head, Rows: func(out []byte, b *engine.Batch, _ int) ([]byte, error) {
		out = out[:0]
		for row := range b.Rows {
			for i := range b.Columns {
				out = appendCell(out, b.Columns[i].Bytes(row))
			}
			out = append(append(out, '|'), lineEnd...)
		}
		return out, nil
	}}
}

func appendCell(out, text []byte) []byte {
	out = append(out, "| "...)
	var before rune
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		text = text[size:]
		switch r {
		case '\\', '|', '*', '`', '[', ']', '<', '>', '&', '~', '$':
			out = append(out, '\\', byte(r))
		case '_': // inside a word, an underscore starts no emphasis
			if after, _ := utf8.DecodeRune(text); !isWordRune(before) || !isWordRune(after) {
				out = append(out, '\\')
			}
			out = append(out, '_')
		case '\r', '\n':
			if r == '\r' || before != '\r' {
				out = append(out, "<br>"...)
			}
		case '\t':
			out = append(out, "&#9;"...)
		default:
			out = utf8.AppendRune(out, diag.PrintableRune(r))
		}
		before = r
	}
	return append(out, ' ')
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
