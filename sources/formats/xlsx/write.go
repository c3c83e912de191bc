package xlsx

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strconv"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
)

// writeSheet writes rows as a sheet's XML, and returns their number with the header.
// A cell is typed only if Excel holds its value exactly, and is otherwise text.
func writeSheet(ctx context.Context, w io.Writer, columns []outColumn, rows engine.Stream, log *engine.Log) (int64, error) {
	held, err := headerRow(columns)
	if err != nil {
		return 0, err
	}
	// The widths stand before the rows, so the rows that tell them are held back.
	sheet, widths := &numberer{w: w}, newFitter(columns)
	release := func() error {
		_, err := sheet.Write(append(sheetHead(widths.fitted()), held...))
		held = nil
		return err
	}
	err = engine.Drain(ctx, rows,
		func(b *engine.Batch, _ int, out *[]byte) (err error) {
			*out, err = appendRows((*out)[:0], b, columns, log)
			return err
		},
		func(b *engine.Batch, out *[]byte) error {
			if held == nil {
				_, err := sheet.Write(*out)
				return err
			}
			held = append(held, *out...)
			widths.measure(b)
			if widths.cutShort {
				return release()
			}
			return nil
		})
	if err == nil && held != nil {
		err = release()
	}
	if err != nil {
		return 0, err
	}
	filter := ""
	if len(columns) > 0 {
		filter = fmt.Sprintf(`<autoFilter ref="A1:%s%d"/>`, columns[len(columns)-1].letters, sheet.row)
	}
	_, err = io.WriteString(w, "</sheetData>"+filter+"</worksheet>")
	return sheet.row, err
}

// rowMark stands for a row's number in XML that is made before that number is known. XML has no other use for the byte.
const rowMark = 0

// numberer replaces each rowMark with the row's number. A doubled one starts the next row.
type numberer struct {
	w           io.Writer
	row         int64
	number, out []byte
}

func (n *numberer) Write(p []byte) (int, error) {
	n.out = n.out[:0]
	for rest := p; len(rest) > 0; {
		at := bytes.IndexByte(rest, rowMark)
		if at < 0 {
			n.out = append(n.out, rest...)
			break
		}
		n.out, rest = append(n.out, rest[:at]...), rest[at+1:]
		if rest[0] == rowMark {
			n.row++
			if n.row > maxRows {
				return 0, diag.Errorf("there are more rows than Excel's limit of %s, the header included", diag.Number(maxRows)).
					Hintf("write CSV or Parquet")
			}
			n.number = strconv.AppendInt(n.number[:0], n.row, 10)
			rest = rest[1:]
		}
		n.out = append(n.out, n.number...)
	}
	_, err := n.w.Write(n.out)
	return len(p), err
}

const rowStart = "<row r=\"\x00\x00\">"

func appendCellStart(out []byte, column string) []byte {
	return append(append(append(out, `<c r="`...), column...), rowMark, '"')
}

func sheetHead(widths []int) []byte {
	head := []byte(prolog + `<worksheet xmlns="` + mainSpace + `"><sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`)
	var cols []byte
	for i, width := range widths {
		cols = fmt.Appendf(cols, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width)
	}
	if cols != nil {
		head = fmt.Appendf(head, "<cols>%s</cols>", cols)
	}
	return append(head, "<sheetData>"...)
}

func headerRow(columns []outColumn) (row []byte, err error) {
	row = []byte(rowStart)
	for i, column := range columns {
		row, err = appendTextCell(append(appendCellStart(row, column.letters), headerStyle...), []byte(column.Name))
		if err != nil {
			return nil, diag.Errorf("the name of column %d %w", i+1, err)
		}
	}
	return append(row, "</row>"...), nil
}

func appendRows(out []byte, b *engine.Batch, columns []outColumn, log *engine.Log) (_ []byte, err error) {
	for row := range b.Rows {
		out = append(out, rowStart...)
		for i := range b.Columns {
			if b.Columns[i].Cells[row].IsNull() {
				continue
			}
			text := b.Columns[i].Bytes(row)
			out = appendCellStart(out, columns[i].letters)
			if typed := appendTypedCell(out, cells.Trim(text), &columns[i]); typed != nil {
				out = typed
				out = append(out, "</v></c>"...)
				continue
			}
			out, err = appendTextCell(out, text)
			if err != nil {
				return nil, log.Place(b.Position(row)).
					Errorf("%s in column %s %w", diag.Quote(text), diag.Quote(columns[i].Name), err)
			}
		}
		out = append(out, "</row>"...)
	}
	return out, nil
}

