package csv

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"decant/engine"
	"decant/engine/cells"
	"decant/sources/formats/decode"
	"decant/sources/layout"
)

// delimiters are those that detection tries. Of two that fit a file equally well, the earlier wins.
// The comma comes late because it is the likeliest to be part of a cell.
var delimiters = []string{"\t", "\x01", "||", ";", "|", ",", "，", "；"}

// separatorLine is how Excel is told the delimiter.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([^"\r\n])"?[,;\t]*(?:\r\n|\r|\n)`)

// sniffed is a file's start as one dialect reads it.
type sniffed struct {
	Dialect
	layout.Sample
	skipped int
	rows    []layout.Row // from the header on
	// faults holds what is wrong with the quotes of a row, by its line.
	faults map[int]error
	// quoting counts the sound rows that have a quoted cell, and swallowing those in which it holds what look like rows.
	quoting, swallowing int
	// spaced says that every cell after a delimiter starts with a space, unless it is quoted or null.
	spaced bool
	// recut is the line of a header that has another delimiter than the rows, or 0.
	recut int
}

// text is whole lines of a file.
type text struct {
	data   []byte
	line   engine.Position // the first
	origin engine.Origin
	whole  bool // no more follow
}

// detect reads the start of a file in the dialect that fits best, of which a part may be given.
// With find, the header may stand below titles.
func detect(start text, given Dialect, find bool) sniffed {
	with := func(delimiter string) Dialect { return Dialect{delimiter, given.Quote, given.Escape} }
	if given.Delimiter != "" {
		return sniffQuoting(start, given, find)
	}
	var candidates []sniffed
	lines := decode.CountBreaks(start.data)
	for _, delimiter := range delimiters {
		count := bytes.Count(start.data, []byte(delimiter))
		if count == 0 || delimiter == given.Quote {
			continue
		}
		read := sniffQuoting
		if delimiter != "," && 4*count < lines { // it is hardly the one, and not worth several readings
			read = sniff
		}
		if found := read(start, with(delimiter), find); found.splits() {
			candidates = append(candidates, found)
		}
	}
	if candidates == nil {
		candidates = append(candidates, sniffQuoting(start, with(","), find))
	}
	best := slices.MinFunc(candidates, func(a, b sniffed) int {
		return cmp.Or(
			cmp.Compare(b.agreement(), a.agreement()),
			cmp.Compare(a.skipped, b.skipped),
			cmp.Compare(a.oddities(), b.oddities()),
			cmp.Compare(b.rows[0].Filled(), a.rows[0].Filled()),
		)
	})
	if best.Delimiter == "," {
		if at := slices.IndexFunc(candidates, func(s sniffed) bool { return s.skipped <= best.skipped && s.explainsCommas() }); at >= 0 {
			best = candidates[at]
		}
	}
	if blank, found := detectBlanks(start, best, given, find); found {
		return blank
	}
	if best.spaced {
		best.Delimiter += " "
		return sniff(start, best.Dialect, find)
	}
	return best
}

// detectBlanks tries spaces and runs of tabs, where the best of the other delimiters makes no even table.
func detectBlanks(start text, best sniffed, given Dialect, find bool) (sniffed, bool) {
	isTabbed := best.Delimiter == "\t"
	if best.width() > 1 && (best.isEven() || !isTabbed && 2*best.agreement() > 1) || !bytes.ContainsAny(start.data, " \t") {
		return best, false
	}
	if isTabbed && bytes.Contains(start.data, []byte("\t\t")) {
		// Empty cells make runs too, but never a row that is longer than the header, or a gap in that.
		found := sniff(start, Dialect{runsOfTabs, best.Quote, best.Escape}, find)
		isPadded := slices.Contains(best.rows[0].Cells[:best.rows[0].Reach()], "") || best.agreement() < 1
		if isPadded && found.width() > 1 && found.isEven() && found.skipped <= best.skipped {
			return found, true
		}
	}
	for _, delimiter := range []string{" ", runsOfSpaces} {
		found := sniff(start, Dialect{delimiter, given.Quote, given.Escape}, find)
		if found.isSpacedTable() && (delimiter != " " || !isTabbed && !slices.Contains(found.rows[0].Cells, "")) {
			return found, true
		}
	}
	return best, false
}

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	isCode := len(cell) > 1 && cell[0] == '0' && '0' <= cell[1] && cell[1] <= '9'
	return err == nil && !isCode
}

