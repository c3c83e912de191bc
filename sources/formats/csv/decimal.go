package csv

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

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
				marked.Columns[i] = withMarksSwapped(b.Columns[i], t, mark)
			}
		}
		return encodeRows(out, &marked, textBytes)
	}
	return layout
}

// withMarksSwapped returns a column in whose numbers points and commas have changed places, unless they have the mark already.
func withMarksSwapped(column engine.Vector, t rel.Type, mark byte) engine.Vector {
	var number cells.Number
	out := engine.Vector{Cells: make([]engine.Cell, len(column.Cells))}
	for row, cell := range column.Cells {
		if cell.IsNull() {
			continue
		}
		start, text := len(out.Data), cell.In(column.Data)
		unit, isNumber := number.ParseAmount(cells.Trim(text), cells.DecimalMark(t.Spelling))
		if !isNumber || t.Spelling == rel.PointOrComma && hasMark(cells.Trim(text), mark) {
			out.Data = append(out.Data, text...)
		} else {
			out.Data = appendSwapped(out.Data, text, unit)
		}
		out.Cells[row] = engine.NewCell(start, len(out.Data)-start, cell.Form())
	}
	out.Data = slices.Grow(out.Data, engine.Slack)
	return out
}

func hasMark(text []byte, mark byte) bool {
	_, ok := new(cells.Number).ParseAmount(text, mark)
	return ok
}

// appendSwapped appends an amount with points for its commas, and commas for its points. A currency such as Rs. keeps its own.
func appendSwapped(out, text, unit []byte) []byte {
	abbreviation := unit[:bytes.IndexByte(unit, '.')+1]
	var previous rune
	for at := 0; at < len(text); {
		c, size := utf8.DecodeRune(text[at:])
		at += size
		next, _ := utf8.DecodeRune(text[at:])
		switch {
		case !unicode.IsDigit(next), len(abbreviation) > 0 && bytes.HasSuffix(text[:at], abbreviation):
		case c == '.' || c == '．':
			c = ','
		case c == ',' || c == '，':
			c = '.'
			if unicode.IsLetter(previous) { // Rs.75 would be seventy-five
				out = append(out, '0')
			}
		}
		out, previous = utf8.AppendRune(out, c), c
	}
	return out
}
