package xlsx

import (
	"bytes"

	"github.com/clipperhouse/displaywidth"

	"decant/engine"
	"decant/engine/rel"
)

// Widths are in digits, and a Chinese character takes two.
const (
	narrowest   = 8
	widest      = 60
	margin      = 2
	buttonWidth = 2 // of the filter, in a header's cell

	dateWidth        = len("2006-01-02")
	timestampWidth   = len("2006-01-02 15:04:05")
	millisecondWidth = len("2006-01-02 15:04:05.000")
)

// fitter finds the widths of columns from their first rows. Which those are does not depend on how they come in batches.
type fitter struct {
	columns []outColumn
	widths  []int
	// room is how much more XML may be measured, since all that is held in memory.
	room int
	// cutShort says that there are rows which were not measured.
	cutShort bool
}

func newFitter(columns []outColumn) *fitter {
	f := &fitter{columns: columns, widths: make([]int, len(columns)), room: 2 << 20}
	for i, column := range columns {
		f.widths[i] = displaywidth.String(column.Name) + buttonWidth
	}
	return f
}

func (f *fitter) measure(b *engine.Batch) {
	const markupBytes = 50 // of a cell or a row, roughly
	for row := range b.Rows {
		if f.room <= 0 {
			f.cutShort = true
			return
		}
		f.room -= markupBytes
		for i := range b.Columns {
			text := b.Columns[i].Bytes(row)
			f.room -= markupBytes + len(text)
			if len(text) > 0 {
				f.widths[i] = max(f.widths[i], shownWidth(text, f.columns[i].Type))
			}
		}
	}
}

// shownWidth returns the room that a cell needs in its format, or a little more.
func shownWidth(text []byte, t rel.Type) int {
	width := displaywidth.Bytes(text)
	switch {
	case t.Kind == rel.Date:
		return max(width, dateWidth)
	case t.Kind == rel.Timestamp && bytes.ContainsAny(text, ".,"):
		return max(width, millisecondWidth)
	case t.Kind == rel.Timestamp:
		return max(width, timestampWidth)
	case t.Unit != "": // the format may add thousands separators and decimals
		return width + width/3 + t.Scale + 1
	}
	return width
}

func (f *fitter) fitted() []int {
	widths := make([]int, len(f.widths))
	for i, width := range f.widths {
		// Excel shows ##### for a date or number that its column is too narrow for, so those that were not seen get ample room.
		switch t := f.columns[i].Type; {
		case !f.cutShort:
		case t.Kind == rel.Date:
			width = max(width, dateWidth)
		case t.Kind == rel.Timestamp:
			width = max(width, millisecondWidth)
		case t.Kind.IsNumber():
			width = max(width, exactDigits+displaywidth.String(t.Unit))
		}
		widths[i] = min(max(width+margin, narrowest), widest)
	}
	return widths
}