// isSpacedTable reports whether spaces part cells, and not the words of one column: numbers or quotes have to show it.
func (s sniffed) isSpacedTable() bool {
	if len(s.rows) < 2 || s.width() < 2 || !s.isEven() {
		return false
	}
	numbers := s.countColumns(func(cell string) bool { return isNumber(cell) || cell == "" || cell == "NA" })
	if slices.ContainsFunc(s.rows[0].Cells, startsAsNumber) {
		isBelowName := s.skipped == 1 && !s.rows[0].AfterGap && len(s.Rows[0].Cells) < 3 && !strings.HasPrefix(s.Rows[0].Cells[0], "#")
		return 2*numbers > s.width() && !isBelowName
	}
	isShort := s.skipped > len(s.rows) // a few lines of any text may be alike
	return numbers > 1 || !isShort && (numbers > 0 && s.width() > 2 && len(s.rows) > 2 || 2*s.quoting > len(s.rows) && s.quotesWords())
}

func sniff(start text, dialect Dialect, find bool) sniffed {
	found := sniffed{Dialect: dialect, faults: map[int]error{}}
	s := scanner{syntax: dialect.syntax(), data: start.data, line: start.line, origin: start.origin}
	if s.wrapped {
		s.data = bytes.Clone(s.data)
	}
	lastSpaced, lastTight := 0, 0 // the last lines with a cell that starts with a space, and without
	at, width := 0, 0
	for gap := false; at < len(s.data) && !found.Full(); {
		line := s.line
		row := layout.Row{Line: int(line.Line()), AfterGap: gap}
		end, err := s.record(at)
		if err != nil { // if this dialect is chosen, reading the rows reports the error
			if isCut := end == len(s.data) && !start.whole && at > len(s.data)/2; !isCut {
				found.faults[row.Line] = err
				found.Add(layout.Row{Line: row.Line, Cells: []string{`"`}, Quoted: []bool{false}})
			}
			break
		}
		row.Breaks = decode.CountBreaks(bytes.TrimRight(start.data[at:end], "\r\n"))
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
		} else if isQuoting(row) {
			found.quoting++
			if row.Breaks > 0 && s.swallowsRows(width) {
				found.swallowing++
			}
		}
		width = len(row.Cells)
		found.Add(row)
	}
	found.Whole, found.rows = at == len(s.data) && start.whole, found.Rows
	found.recutHeader()
	if find && len(found.rows) > 0 {
		found.skipped = layout.Locate(found.Sample)
		found.rows = found.rows[found.skipped:]
		header := found.rows[0]
		found.spaced = lastTight < header.Line && lastSpaced >= header.Line && slices.ContainsFunc(header.Cells, startsWithSpace)
	}
	return found
}

var wideGap = regexp.MustCompile(`\t+| {2,}`)

