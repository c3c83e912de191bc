package html

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"

	"golang.org/x/net/html/atom"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// row is a table's row, with each cell in the column in which a browser shows it.
type row struct {
	line  int
	text  []byte
	cells []engine.Cell // up to the last that has text
	// covered lists the cells that belong to one in a row above.
	covered []cover
	// heads says that it is in the thead, or has text only in th cells.
	heads bool
}

// cover is a column's cell that is merged with the one some rows up.
type cover struct{ column, up int }

// rowReader reads the rows of one table. As in a browser, the start of a cell, a row or a section ends the one before.
type rowReader struct {
	*tokens
	// row is the last row, which is valid until the next is read.
	row
	// ended says that the table has no more tags, and unclosed that the page ended before it did.
	ended, unclosed bool

	shown   shown
	again   bool // the last token ended a row, and has yet to be taken
	section atom.Atom
	depth   int // of the tables inside the open cell
	inRow   bool
	cell    openCell
	column  int    // where the row's next cell may start
	spans   []span // for each column, the latest cell that is several rows high
	count   int    // of the rows, in the order in which they are written
	// hasBody says that the body has begun. A footer that is written before it waits in footer, since it is shown last.
	hasBody bool
	footer  []row
}

type openCell struct {
	open, isHeader bool
	column         int
}

// span is a cell's first and last row, by count. Only its first column has leads set.
type span struct {
	first, last int
	leads       bool
}

// The limits that HTML sets on a cell, and ours on a footer that is held back.
const (
	maxColspan    = 1000
	maxRowspan    = 65534
	maxFooterRows = 1000
)

// newRowReader takes tokens that are about to give the table's start tag.
func newRowReader(t *tokens) *rowReader {
	t.next()
	return &rowReader{tokens: t}
}

// nextRow moves to the next row, and reports whether there is one. If not, err may say why.
func (r *rowReader) nextRow() bool {
	for r.readRow() {
		if r.section != atom.Tfoot || r.hasBody || len(r.footer) == maxFooterRows {
			r.hasBody = r.hasBody || r.section != atom.Thead && !r.heads
			r.line++
			return true
		}
		r.footer = append(r.footer, row{text: bytes.Clone(r.row.text), cells: slices.Clone(r.cells), covered: slices.Clone(r.covered)})
	}
	if r.err != nil || len(r.footer) == 0 {
		return false
	}
	r.footer[0].line = r.line + 1
	r.row, r.footer = r.footer[0], r.footer[1:]
	return true
}

func (r *rowReader) place() diag.Place { return r.origin.Place(r.origin.At(r.line + 1)) }

// readRow reads the next row that is written.
func (r *rowReader) readRow() bool {
	for !r.ended && r.err == nil {
		if !r.again && !r.next() {
			r.ended, r.unclosed = true, true
			break
		}
		r.again = false
		if r.endsRow() && r.inRow {
			r.again = true
			break
		}
		r.take()
	}
	if !r.inRow || r.err != nil {
		return false
	}
	r.closeCell()
	r.inRow, r.row.text = false, r.shown.data
	r.err = checkText(r.row.text, r.place())
	return r.err == nil
}

func (r *rowReader) endsRow() bool {
	switch r.tag {
	case atom.Table:
		return r.depth == 0 && (r.closes || !r.cell.open)
	case atom.Tr, atom.Thead, atom.Tbody, atom.Tfoot:
		return r.depth == 0
	default:
		return false
	}
}

// take acts on a token that ends no open row.
func (r *rowReader) take() {
	switch {
	case r.endsRow() && r.tag == atom.Table:
		r.ended = true
	case r.endsRow() && r.tag == atom.Tr:
		if !r.closes {
			r.openRow()
		}
	case r.endsRow():
		r.section, r.spans = r.tag, r.spans[:0] // no cell reaches into another section
		if r.closes {
			r.section = 0
		}
	case r.depth == 0 && (r.tag == atom.Td || r.tag == atom.Th):
		r.closeCell()
		if !r.closes {
			r.openCell()
		}
	case r.cell.open:
		if r.opens(atom.Table) {
			r.depth++
		} else if r.tag == atom.Table {
			r.depth--
		}
		r.shown.add(r.tokens)
		if len(r.shown.data) > engine.MaxCellBytes {
			r.err = r.place().Errorf("this row is longer than the limit of %d MB", engine.MaxCellBytes>>20)
		}
	}
}

func (r *rowReader) openRow() {
	r.count++
	r.inRow, r.column, r.heads = true, 0, true
	r.shown.data, r.cells, r.covered = r.shown.data[:0], r.cells[:0], r.covered[:0]
	for column, above := range r.spans {
		if above.leads && above.last >= r.count {
			r.covered = append(r.covered, cover{column, r.count - above.first})
		}
	}
}

func (r *rowReader) openCell() {
	if !r.inRow {
		r.openRow()
	}
	for r.column < len(r.spans) && r.spans[r.column].last >= r.count {
		r.column++
	}
	width, last := 1, r.count
	for name, value := range r.attributes {
		switch string(name) {
		case "colspan":
			width = min(max(spanOf(value), 1), maxColspan)
		case "rowspan":
			last = r.count + min(cmp.Or(spanOf(value), math.MaxInt32), maxRowspan) - 1 // 0 is the rest of the section
		}
	}
	if r.column >= rel.MaxColumns {
		r.err = r.place().Errorf("this row is past the limit of %s columns", diag.Number(rel.MaxColumns))
		return
	}
	for column := r.column; column < r.column+width && last > r.count; column++ {
		for len(r.spans) <= column {
			r.spans = append(r.spans, span{})
		}
		r.spans[column] = span{first: r.count, last: last, leads: column == r.column}
	}
	r.cell = openCell{open: true, isHeader: r.tag == atom.Th, column: r.column}
	r.column += width
	r.shown.begin()
}

// spanOf returns the number that an attribute starts with, or 1.
func spanOf(value []byte) int {
	value = bytes.TrimSpace(value)
	digits := value[:len(value)-len(bytes.TrimLeft(value, "0123456789"))]
	if count, err := strconv.Atoi(string(digits)); err == nil {
		return count
	}
	return 1
}

func (r *rowReader) closeCell() {
	if !r.cell.open {
		return
	}
	r.cell.open = false
	from, size := r.shown.finish()
	if size == 0 {
		return
	}
	for len(r.cells) < r.cell.column {
		r.cells = append(r.cells, 0)
	}
	r.cells = append(r.cells, engine.NewCell(from, size, engine.Bare))
	r.heads = r.heads && (r.cell.isHeader || r.section == atom.Thead)
}
