package layout

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sample is the rows at the start of a grid, from which its layout is found.
type Sample struct {
	Rows []Row
	// Whole says that the grid has no more rows.
	Whole bool
	// Sheet says that a row has no length of its own, so cells beyond the header's are in unnamed columns.
	Sheet bool

	wide int // the rows that have several cells with text
}

// sampleRows is how many rows are looked at. Lines with one cell do not count, since they may be a long notice.
const sampleRows = 1000

// Add adds a row that is not blank. The format bounds the bytes that it looks at.
func (s *Sample) Add(row Row) {
	s.Rows = append(s.Rows, row)
	if row.Filled() > 1 && !isComment(row.Cells[0]) || len(row.Cells) == 1 && !isPhrase(row.Cells[0]) {
		s.wide++
	}
}

// Full reports whether the sample needs no more rows.
func (s *Sample) Full() bool { return s.wide >= sampleRows }

// Row is a row near a grid's start.
type Row struct {
	Line int
	// Breaks is how many line breaks its cells hold, in a text.
	Breaks int
	Cells  []string
	// AfterGap says that a blank row stands right above it.
	AfterGap bool
	// Quoted says which cells stand in quotes. It may be nil.
	Quoted []bool
}

// Filled returns the number of cells that have text.
func (r Row) Filled() int {
	count := 0
	for _, cell := range r.Cells {
		if !isBlank(cell) {
			count++
		}
	}
	return count
}

// Reach returns the number of cells up to the last that has text.
func (r Row) Reach() int {
	reach := len(r.Cells)
	for reach > 0 && isBlank(r.Cells[reach-1]) {
		reach--
	}
	return reach
}

// lead returns the index of the first cell that has text, or -1.
func (r Row) lead() int {
	return slices.IndexFunc(r.Cells, func(cell string) bool { return !isBlank(cell) })
}

// cell returns a column's trimmed text.
func (r Row) cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return strings.TrimSpace(r.Cells[column])
}

func (r Row) isQuoted(column int) bool { return column < len(r.Quoted) && r.Quoted[column] }

// isProse reports whether a row is a sentence that was cut at its commas.
func (r Row) isProse() bool {
	return r.Reach() > 1 && slices.ContainsFunc(r.Cells[1:], func(cell string) bool { return !isBlank(cell) && cell[0] == ' ' })
}

// isRule reports whether a row is a line of dashes or the like. Cells that are all - or -- stand for missing values.
func (r Row) isRule() bool {
	long := false
	for column := range r.Cells {
		cell := r.cell(column)
		if strings.Trim(cell, ruleSigns+ruleJoints) != "" {
			return false
		}
		long = long || utf8.RuneCountInString(strings.Trim(cell, " :")) >= 3 && strings.ContainsAny(cell, ruleSigns)
	}
	return long
}

// A rule is drawn with ruleSigns, which ruleJoints may part.
const ruleSigns, ruleJoints = "-=_─═`", " +|:"

func isBlank(cell string) bool { return strings.TrimSpace(cell) == "" }

func isComment(cell string) bool {
	return strings.HasPrefix(cell, "#") && !strings.HasPrefix(cell, "# of ") || strings.HasPrefix(cell, "//")
}

func isPhrase(cell string) bool {
	return strings.ContainsFunc(cell, func(r rune) bool { return r == ' ' || r > unicode.MaxASCII })
}

// isSentence reports whether a cell is longer than names and labels are.
func isSentence(cell string) bool {
	const words, characters = 4, 10
	han := 0
	for _, r := range cell {
		if unicode.Is(unicode.Han, r) {
			han++
		}
	}
	return len(strings.Fields(cell)) >= words || han >= characters
}

// isCaption reports whether a cell introduces or states a detail, as "Account:" and "户名：张三" do.
func isCaption(cell string) bool {
	return strings.HasSuffix(cell, ":") || strings.Contains(cell, "：") || strings.Contains(cell, ": ")
}
