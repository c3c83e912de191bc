package csv

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"decant/engine"
	"decant/sources/layout"
)

// delimiters are those that detection tries. Of two that fit a file equally well, the earlier wins.
// The comma comes late because it is the likeliest to be part of a cell.
var delimiters = []string{"\t", "\x01", "||", ";", "|", ",", "，", "；"}

// separatorLine is how Excel is told the delimiter.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([^"\r\n])"?[,;\t]*(?:\r\n|\r|\n)`)

// sniffed is a file's start as one delimiter reads it.
type sniffed struct {
	delimiter string
	skipped   int
	rows      []layout.Row // from the header on
	// spaced says that every cell after a delimiter starts with a space, unless it is quoted or null.
	spaced bool
}

// detect reads the start of a file with the given delimiter, or else with the one that fits best.
// With find, the header may stand below titles.
func detect(start []byte, line int, delimiter string, find bool) sniffed {
	if delimiter != "" {
		return sniff(start, line, delimiter, find)
	}
	var candidates []sniffed
	for _, delimiter := range delimiters {
		if !bytes.Contains(start, []byte(delimiter)) {
			continue
		}
		if found := sniff(start, line, delimiter, find); found.splits() {
			candidates = append(candidates, found)
		}
	}
	if candidates == nil {
		return sniff(start, line, ",", find)
	}
	best := slices.MinFunc(candidates, func(a, b sniffed) int {
		return cmp.Or(
			cmp.Compare(b.agreement(), a.agreement()),
			cmp.Compare(a.skipped, b.skipped),
			cmp.Compare(b.rows[0].Filled(), a.rows[0].Filled()),
		)
	})
	if best.spaced {
		return sniff(start, line, best.delimiter+" ", find)
	}
	return best
}

func sniff(start []byte, line int, delimiter string, find bool) sniffed {
	found := sniffed{delimiter: delimiter}
	s := scanner{syntax: syntaxOf(delimiter), data: start, line: engine.Position(line)}
	lastSpaced, lastTight := 0, 0 // the last lines with a cell that starts with a space, and without
	for at, gap := 0, false; at < len(start) && len(found.rows) < layout.SampleRows; {
		row := layout.Row{Line: int(s.line), AfterGap: gap}
		var err error
		at, err = s.record(at)
		if err != nil { // if this delimiter is chosen, reading the rows reports the error
			found.rows = append(found.rows, layout.Row{Line: row.Line, Cells: []string{`"`}})
			break
		}
		gap = s.reach() == 0 || s.isBlankLine()
		if gap {
			continue
		}
		row.Cells = s.texts()
		for i := 1; i < len(row.Cells); i++ {
			if s.isQuoted(i) || row.Cells[i] == "" {
				continue
			}
			if row.Cells[i][0] == ' ' {
				lastSpaced = row.Line
			} else {
				lastTight = row.Line
			}
		}
		if s.flaw != "" {
			row.Cells = row.Cells[:1]
		}
		found.rows = append(found.rows, row)
	}
	if find && len(found.rows) > 0 {
		found.skipped = layout.FindHeader(found.rows)
		found.rows = found.rows[found.skipped:]
		header := found.rows[0]
		found.spaced = lastTight < header.Line && lastSpaced >= header.Line && slices.ContainsFunc(header.Cells, startsWithSpace)
	}
	return found
}

func startsWithSpace(cell string) bool { return strings.HasPrefix(cell, " ") }

// splits reports whether the delimiter parts the header and, unless it is the usual one, at least half of the rows.
func (s sniffed) splits() bool {
	if len(s.rows) == 0 || len(s.rows[0].Cells) < 2 {
		return false
	}
	whole := 0
	for _, row := range s.rows[1:] {
		if len(row.Cells) == 1 {
			whole++
		}
	}
	return s.delimiter == "," || s.delimiter == "\t" || 2*whole < len(s.rows)
}

// agreement returns the share of rows that have the header's cells.
func (s sniffed) agreement() float64 {
	agreeing, header := 0, s.rows[0]
	for _, row := range s.rows {
		if len(row.Cells) >= header.Reach() && row.Reach() <= len(header.Cells) && len(row.Cells) > 1 {
			agreeing++
		}
	}
	return float64(agreeing) / float64(len(s.rows))
}

// columns returns the number of columns, and of the delimiters that end a line without starting one.
// named is the number of the header's cells up to its last name.
func (s sniffed) columns(named, cells int) (width, trailing int) {
	width, fewest := named, 0
	for i, row := range s.rows[1:] {
		width = max(width, min(row.Reach(), cells))
		if row.Reach() > cells {
			return cells, 0
		}
		if i == 0 || len(row.Cells) < fewest {
			fewest = len(row.Cells)
		}
	}
	// Delimiters past the header's count as trailing only if every row has them. In a single row, one may be a stray.
	return width, max(cells, fewest) - width
}
