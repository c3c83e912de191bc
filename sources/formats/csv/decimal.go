package csv

import (
	"bytes"
	"slices"
	"unicode"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
	"decant/sources/formats/encode"
)

// withDecimalMark returns a layout that writes every column of numbers with the given decimal mark.
func withDecimalMark(layout encode.Layout, schema rel.Schema, mark byte) encode.Layout {
	encodeRows := layout.Rows
	layout.Rows = func(out []byte, b *engine.Batch, textBytes int) ([]byte, error) {
		marked := *b
		marked.Columns = slices.Clone(b.Columns)
		for i, column := range schema {
			switch t := column.Type; {
			case !t.Kind.IsNumber():
			case t.Spelling == rel.Unclear:
				return nil, cells.Unclear(column)
			case cells.DecimalMark(t.Spelling) != mark:
				marked.Columns[i] = remarked(b.Columns[i], t, mark)
			}
		}
		return encodeRows(out, &marked, textBytes)
	}
	return layout
}

// remarked returns a column in whose numbers points and commas have changed places, unless they have the mark already.
func remarked(column engine.Vector, t rel.Type, mark byte) engine.Vector {
	var number cells.Number
	out := engine.Vector{Cells: make([]engine.Cell, len(column.Cells))}
	for row, cell := range column.Cells {
		if cell.IsNull() {
			continue
		}
		start := len(out.Data)
		out.Data = append(out.Data, cell.In(column.Data)...)
		out.Cells[row] = engine.NewCell(start, cell.Size(), cell.Form())
		text := cells.Trim(out.Data[start:])
		_, isNumber := number.ParseAmount(text, cells.DecimalMark(t.Spelling))
		if !isNumber || t.Spelling == rel.PointOrComma && number.Parse(text, mark) {
			continue
		}
		// A mark counts only before a digit, so that a currency such as Rs. keeps its point.
		for at, c := range text {
			beforeDigit := bytes.IndexFunc(text[at+1:], unicode.IsDigit) == 0
			afterLetter := at > 0 && text[at-1]|0x20-'a' < 26
			if (c == '.' || c == ',') && beforeDigit && !afterLetter {
				text[at] = '.' + ',' - c
			}
		}
	}
	out.Data = slices.Grow(out.Data, engine.Slack)
	return out
}
