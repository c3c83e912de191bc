package csv

import (
	"context"
	"io"

	"decant/engine"
	"decant/sources/encode"
)

// Write writes a header and rows. Null is nothing, empty text is "", and a cell is quoted only if it has to be.
func Write(ctx context.Context, w io.Writer, names []string, rows engine.Stream, delimiter byte) error {
	e := &encoder{delimiter: delimiter}
	for _, c := range []byte{delimiter, '"', '\r', '\n'} {
		e.special[c] = true
	}
	header, row := engine.NewBuilder(len(names)), make([]engine.Cell, len(names))
	defer header.Release()
	for i, name := range names {
		row[i] = header.AddString(name, engine.Bare)
	}
	header.AddRow(row, 0)
	head, _ := e.encode(nil, header.Batch(), len(header.Data))
	return encode.Write(ctx, w, rows, encode.Layout{Head: head, Rows: e.encode})
}

type encoder struct {
	delimiter byte
	special   [256]bool
}

func (e *encoder) encode(out []byte, b *engine.Batch, textBytes int) ([]byte, error) {
	columns := b.Columns
	if len(columns) == 0 {
		return out[:0], nil
	}
	// At worst every byte is a quote, and every cell is quoted.
	out = engine.Resize(out, 2*textBytes+3*b.Rows*len(columns)+engine.Slack)
	at, delimiter, commas := 0, e.delimiter, e.delimiter == ','
	for row := range b.Rows {
		for i := range columns {
			column := &columns[i]
			cell := column.Cells[row]
			start := at
			if at = engine.CopyCell(out, at, column.Data, cell); (!cell.IsSimple() || !commas) && !cell.IsNull() && e.needsQuotes(cell.In(column.Data)) {
				at = quote(out, start, cell.In(column.Data))
			}
			out[at] = delimiter
			at++
		}
		out[at-1] = '\n'
	}
	return out[:at], nil
}

func (e *encoder) needsQuotes(text []byte) bool {
	for _, c := range text {
		if e.special[c] {
			return true
		}
	}
	return len(text) == 0
}

func quote(out []byte, at int, text []byte) int {
	out[at] = '"'
	for _, c := range text {
		at++
		if out[at] = c; c == '"' {
			at++
			out[at] = c
		}
	}
	out[at+1] = '"'
	return at + 2
}