// recutHeader mends the line above the first numbers if it names each of their columns, but after a # or with another delimiter.
func (s *sniffed) recutHeader() {
	first := slices.IndexFunc(s.Rows, func(row layout.Row) bool {
		return len(row.Cells) > 1 && !strings.HasPrefix(row.Cells[0], "#") && slices.ContainsFunc(row.Cells, isNumber)
	})
	if first < 1 || s.Rows[first].AfterGap || s.faults[s.Rows[first-1].Line] != nil {
		return
	}
	header, data := &s.Rows[first-1], s.Rows[first]
	if isBlank := strings.TrimSpace(string(s.syntax().delimiter)) == ""; isBlank && header.Cells[0] == "#" && len(header.Cells) == len(data.Cells)+1 {
		header.Cells, header.Quoted = header.Cells[1:], header.Quoted[1:]
		return
	}
	isBelowTable := slices.ContainsFunc(s.Rows[:first], func(row layout.Row) bool { return len(row.Cells) == len(data.Cells) })
	if len(header.Cells) > 1 || header.Quoted[0] || isBelowTable {
		return
	}
	line := strings.TrimSpace(strings.TrimPrefix(header.Cells[0], "# "))
	cuts := [][]string{wideGap.Split(line, -1)}
	if s.Delimiter == "\t" || line != strings.TrimSpace(header.Cells[0]) && len(data.Cells) > 2 {
		cuts = append(cuts, strings.Fields(line))
	}
	for _, delimiter := range delimiters {
		if strings.Count(strings.Join(data.Cells, ""), delimiter) != len(data.Cells)-1 { // or else that is the rows' delimiter too
			cuts = append(cuts, strings.Split(line, delimiter))
		}
	}
	isNoName := func(cell string) bool {
		return cell == "" || startsWithSpace(cell) || startsAsNumber(cell) || strings.ContainsAny(cell, `:"`)
	}
	for _, names := range cuts {
		if len(names) == len(data.Cells) && !slices.ContainsFunc(names, isNoName) {
			header.Cells, header.Quoted, s.recut = names, make([]bool, len(names)), header.Line
			return
		}
	}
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

// width returns the number of the header's cells.
func (s sniffed) width() int {
	if len(s.rows) == 0 {
		return 0
	}
	return len(s.rows[0].Cells)
}

// oddities counts what had to be assumed to read the file this way.
func (s sniffed) oddities() int {
	count := min(s.recut, 1)
	if !s.IsUsual() {
		count++
	}
	return count
}

// explainsCommas reports whether another delimiter makes an even table in which each comma is punctuation or a decimal mark.
// Without such a mark, only tabs or a header with semicolons tell it from a list in a cell of a file with ", " between cells.
func (s sniffed) explainsCommas() bool {
	if s.Delimiter == "," || len(s.rows) < 2 || s.unevenRows() > 0 {
		return false
	}
	hasMarks := false
	for _, row := range s.rows {
		for _, cell := range row.Cells {
			if strings.Count(cell, ",") == strings.Count(cell, ", ") {
				continue
			}
			if !hasMark(cells.Trim([]byte(cell)), ',') {
				return false
			}
			hasMarks = true
		}
	}
	hasDigits := func(cell string) bool { return strings.ContainsAny(cell, "0123456789") }
	return hasMarks || s.Delimiter == "\t" || s.Delimiter == ";" && !slices.ContainsFunc(s.rows[0].Cells, hasDigits)
}

// unevenRows counts the rows that have a fault or another length than the header, down to the last that has its length.
// Notes may follow that one.
func (s sniffed) unevenRows() (count int) {
	const notes = 5
	end := len(s.rows)
	for end > max(2, len(s.rows)-notes) && s.rows[end-1].AfterGap && len(s.rows[end-1].Cells) < s.width() {
		end--
	}
	for _, row := range s.rows[:end] {
		if len(row.Cells) != s.width() && s.faults[row.Line] == nil {
			count++
		}
	}
	return count + len(s.faults)
}

// isEven reports whether nearly all rows have one length, which is the header's or, as R writes them, one more.
func (s sniffed) isEven() bool {
	return 20*s.unevenRows() <= len(s.rows) || s.headerLacksOneName() && (s.Delimiter != " " && s.Delimiter != runsOfSpaces || isQuoting(s.rows[0]))
}

// headerLacksOneName reports whether every row has one cell more than a header of several.
func (s sniffed) headerLacksOneName() bool {
	return s.width() > 1 && len(s.rows) > 1 && !slices.ContainsFunc(s.rows[1:], func(row layout.Row) bool { return len(row.Cells) != s.width()+1 })
}

// splits reports whether the delimiter parts the header and, unless it is the usual one, at least half of the rows.
func (s sniffed) splits() bool {
	if s.width() < 2 {
		return false
	}
	whole := 0
	for _, row := range s.rows[1:] {
		if len(row.Cells) == 1 {
			whole++
		}
	}
	return s.Delimiter == "," || s.Delimiter == "\t" || 2*whole < len(s.rows)
}

// agreement returns the share of rows that have the header's cells. A header that is one name short is taken at its word.
func (s sniffed) agreement() float64 {
	if s.headerLacksOneName() {
		return 1
	}
	agreeing, header := 0, s.rows[0]
	for _, row := range s.rows {
		if len(row.Cells) >= header.Reach() && row.Reach() <= len(header.Cells) && len(row.Cells) > 1 {
			agreeing++
		}
	}
	return float64(agreeing) / float64(len(s.rows))
}
