package xlsx

import (
	"bytes"
	"fmt"
	"strconv"

	"decant/engine"
	"decant/sources/layout"
)

// rowReader reads the rows in a block of a sheet's XML.
type rowReader struct {
	markup
	shared *sharedStrings
	origin engine.Origin
	// area is the cells that are warned of.
	area layout.Range
	// text gets the cells' text.
	text *[]byte

	// These are about the last row.
	line  int
	cells []engine.Cell // up to the last that has a value

	uncomputed tally // formulas with no stored value
}

func (r *rowReader) position() engine.Position { return r.origin.At(r.line) }

// rowNumber returns the number that the last tag, a row's, states, or else the one after line.
func (m *markup) rowNumber(line int) int {
	for name, value := m.attribute(); name != nil; name, value = m.attribute() {
		if string(name) == "r" {
			return wholeNumber(value)
		}
	}
	return line + 1
}

// wholeNumber returns the value of up to nine digits, or -1 for any other text.
func wholeNumber(text []byte) (value int) {
	for _, c := range text {
		value = value*10 + int(c-'0')
		if c-'0' > 9 || len(text) > 9 {
			return -1
		}
	}
	return value
}

// startRow moves to the next row, and reports whether there is one.
func (r *rowReader) startRow() (bool, error) {
	for {
		if !r.next() {
			return false, nil
		}
		if r.opens("row") {
			break
		}
	}
	line := r.rowNumber(r.line)
	if line <= r.line || line > maxRows {
		return false, r.origin.Place(r.position()).Errorf("the next row is out of order, or past Excel's last")
	}
	r.line, r.cells = line, r.cells[:0]
	return true, nil
}

// readCells reads the rest of the row that has been started.
func (r *rowReader) readCells() error {
	if r.empty {
		return nil
	}
	for column := 0; r.next(); {
		if string(r.name) == "row" {
			return nil
		}
		if !r.opens("c") {
			continue
		}
		var err error
		column, err = r.readCell(column)
		if err != nil {
			return err
		}
		column++
	}
	return damaged(r.origin, fmt.Errorf("row %d is cut off", r.line))
}

// readCell reads the cell whose tag has just opened, and returns its column. That is the given one unless the cell states another.
func (r *rowReader) readCell(column int) (_ int, err error) {
	var kind []byte
	var format timeFormat
	for name, value := r.attribute(); name != nil; name, value = r.attribute() {
		switch string(name) {
		case "r":
			column = columnOf(value)
		case "t":
			kind = value
		case "s":
			styles := r.shared.book.styles
			if style := wholeNumber(value); style >= 0 && style < len(styles) {
				format = styles[style]
			}
		}
	}
	if column < 0 || column >= maxColumns {
		return 0, r.origin.Place(r.position()).Errorf("a cell is outside Excel's columns")
	}
	text, start := *r.text, len(*r.text)
	present, formula, form := false, false, engine.Bare
	for inside := !r.empty; inside && err == nil && r.next(); {
		switch string(r.name) {
		case "c":
			inside = false
		case "f":
			formula = true
		case "is":
			text = r.appendRich(text[:start])
			present = true
		case "v":
			formula = formula && string(kind) != "str"
			// A writer that computes nothing stores 0, and asks for all formulas to be computed on opening.
			isPlaceholder := formula && r.shared.book.uncomputed && string(r.before) == "0" && string(kind) != "s" && string(kind) != "b"
			if r.closes && len(r.before) > 0 && !present && !isPlaceholder {
				text, err = r.appendValue(text, r.before, kind, format)
				present = true
				if (len(kind) == 0 || string(kind) == "n") && !bytes.ContainsAny(r.before, ",\"\r\n") {
					form |= engine.Simple
				}
			}
		}
	}
	*r.text = text
	if present {
		for len(r.cells) <= column {
			r.cells = append(r.cells, 0)
		}
		r.cells[column] = engine.NewCell(start, len(text)-start, form)
	} else if formula && r.area.Holds(column, r.line) {
		r.uncomputed.Add(r.position(), 1)
	}
	return column, err
}

func (r *rowReader) appendValue(out, stored, kind []byte, format timeFormat) ([]byte, error) {
	switch string(kind) {
	case "s":
		index := wholeNumber(stored)
		if index < 0 {
			return out, damaged(r.origin, fmt.Errorf("a cell in row %d refers to no string", r.line))
		}
		text, err := r.shared.get(index)
		if len(out)+len(text) > engine.MaxCellBytes { // each few bytes of XML may repeat a long string
			return out, r.origin.Place(r.position()).Errorf("this row is longer than the limit of %d MB", engine.MaxCellBytes>>20)
		}
		return append(out, text...), err
	case "b":
		return strconv.AppendBool(out, stored[0] == '1' || stored[0] == 't'), nil
	case "d":
		return appendISO(out, stored, format), nil
	case "str", "inlineStr", "e":
		return appendText(out, stored), nil
	}
	if format != 0 {
		if days, err := strconv.ParseFloat(string(stored), 64); err == nil {
			if out, ok := appendTime(out, days, format, r.shared.book.is1904); ok {
				return out, nil
			}
		}
	}
	return appendNumber(out, stored), nil
}

// columnOf returns the column of a reference such as B7, counted from 0.
func columnOf(reference []byte) int {
	column := 0
	for i := 0; i < len(reference) && i <= 3 && (reference[i]|0x20)-'a' < 26; i++ {
		column = column*26 + int((reference[i]|0x20)-'a') + 1
	}
	return column - 1
}

// tally counts cells of some sort, and keeps the position of the first.
type tally struct {
	Count int
	First engine.Position
}

// Add counts n cells from a position on.
func (t *tally) Add(at engine.Position, n int) {
	if t.Count == 0 {
		t.First = at
	}
	t.Count += n
}
