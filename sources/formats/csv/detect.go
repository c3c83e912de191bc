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

// delimiters are those that are found unasked. Of two that fit a file equally
// the earlier wins, and a comma is the likeliest to be part of a cell.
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

// detect returns the sniffed that fits the start of a file best. With find, the header may stand below titles.
func detect(start []byte, line int, delimiter string, find bool) sniffed {
	if delimiter != "" {
		return sniff(start, line, delimiter, find)
	}
	var candidates []sniffed
	for _, delimiter := range delimiters {
		if !bytes.Contains(start, []byte(delimiter)) {
			continue
		}
		if l := sniff(start, line, delimiter, find); l.splits() {
			candidates = append(candidates, l)
		}
	}
	if candidates == nil {
		return sniff(start, line, ",", find)
	}
	best := slices.MinFunc(candidates, func(a, b sniffed) int {
		return cmp.Or(cmp.Compare(b.agreement(), a.agreement()), cmp.Compare(a.skipped, b.skipped), cmp.Compare(b.rows[0].Filled(), a.rows[0].Filled()))
	})
	if best.spaced {
		return sniff(start, line, best.delimiter+" ", find)
	}
	return best
}

func sniff(start []byte, line int, delimiter string, find bool) sniffed {
	l := sniffed{delimiter: delimiter}
	s := scanner{syntax: syntaxOf(delimiter), data: start, line: engine.Position(line)}
	lastSpaced, lastTight := 0, 0 // the last lines with a cell that starts with a space, and without
	for at, gap := 0, false; at < len(start) && len(l.rows) < layout.SampleRows; {
		row := layout.Row{Line: int(s.line), AfterGap: gap}
		var err error
		at, err = s.record(at)
		if err != nil { // the reading reports it, if this is the delimiter
			l.rows = append(l.rows, layout.Row{Line: row.Line, Cells: []string{`"`}})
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
		l.rows = append(l.rows, row)
	}
	if find && len(l.rows) > 0 {
		l.skipped = layout.FindHeader(l.rows)
		l.rows = l.rows[l.skipped:]
		l.spaced = lastTight < l.rows[0].Line && lastSpaced >= l.rows[0].Line && slices.ContainsFunc(l.rows[0].Cells, startsWithSpace)
	}
	return l
}

func startsWithSpace(cell string) bool { return strings.HasPrefix(cell, " ") }

// splits reports whether the delimiter parts the header and, unless it is the usual one, at least half of the rows.
func (l sniffed) splits() bool {
	if len(l.rows) == 0 || len(l.rows[0].Cells) < 2 {
		return false
	}
	whole := 0
	for _, row := range l.rows[1:] {
		if len(row.Cells) == 1 {
			whole++
		}
	}
	return l.delimiter == "," || l.delimiter == "\t" || 2*whole < len(l.rows)
}

// agreement returns the share of rows that have the header's cells.
func (l sniffed) agreement() float64 {
	agreeing, header := 0, l.rows[0]
	for _, row := range l.rows {
		if len(row.Cells) >= header.Reach() && row.Reach() <= len(header.Cells) && len(row.Cells) > 1 {
			agreeing++
		}
	}
	return float64(agreeing) / float64(len(l.rows))
}

// columns returns the number of columns, and of the delimiters that end a line without starting one.
// named is the number of the header's cells up to its last name.
func (l sniffed) columns(named, cells int) (width, trailing int) {
	width, fewest := named, 0
	for i, row := range l.rows[1:] {
		width = max(width, min(row.Reach(), cells))
		if row.Reach() > cells {
			return cells, 0
		}
		if i == 0 || len(row.Cells) < fewest {
			fewest = len(row.Cells)
		}
	}
	// Only when every row has more than the header, since one that has may hold a stray delimiter.
	return width, max(cells, fewest) - width
}
