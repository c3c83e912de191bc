package csv

import (
	"bytes"
	"strings"
	"unsafe"

	"decant/engine"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/formats/encode"
)

// Writer is the options for writing delimited text.
type Writer struct {
	Delimiter string `help:"The text between cells"`
	Header    *bool  `label:"Write the header" form:"more" help:"Start CSV or TSV with the columns' names, as by default"`
	Quote     string `label:"Quote cells" choices:"needed|all" form:"more" help:"Which cells of CSV or TSV stand in quotes; null never does"`
	Decimal   string `label:"Decimal mark" choices:".|," form:"more" help:"The decimal mark of numbers in CSV or TSV; by default cells stay as they are"`
	encode.Options

	usual string // the format's delimiter
}

// Check implements formats.Checker.
func (w *Writer) Check() error {
	_, err := w.Encoder()
	return err
}

// Encoder implements formats.Writer.
func (w *Writer) Encoder() (formats.Encoder, error) {
	style, err := w.Style()
	if err != nil {
		return formats.Encoder{}, err
	}
	if w.Decimal == "" {
		return w.EncoderOf(style.Layout)
	}
	encoder, err := w.EncoderOf(func(schema rel.Schema) encode.Layout {
		return withDecimalMark(style.Layout(schema), schema, w.Decimal[0])
	})
	encoder.Use = rel.UseType
	return encoder, err
}

// Style returns what the options say.
func (w *Writer) Style() (Style, error) {
	delimiter, err := parseDelimiter(w.Delimiter, w.usual)
	return Style{Delimiter: delimiter, LineEnd: w.LineEnd(), QuoteAll: w.Quote == "all", Header: w.Header == nil || *w.Header}, err
}

// Style is how delimited text is written.
type Style struct {
	Header             bool
	Delimiter, LineEnd string
	// QuoteAll quotes every cell but a null. Otherwise a cell is quoted only if it has to be.
	QuoteAll bool
}

// Layout returns the layout of a table in the style. Null is nothing, and empty text is "".
func (style Style) Layout(schema rel.Schema) encode.Layout {
	var names []string
	if style.Header {
		names = schema.Names()
	}
	e := &encoder{Style: style}
	delimiter := style.Delimiter
	for _, c := range []byte("\"\r\n") {
		e.special[c] = true
	}
	for at := range delimiter {
		e.special[delimiter[at]] = true
	}
	var head []byte
	for i, name := range names {
		if i > 0 {
			head = append(head, delimiter...)
		}
		if e.needsQuotes([]byte(name)) || misleads(name) {
			name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
		}
		head = append(head, name...)
		if i == len(names)-1 {
			head = append(head, style.LineEnd...)
		}
	}
	return encode.Layout{Head: head, Rows: e.encode}
}

// misleads reports whether a reader would trim a name without quotes, or find a byte order mark or another delimiter in it.
func misleads(name string) bool {
	return name != strings.TrimSpace(name) || strings.HasPrefix(name, content.BOM) || strings.ContainsAny(name, ",;|\t\x01")
}

type encoder struct {
	Style
	special [256]bool // the bytes that start a character that needs quotes
}

func (e *encoder) encode(out []byte, b *engine.Batch, textBytes int) ([]byte, error) {
	width := len(b.Columns)
	if width == 0 {
		return out[:0], nil
	}
	// At worst every byte is a quote, and every cell is quoted.
	out = engine.Resize(out, 2*textBytes+b.Rows*(width*(2+len(e.Delimiter))+len(e.LineEnd))+maxPlainBytes+moveBytes)
	sources := e.sources(b)
	for next := (cursor{}); ; {
		if sources != nil {
			// A simple cell is known to need no quotes between commas.
			next = copyPlain(out, sources, b.Rows, next, e.Delimiter[0], e.Delimiter == ",")
		}
		if next.row == b.Rows {
			return out[:next.at], nil
		}
		column := &b.Columns[next.column]
		if text := column.Bytes(next.row); !column.Cells[next.row].IsNull() && e.needsQuotes(text) {
			next.at = quote(out, next.at, text)
		} else {
			next.at += copy(out[next.at:], text)
		}
		after := e.Delimiter
		next.column++
		if next.column == width {
			after, next.row, next.column = e.LineEnd, next.row+1, 0
		}
		out[next.at] = after[0]
		if len(after) > 1 {
			copy(out[next.at:], after)
		}
		next.at += len(after)
	}
}

// sources returns a batch's columns for copyPlain, or nil if that does not write the style.
func (e *encoder) sources(b *engine.Batch) []source {
	if e.QuoteAll || len(e.Delimiter) > 1 {
		return nil
	}
	sources := make([]source, len(b.Columns))
	for i, column := range b.Columns {
		s, after := &sources[i], e.Delimiter
		if i == len(sources)-1 {
			after = e.LineEnd
		}
		s.cells, s.data, s.limit = column.Cells, unsafe.Pointer(unsafe.SliceData(column.Data)), cap(column.Data)-moveBytes
		if b.Rows > 0 && max(s.cells[0].Size(), s.cells[b.Rows/2].Size()) > moveBytes {
			s.least = 2 * moveBytes
		}
		s.afterBytes = copy(s.after[:], after)
	}
	return sources
}

func (e *encoder) needsQuotes(text []byte) bool {
	const longCell = 48 // from here on, a few vector searches beat one look at each byte
	if len(text) > longCell && len(e.Delimiter) == 1 {
		has := func(c byte) bool { return bytes.IndexByte(text, c) >= 0 }
		return e.QuoteAll || has(e.Delimiter[0]) || has('"') || has('\n') || has('\r')
	}
	for _, c := range text {
		if e.special[c] {
			return c < 0x80 || e.QuoteAll || bytes.ContainsAny(text, e.Delimiter+"\"\r\n")
		}
	}
	return len(text) == 0 || e.QuoteAll
}

func quote(out []byte, at int, text []byte) int {
	out[at] = '"'
	at++
	for next := bytes.IndexByte(text, '"'); next >= 0; next = bytes.IndexByte(text, '"') {
		at += copy(out[at:], text[:next+1]) + 1
		text = text[next+1:]
		out[at-1] = '"'
	}
	at += copy(out[at:], text)
	out[at] = '"'
	return at + 1
}
