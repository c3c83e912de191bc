package layout

import (
	"slices"
	"strings"
)

// This file tells the titles and details above a table from its header.

func (f *finder) onlyTitlesAbove(header span, below body) bool {
	names := Row{Cells: join(f.rows[header.top:header.end], below.reach), AfterGap: f.rows[header.top].AfterGap}
	for at := range header.top {
		if !f.isTitle(at, header.top, names, below) {
			return false
		}
	}
	return true
}

// isTitle reports whether a row, one of count above a header, is neither another header nor data.
func (f *finder) isTitle(at, count int, header Row, below body) bool {
	row, width := f.rows[at], header.Filled()
	first := row.cell(row.lead())
	switch {
	case isComment(first) && (row.Filled() < width || width == 1 || strings.Contains(first, " ")):
		return true
	case width == 1: // width tells nothing here, and a blank line may be a null
		return header.AfterGap && isPhrase(first) && !f.hasValues(at)
	case 2*row.Filled() <= width && (width > 2 || row.Reach() < header.Reach()), row.isProse() && !below.spaced, header.AfterGap && row.Reach() < header.Reach():
		return true
	case isCaption(first) && (row.Filled() < width || f.hasValues(at) || count > 1 || header.AfterGap):
		return true
	case !f.sheet && len(row.Cells) != below.cells && len(header.Cells) == below.cells && below.rows > 1 && row.Filled() != width:
		return true
	}
	names, values := f.contrast(at, below)
	misplaced := false
	for column, class := range f.classesOf(at) {
		misplaced = misplaced || class.isValue() && below.holdsWords(column)
	}
	isDetail := row.Filled() == 2 && below.holdsValues(0) && f.areDetails(count)
	return isDetail || f.hasValues(at) && !f.isSeries(at) && (misplaced || names >= values && names > 0)
}

// areDetails reports whether the first rows each give a name and what it stands for, as an instrument writes above its readings.
func (f *finder) areDetails(count int) bool {
	stated := 0
	for at := range count {
		if f.class(at, 0) != word {
			return false
		}
		if f.class(at, 1).isValue() {
			stated++
		}
	}
	return count > 1 && stated > 0 && !f.hasValues(count)
}

// isTable reports whether a header has a table below it, and not some details such as an account's number and period.
func (f *finder) isTable(header span, below body) bool {
	if below.reach > 2 {
		return true
	}
	const fewest = 3
	alike := 0
	for at := header.end; at < len(f.rows) && alike < fewest && slices.Equal(f.kinds(at), f.kinds(header.end)); at++ {
		alike++
	}
	return alike == fewest || header.end+alike == len(f.rows) || alike == fewest-1 && f.rows[header.end+alike].AfterGap
}

// kinds is classesOf for which a year is a number.
func (f *finder) kinds(row int) []class {
	kinds := slices.Clone(f.classesOf(row)[:f.rows[row].Reach()])
	for i := range kinds {
		if kinds[i] == year {
			kinds[i] = numeric
		}
	}
	return kinds
}

// firstWideRow goes by width alone, for a table with no values to stand out from. It returns the first row, unless
// that and those after it are titles of a wider one that fits most rows below it.
func (f *finder) firstWideRow() int {
	for at := 1; at < len(f.rows)-1; at++ {
		row, before := f.rows[at], f.rows[at-1]
		if row.Filled() == 1 && len(row.Cells) == 1 && isComment(before.Cells[0]) && !isComment(row.Cells[0]) && f.bodyFrom(at).reach == 1 {
			return at
		}
		if row.Filled() < 2 || row.Filled() <= before.Filled() && !before.isProse() && !isComment(before.Cells[0]) {
			continue
		}
		below := f.bodyFrom(at)
		if !f.onlyTitlesAbove(span{at, at + 1}, below) {
			continue
		}
		if f.startsTable(at, below) {
			return at
		}
	}
	return 0
}

// startsTable reports whether most rows below a row fit it, and it is no odd row of a narrower table.
func (f *finder) startsTable(at int, below body) bool {
	row, before, rest := f.rows[at], f.rows[at-1], f.rows[at+1:]
	fitting := 0
	for _, other := range rest {
		if other.Filled() > 1 && other.Reach() <= len(row.Cells) {
			fitting++
		}
	}
	isSetApart := row.AfterGap || isComment(before.Cells[0])
	switch {
	case 2*fitting <= len(rest), 2*row.Filled() <= below.reach, isComment(row.Cells[0]) && !below.spaced && row.isProse():
		return false
	case f.hasValues(at) && !f.isSeries(at):
		// A header with blank names stands above data as a title does.
		return isSetApart && (at > 1 || isPhrase(f.rows[0].cell(0)) && f.rows[0].Filled() == 1) || at > 1 && before.Filled() == 1 && isPhrase(before.cell(0))
	case isSetApart:
		return true
	case len(rest) < at && !isSentence(before.cell(0)):
		return false
	case len(before.Cells) >= len(row.Cells) || f.sheet:
		return true
	}
	// Words alone may be one column whose cells hold the delimiter: a title has spaces, and "Smith, Ann" has one after the comma.
	return isPhrase(before.Cells[0]) && !row.isProse()
}