// appendTypedCell appends a cell up to the end of its value, or returns nil if it has to be text.
func appendTypedCell(out, text []byte, column *outColumn) []byte {
	t := column.Type
	reader := cells.NewReader(t, time.UTC)
	switch {
	case cells.KeptAsText(t):
	case t.Kind.IsNumber():
		return appendNumberCell(out, text, &reader, column)
	case t.Kind.IsTime():
		return appendTimeCell(out, text, &reader)
	case t.Kind == rel.Boolean:
		value, ok := reader.Bool(text)
		if value {
			return append(out, ` t="b"><v>1`...)
		}
		if ok {
			return append(out, ` t="b"><v>0`...)
		}
	}
	return nil
}

func appendNumberCell(out, text []byte, reader *cells.Reader, column *outColumn) []byte {
	var number cells.Number
	if !reader.Quantity(text, &number) || number.Digits > exactDigits {
		return nil
	}
	out = append(append(out, column.styleOf(text, &number)...), "><v>"...)
	start := len(out)
	out = number.AppendPlain(out)
	if column.Type.Kind != rel.Float && number.Digits+number.Scale > exactDigits {
		var room [40]byte
		exact := bytes.TrimSuffix(bytes.TrimRight(out[start:], "0"), []byte("."))
		if !bytes.Equal(exact, strconv.AppendFloat(room[:0], number.Float(), 'f', -1, 64)) {
			return nil
		}
	}
	return out
}

func appendTimeCell(out, text []byte, reader *cells.Reader) []byte {
	var datetime cells.DateTime
	if !reader.ParseTime(text, &datetime) || datetime.Zoned() || datetime.Finer {
		return nil
	}
	wall := reader.Wall(&datetime)
	millis := wall.UnixMilli() - epoch1900.UnixMilli()
	style := dateStyle
	switch {
	case millis < firstTrueDay*dayMillis || wall.Nanosecond()%int(time.Millisecond) != 0:
		return nil
	case wall.Nanosecond() != 0:
		style = millisecondStyle
	case datetime.HasTime:
		style = timestampStyle
	}
	return strconv.AppendFloat(append(append(out, style...), "><v>"...), float64(millis)/dayMillis, 'f', -1, 64)
}

// appendTextCell appends the rest of a cell that holds a string, which Excel never takes for a formula or a number.
func appendTextCell(out, text []byte) ([]byte, error) {
	if len(text) > maxCellChars && len(utf16.Encode(bytes.Runes(text[:min(len(text), 4*maxCellChars)]))) > maxCellChars {
		return nil, diag.Errorf("is longer than Excel's limit of %s characters", diag.Number(maxCellChars)).Hintf("write CSV or Parquet")
	}
	out = append(out, ` t="inlineStr"><is><t`...)
	if len(text) > 0 && (text[0] <= ' ' || text[len(text)-1] <= ' ' || bytes.IndexByte(text, '\n') >= 0) {
		out = append(out, ` xml:space="preserve"`...)
	}
	out = append(out, '>')
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		switch {
		case r == '&':
			out = append(out, "&amp;"...)
		case r == '<':
			out = append(out, "&lt;"...)
		case r == '>':
			out = append(out, "&gt;"...)
		case r == '\r':
			out = append(out, "&#13;"...)
		case r == '_' && startsEscape(text[at:]), r < ' ' && r != '\n' && r != '\t', r == 0xfffe, r == 0xffff:
			// XML has no such characters, and the underscore would be read as the start of an escape.
			out = fmt.Appendf(out, "_x%04X_", r)
		default:
			out = append(out, text[at:at+size]...)
		}
		at += size
	}
	return append(out, "</t></is></c>"...), nil
}

// startsEscape reports whether text starts like _x000D_, or would once the character after the digits is itself escaped.
func startsEscape(text []byte) bool {
	if len(text) < escapeBytes || text[1] != 'x' {
		return false
	}
	_, err := strconv.ParseUint(string(text[2:escapeBytes-1]), 16, 16)
	return err == nil
}
