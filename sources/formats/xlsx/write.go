package xlsx

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/formats/encode"
)

// Write writes rows as a workbook of one sheet. A cell is typed only if Excel holds its value exactly, and is otherwise text.
func Write(ctx context.Context, w io.Writer, schema rel.Schema, rows engine.Stream, _ engine.Pass) error {
	if len(schema) > maxColumns {
		return fmt.Errorf("%s are more than Excel's limit of %s; write CSV or Parquet", diag.Count(len(schema), "column"), diag.Number(maxColumns))
	}
	head, err := sheetHead(schema)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		const level = 2 // the XML repeats itself, so more effort gains little
		return flate.NewWriter(w, level)
	})
	for _, part := range fixedParts {
		member, err := content.AddMember(archive, part.name)
		if err != nil {
			return err
		} else if _, err := io.WriteString(member, prolog+part.text); err != nil {
			return err
		}
	}
	sheet, err := content.AddMember(archive, sheetPart)
	if err != nil {
		return err
	}
	text := encode.Layout{Head: head, Tail: []byte("</sheetData></worksheet>"), Rows: func(out []byte, b *engine.Batch, _ int) ([]byte, error) {
		return appendRows(out[:0], b, schema)
	}}
	if err := encode.Write(ctx, &numberer{w: sheet}, rows, text); err != nil {
		return err
	}
	return archive.Close()
}

// rowMark stands for a row's number in XML that is made before its place is known. XML has no other use for the byte.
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
		if n.out, rest = append(n.out, rest[:at]...), rest[at+1:]; rest[0] == rowMark {
			if n.row++; n.row > maxRows {
				return 0, fmt.Errorf("there are more rows than Excel's limit of %s, the header included; write CSV or Parquet", diag.Number(maxRows))
			}
			n.number, rest = strconv.AppendInt(n.number[:0], n.row, 10), rest[1:]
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

func sheetHead(schema rel.Schema) (head []byte, err error) {
	head = []byte(prolog + `<worksheet xmlns="` + mainSpace + `"><sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`)
	var widths []byte
	for i, column := range schema {
		// Excel shows ##### for a date or number that its column is too narrow for.
		width := min(max(len(column.Name)+2, 12), 40)
		if column.Type.Kind == rel.Timestamp {
			width = max(width, 24)
		} else if column.Type.Kind.IsNumber() {
			width = max(width, exactDigits+2)
		}
		widths = fmt.Appendf(widths, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width)
	}
	if widths != nil {
		head = fmt.Appendf(head, "<cols>%s</cols>", widths)
	}
	head = append(head, "<sheetData>"+rowStart...)
	for i, column := range schema {
		if head, err = appendTextCell(append(appendCellStart(head, columnName(i)), headerStyle...), []byte(column.Name)); err != nil {
			return nil, fmt.Errorf("the name of column %d %w", i+1, err)
		}
	}
	return append(head, "</row>"...), nil
}

func appendRows(out []byte, b *engine.Batch, schema rel.Schema) (_ []byte, err error) {
	names := make([]string, len(schema))
	for i := range names {
		names[i] = columnName(i)
	}
	for row := range b.Rows {
		out = append(out, rowStart...)
		for i := range b.Columns {
			if b.Columns[i].Cells[row].IsNull() {
				continue
			}
			text := b.Columns[i].Bytes(row)
			out = appendCellStart(out, names[i])
			if typed := appendTypedCell(out, cells.Trim(text), schema[i].Type); typed != nil {
				out = typed
				out = append(out, "</v></c>"...)
			} else if out, err = appendTextCell(out, text); err != nil {
				return nil, b.Position(row).Errorf("%s in column %s %w", diag.Quote(text), diag.Quote(schema[i].Name), err)
			}
		}
		out = append(out, "</row>"...)
	}
	return out, nil
}

// appendTypedCell appends a cell up to the end of its value, or returns nil if it has to be text.
func appendTypedCell(out, text []byte, t rel.Type) []byte {
	switch {
	case t.Doubtful():
	case t.Kind.IsNumber():
		return appendNumberCell(out, text, t)
	case t.Kind.IsTime():
		return appendTimeCell(out, text, t)
	case t.Kind == rel.Boolean:
		if value, ok := cells.ParseBool(text); value {
			return append(out, ` t="b"><v>1`...)
		} else if ok {
			return append(out, ` t="b"><v>0`...)
		}
	}
	return nil
}

func appendNumberCell(out, text []byte, t rel.Type) []byte {
	const generalDigits = 11 // beyond them, the General format shows 1.38E+11
	var number cells.Number
	if !number.Parse(text, cells.DecimalMark(t.Spelling)) || number.Padded || number.Digits > exactDigits {
		return nil
	} else if number.Digits > generalDigits && number.Scale == 0 && !number.Exponent {
		out = append(out, wholeStyle...)
	}
	out = append(out, "><v>"...)
	start := len(out)
	if out = number.AppendPlain(out); t.Kind != rel.Float && number.Digits+number.Scale > exactDigits {
		var room [40]byte
		if exact := bytes.TrimSuffix(bytes.TrimRight(out[start:], "0"), []byte(".")); !bytes.Equal(exact, strconv.AppendFloat(room[:0], number.Float(), 'f', -1, 64)) {
			return nil
		}
	}
	return out
}

func appendTimeCell(out, text []byte, t rel.Type) []byte {
	var moment cells.DateTime
	if !moment.Parse(text) || !moment.Valid(t.Spelling) || moment.Zoned() || moment.Finer {
		return nil
	}
	wall := moment.Wall(t.Spelling, time.UTC)
	millis, style := wall.UnixMilli()-epoch1900.UnixMilli(), dateStyle
	switch {
	case millis < firstTrueDay*dayMillis || wall.Nanosecond()%int(time.Millisecond) != 0:
		return nil
	case wall.Nanosecond() != 0:
		style = millisecondStyle
	case moment.HasTime:
		style = timestampStyle
	}
	return strconv.AppendFloat(append(append(out, style...), "><v>"...), float64(millis)/dayMillis, 'f', -1, 64)
}

var errLongCell = errors.New("is longer than Excel's limit of " + diag.Number(maxCellChars) + " characters; write CSV or Parquet")

// appendTextCell appends the rest of a cell that holds a string, which Excel never takes for a formula or a number.
func appendTextCell(out, text []byte) ([]byte, error) {
	if len(text) > maxCellChars && len(utf16.Encode(bytes.Runes(text[:min(len(text), 4*maxCellChars)]))) > maxCellChars {
		return nil, errLongCell
	}
	if out = append(out, ` t="inlineStr"><is><t`...); len(text) > 0 && (text[0] <= ' ' || text[len(text)-1] <= ' ' || bytes.IndexByte(text, '\n') >= 0) {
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
		case r == '_' && startsEscape(text[at:]), r < ' ' && r != '\n' && r != '\t', r == 0xfffe, r == 0xffff: // XML has no such characters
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
