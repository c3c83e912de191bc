package csv

import (
	"slices"
	"strings"

	"decant/sources/layout"
)

// Likeness is how much a text looks like delimited text.
type Likeness uint8

// The degrees of likeness.
const (
	Unlike    Likeness = iota
	List               // one column, of values or under a name
	Spaced             // cells between spaces, which may as well be aligned
	Delimited          // cells between other delimiters
)

// LikenessOf judges the whole lines that a text starts with.
func LikenessOf(start []byte) Likeness {
	found := detect(text{data: start, line: 1}, Dialect{}, true)
	switch {
	case separatorLine.Match(start):
		return Delimited
	case len(found.rows) == 0:
		return List
	case found.Delimiter == " " || found.Delimiter == runsOfSpaces:
		return Spaced
	case found.width() > 1 && found.isTable():
		return Delimited
	case found.isList():
		return List
	}
	return Unlike
}

// nameWords is the most words of a usual name.
const nameWords = 3

func isWordy(cell string) bool { return len(strings.Fields(cell)) > nameWords }

// share returns the share of the rows from the header on that meet a condition.
func (s sniffed) share(meets func(layout.Row) bool) float64 {
	count := 0
	for _, row := range s.rows {
		if meets(row) {
			count++
		}
	}
	return float64(count) / float64(len(s.rows))
}

// isTable reports whether the delimiters are no punctuation. Below a row of names, uneven rows are a table's faults.
func (s sniffed) isTable() bool {
	header := s.rows[0]
	isProse := func(row layout.Row) bool {
		return strings.HasSuffix(s.Delimiter, " ") && slices.ContainsFunc(row.Cells, isWordy) || strings.ContainsAny(s.Delimiter, ",;") &&
			slices.ContainsFunc(row.Cells[1:], func(cell string) bool { return startsWithSpace(cell) && isWordy(cell) })
	}
	if !slices.ContainsFunc(header.Cells, isWordy) && header.Filled() > 1 && s.skipped <= len(s.rows) {
		isSplit := func(row layout.Row) bool { return len(row.Cells) > 1 || s.faults[row.Line] != nil }
		return 2*s.share(isSplit) >= 1
	}
	isFilled := func(row layout.Row) bool { return row.Filled() > 1 }
	return s.agreement() >= 0.8 && 2*s.share(isFilled) >= 1 && !isProse(header) && (s.skipped == 0 || len(s.rows) > 1)
}

// isList reports whether the text starts with one word, or with a few above lines that are mostly short too.
func (s sniffed) isList() bool {
	s.rows = slices.DeleteFunc(slices.Clone(s.Rows), func(row layout.Row) bool { return strings.HasPrefix(row.Cells[0], "#") })
	if len(s.rows) == 0 {
		return false
	}
	if s.width() == 1 && (isQuoting(s.rows[0]) || s.faults[s.rows[0].Line] != nil) {
		return true
	}
	name := strings.Join(s.rows[0].Cells, " ")
	isLong := func(row layout.Row) bool { return len(strings.Fields(strings.Join(row.Cells, " "))) > 2*nameWords }
	switch words := len(strings.Fields(name)); {
	case words == 1:
		return !strings.HasSuffix(name, ":")
	case words > nameWords || strings.ContainsAny(name, "[=") || strings.Contains(name, ": "):
		return len(s.rows) > 1 && s.share(func(row layout.Row) bool { return isNumber(row.Cells[0]) }) >= 0.5
	}
	return 2*s.share(isLong) < 1
}
