package form

import (
	"math"
	"slices"
)

func (f *Form) focusOn(c *cell) {
	if list, ok := f.focus.control.(lister); ok {
		list.settle()
	}
	f.focus = c
}

// Focus moves to the first input of the named field, and unfolds the form if that is needed.
func (f *Form) Focus(name string) {
	for _, p := range f.parts {
		if p.path[0] == name {
			f.unfolded = f.unfolded || p.folded && p.isBlank()
			f.focusOn(p.rows[0][0])
			return
		}
	}
}

// Reveal is Focus, and scrolls the field to the top, so that its other inputs show too.
func (f *Form) Reveal(name string) {
	f.Focus(name)
	f.window.top = math.MaxInt32
}

// FocusMissing moves to an input that has yet to be filled in, and reports whether the form should wait for it.
// A required field that is left empty in focus is not waited for, so that accepting can say what is wrong.
func (f *Form) FocusMissing() bool {
	for _, b := range f.builders {
		if c := b.unfinished(); c != nil {
			f.focusOn(c)
			return true
		}
	}
	if missing(f.focus.part) {
		return false
	}
	at := slices.IndexFunc(f.parts, missing)
	if at >= 0 {
		f.focusOn(f.parts[at].rows[0][0])
	}
	return at >= 0
}

func (f *Form) rows() (rows [][]*cell) {
	for _, p := range f.shownParts() {
		rows = append(rows, f.shownRows(p)...)
	}
	return rows
}

// stops returns the inputs that tab goes through. A blank row is one stop, so that a table is soon left.
func (f *Form) stops() (cells []*cell) {
	for _, row := range f.rows() {
		if blank(row) && !slices.Contains(row[1:], f.focus) {
			row = row[:1]
		}
		cells = append(cells, row...)
	}
	return cells
}

// Step moves the focus by some inputs, round the ends. Going on from the last one unfolds the form.
func (f *Form) Step(by int) {
	cells := f.stops()
	if slices.Index(cells, f.focus)+by >= len(cells) {
		f.unfolded = true
		cells = f.stops()
	}
	f.focusOn(cells[(slices.Index(cells, f.focus)+by+len(cells))%len(cells)])
}

// StepRow moves the focus by some rows, round the ends, or the cursor within text that wraps. Going on from the last row unfolds the form.
func (f *Form) StepRow(by int) {
	if text, ok := f.focus.control.(*paragraph); ok && text.moveLine(by) {
		f.focus.proposed = false
		return
	}
	hasFocus := func(row []*cell) bool { return slices.Contains(row, f.focus) }
	rows := f.rows()
	if slices.IndexFunc(rows, hasFocus)+by >= len(rows) {
		f.unfolded = true
		rows = f.rows()
	}
	at := slices.IndexFunc(rows, hasFocus)
	next := rows[(at+by+len(rows))%len(rows)]
	column := 0
	if next[0].part == f.focus.part && !blank(next) {
		column = slices.Index(rows[at], f.focus)
	}
	f.focusOn(next[column])
}
