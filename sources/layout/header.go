package layout

import (
	"regexp"
	"slices"
)

// span is the indexes of a header's rows. Data starts at end, and with no header, top is that too.
type span struct{ top, end int }

// finder looks for a header among sampled rows, none of which is blank or a rule.
type finder struct {
	rows    []Row
	classes [][]class // of each row, once asked for
	sheet   bool
}

func newFinder(rows []Row, sheet bool) *finder {
	return &finder{rows: rows, classes: make([][]class, len(rows)), sheet: sheet}
}

func (f *finder) classesOf(row int) []class {
	if f.classes[row] == nil {
		for _, cell := range f.rows[row].Cells {
			f.classes[row] = append(f.classes[row], classOf(cell))
		}
	}
	return f.classes[row]
}

func (f *finder) class(row, column int) class {
	if classes := f.classesOf(row); column < len(classes) {
		return classes[column]
	}
	return empty
}

func (f *finder) hasValues(row int) bool { return slices.ContainsFunc(f.classesOf(row), class.isValue) }

// find returns where the header is.
func (f *finder) find() span {
	var found *span
	for last := 0; last < len(f.rows)-1; last++ {
		if !f.hasValues(last+1) || !f.namesColumns(last) {
			continue
		}
		below := f.bodyFrom(last + 1)
		header := span{f.top(last, below), last + 1}
		if f.goesOn(header, below) || !f.onlyTitlesAbove(header, below) {
			continue
		}
		found = &header
		if f.isTable(header, below) {
			break
		}
	}
	if found != nil && f.isTable(*found, f.bodyFrom(found.end)) {
		return *found
	}
	first := f.firstWideRow()
	switch {
	case found != nil && found.end > first:
		return *found
	case f.readsLikeData(first):
		return span{first, first}
	}
	return span{first, first + 1}
}

// goesOn reports whether the values below a header are its last row, as a run of years is.
func (f *finder) goesOn(header span, below body) bool {
	next := header.end
	if !f.namesColumns(next) || !f.isSeries(next) {
		return false
	}
	names := join(f.rows[header.top:next], below.reach)
	isComplete := next-header.top > 1 && !hasRepeats(names) && !slices.Contains(names, "")
	return !isComplete || !f.risesByChance(next)
}

// namesColumns reports whether a row may be a header's last: it stands out from values below it.
func (f *finder) namesColumns(row int) bool {
	if row+1 >= len(f.rows) {
		return false
	}
	if f.hasValues(row) {
		return f.isSeries(row)
	}
	below := f.bodyFrom(row + 1)
	names, _ := f.contrast(row, below)
	return names > 0 && (f.rows[row].Filled() > 1 || f.rows[row].lead() > 0 || f.rows[row+1].Reach() == 1 && below.reach == 1)
}

// readsLikeData reports whether a row has values, and no name, above the values of the rows below it.
func (f *finder) readsLikeData(row int) bool {
	if row >= len(f.rows) || f.isSeries(row) {
		return false
	}
	if !f.hasValues(row) {
		return f.hasWordsOfData(row)
	}
	if row == len(f.rows)-1 {
		return true
	}
	below := f.bodyFrom(row + 1)
	names, values := f.contrast(row, below)
	hasCorner := f.rows[row].lead() == 1 && below.isFilled(0)
	return values > 0 && names == 0 && !hasCorner
}

var code = regexp.MustCompile(`^(\D{1,4})(\d{3,})$`)

// hasWordsOfData is readsLikeData for a row of words. At least three of them come again in their columns, or one is a code like the next.
func (f *finder) hasWordsOfData(at int) bool {
	row, rest := f.rows[at], f.rows[at+1:]
	if names, _ := f.contrast(at, f.bodyFrom(at+1)); names > 0 || len(rest) < 2 {
		return false
	}
	again := 0
	for column := range row.Cells {
		own, next := code.FindStringSubmatch(row.cell(column)), code.FindStringSubmatch(rest[0].cell(column))
		if own != nil && next != nil && own[1] == next[1] && len(own[2]) == len(next[2]) {
			return true
		}
		repeats := func(other Row) bool {
			return other.cell(column) == row.cell(column) && other.cell(0) != "" && !sameCells(other, row)
		}
		if row.cell(column) != "" && slices.ContainsFunc(rest, repeats) {
			again++
		}
	}
	return again >= 3 && 2*again > row.Filled()
}
