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
	layout.Sample
	skipped int
	rows    []layout.Row // from the header on
	// faults holds what is wrong with the quotes of a row, by its line.
	faults map[int]error
	// spaced says that every cell after a delimiter starts with a space, unless it is quoted or null.
	spaced bool
}

// text is whole lines of a file.
type text struct {
	data   []byte
	line   engine.Position // the first
	origin engine.Origin
}

// detect reads the start of a file with the given delimiter, or else with the one that fits best.
// With find, the header may stand below titles.
func detect(start text, delimiter string, find bool) sniffed {
	if delimiter != "" {
		return sniff(start, delimiter, find)
	}
	var candidates []sniffed
	for _, delimiter := range delimiters {
		if !bytes.Contains(start.data, []byte(delimiter)) {
			continue
		}
		if found := sniff(start, delimiter, find); found.splits() {
			candidates = append(candidates, found)
		}
	}
	if candidates == nil {
		return sniff(start, ",", find)
	}
	best := slices.MinFunc(candidates, func(a, b sniffed) int {
		return cmp.Or(
			cmp.Compare(b.agreement(), a.agreement()),
			cmp.Compare(a.skipped, b.skipped),
			cmp.Compare(b.rows[0].Filled(), a.rows[0].Filled()),
		)
	})
	if best.spaced {
		return sniff(start, best.delimiter+" ", find)
	}
	return best
}

func sniff(start text, delimiter string, find bool) sniffed {
	found := sniffed{delimiter: delimiter, faults: map[int]error{}}
	s := scanner{syntax: syntaxOf(delimiter), data: start.data, line: start.line, origin: start.origin}
	lastSpaced, lastTight := 0, 0 // the last lines with a cell that starts with a space, and without
	at := 0
	for gap := false; at < len(s.data) && !found.Full(); {
		line := s.line
		row := layout.Row{Line: int(line.Line()), AfterGap: gap}
		end, err := s.record(at)
		if err != nil { // if this delimiter is chosen, reading the rows reports the error
			found.faults[row.Line] = err
			found.Add(layout.Row{Line: row.Line, Cells: []string{`"`}})
			break
		}
		row.Breaks = countBreaks(bytes.TrimRight(s.data[at:end], "\r\n"))
		at, gap = end, s.reach() == 0
		if gap {
			continue
		}
		row.Cells = s.texts()
		for i, cell := range row.Cells {
			row.Quoted = append(row.Quoted, s.isQuoted(i))
			if i == 0 || s.isQuoted(i) || cell == "" {
				continue
			}
			if cell[0] == ' ' {
				lastSpaced = row.Line
			} else {
				lastTight = row.Line
			}
		}
		if s.flaw != "" {
			found.faults[row.Line] = start.origin.Place(line).Errorf("%s", s.flaw)
			row.Cells = row.Cells[:1]
		}
		found.Add(row)
	}
	found.Whole, found.rows = at == len(s.data), found.Rows
	if find && len(found.rows) > 0 {
		found.skipped = layout.Locate(found.Sample)
		found.rows = found.rows[found.skipped:]
		header := found.rows[0]
		found.spaced = lastTight < header.Line && lastSpaced >= header.Line && slices.ContainsFunc(header.Cells, startsWithSpace)
	}
	return found
}

// faultIn returns what is wrong with the quotes in some lines, if anything.
func (s sniffed) faultIn(lines layout.Lines) error {
	for line := lines.First; line <= lines.Last; line++ {
		if s.faults[line] != nil {
			return s.faults[line]
		}
	}
	return nil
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
