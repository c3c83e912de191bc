package csv

import (
	"bytes"
	"slices"
	"strings"

	"decant/sources/layout"
)

// sniffQuoting reads a file's start with a delimiter, and with the quoting that is given or else fits.
// RFC 4180 holds unless the rows speak against it.
func sniffQuoting(start text, given Dialect, find bool) sniffed {
	usual := sniff(start, given, find)
	delimiter := given.syntax().delimiter
	holds := func(part string) bool { return bytes.Contains(start.data, []byte(part)) }
	with := func(quote, escape string) sniffed {
		return sniff(start, Dialect{given.Delimiter, quote, escape}, find)
	}
	if given.Quote == "" && usual.quoting == 0 && (holds(string(delimiter)+"'") || holds("\n'")) {
		if single := withEscapes(start, with("'", given.Escape), find); single.quotesText(usual) {
			return single
		}
	}
	best := withEscapes(start, usual, find)
	if given.Quote == "" && best.hasWrappedRows() {
		if rows := with(aroundRows, best.Escape); rows.unevenRows() == 0 && rows.width() > 1 {
			return rows
		}
	}
	if len(best.faults) == 0 && best.swallowing == 0 {
		return best
	}
	if given.Quote == "" {
		if plain := withEscapes(start, with(none, given.Escape), find); plain.hasPlainQuotes(best) {
			return plain
		}
	}
	if given.Escape == "" && given.Quote != none && len(best.faults) > 0 {
		loose := with(given.Quote, none)
		if len(loose.faults) == 0 && loose.unevenRows() <= best.unevenRows()-len(best.faults) {
			return loose
		}
	}
	return best
}

// withEscapes returns the reading in which backslashes escape, if it is clearly the right one, and otherwise the one given.
func withEscapes(start text, plain sniffed, find bool) sniffed {
	if plain.Escape != "" || bytes.IndexByte(start.data, '\\') < 0 {
		return plain
	}
	dialect := plain.Dialect
	dialect.Escape = backslash
	escaped := sniff(start, dialect, find)
	if len(escaped.faults) > 0 {
		return plain
	}
	strays, controls := countEscapes(start.data, dialect.syntax())
	mends := escaped.unevenRows() == 0 && plain.unevenRows() > 0
	if len(plain.faults) > 0 && escaped.width() > 1 || (len(plain.faults) > 0 || strays == 0) && mends ||
		strays == 0 && escaped.unevenRows() <= plain.unevenRows() && plain.writesNulls(controls > 0) {
		return escaped
	}
	return plain
}

// countEscapes counts the backslashes that escape nothing, and those that escape something other than a null.
func countEscapes(data []byte, s syntax) (strays, others int) {
	for {
		_, rest, _ := bytes.Cut(data, []byte{'\\'})
		switch {
		case len(rest) == 0:
			return strays, others
		case s.escapeOf(rest[0]) != "":
			others++
		case rest[0] != 'N' || !s.endsCell(rest, 1):
			strays++
		}
		data = rest[1:]
	}
}

// writesNulls reports whether \N clearly stands for no value: beside other escapes, among quoted cells, or several times among numbers.
func (s sniffed) writesNulls(hasEscapes bool) bool {
	amongNumbers := 0
	for column := range s.width() {
		var nulls, quoted, numbers, words int
		for _, row := range s.rows[1:] {
			switch {
			case column >= len(row.Cells) || row.Cells[column] == "":
			case row.Quoted[column]:
				quoted++
			case row.Cells[column] == `\N`:
				nulls++
			case startsAsNumber(row.Cells[column]):
				numbers++
			default:
				words++
			}
		}
		if nulls > 0 && (hasEscapes || words == 0 && s.quotesWords()) {
			return true
		}
		if words == 0 && quoted == 0 {
			amongNumbers += nulls
		}
	}
	return amongNumbers > 1
}

func startsAsNumber(cell string) bool {
	cell = strings.TrimLeft(cell, " +-.")
	return cell != "" && '0' <= cell[0] && cell[0] <= '9'
}

// quotesWords reports whether the rows below the first have all their words in quotes, and there are some.
func (s sniffed) quotesWords() (some bool) {
	for _, row := range s.rows[min(1, len(s.rows)):] {
		for i, cell := range row.Cells {
			if !row.Quoted[i] && !startsAsNumber(cell) && !slices.Contains([]string{"", `\N`, "NULL", "NA", "?", "true", "false"}, cell) {
				return false
			}
			some = some || row.Quoted[i] && !startsAsNumber(cell)
		}
	}
	return some
}

func isQuoting(row layout.Row) bool { return slices.Contains(row.Quoted, true) }

// quotesText reports whether this reading's quote is one, given the reading in which it is a plain character.
func (s sniffed) quotesText(plain sniffed) bool {
	if len(s.faults) > 0 || s.swallowing > 0 || s.quoting == 0 || s.unevenRows() > plain.unevenRows() {
		return false
	}
	return s.unevenRows() == 0 && plain.unevenRows() > 0 || s.width() > 1 && s.quoting > 1 && (s.quotesWords() || !slices.Contains(s.rows[0].Quoted, false))
}

// hasPlainQuotes reports whether quotes are characters like any other, given the reading in which they are not.
// Commas and semicolons are so often in cells that their files are expected to quote, so one odd quote there is a fault.
func (s sniffed) hasPlainQuotes(quoted sniffed) bool {
	isQuoted := func(cell string) bool { return len(cell) > 1 && cell[0] == '"' && cell[len(cell)-1] == '"' }
	if s.unevenRows() > 0 || s.width() < 2 || slices.ContainsFunc(s.rows[0].Cells, func(cell string) bool { return strings.HasPrefix(cell, `"`) }) {
		return false
	}
	whole, odd := 0, 0 // the rows with a cell in quotes, and with other quotes
	for _, row := range s.rows {
		if slices.ContainsFunc(row.Cells, isQuoted) {
			whole++
		} else if slices.ContainsFunc(row.Cells, func(cell string) bool { return strings.Contains(cell, `"`) }) {
			odd++
		}
	}
	switch isExpected := strings.ContainsAny(s.Delimiter, ",;"); {
	case len(quoted.faults) == 0: // the file is valid as it is
		return !isExpected && whole == 0 && quoted.swallowing == quoted.quoting && s.hasNumberColumn()
	case isExpected:
		return whole == 0 && odd > 1 && quoted.quoting == quoted.swallowing
	}
	return odd > 0 && (whole <= odd || 10*whole < len(s.rows))
}

// hasNumberColumn reports whether some column has a number in every row below the first.
func (s sniffed) hasNumberColumn() bool { return s.countColumns(startsAsNumber) > 0 }

// countColumns counts the columns whose cells below the first row all meet a condition.
func (s sniffed) countColumns(meets func(cell string) bool) (count int) {
	for column := range s.width() {
		if !slices.ContainsFunc(s.rows[1:], func(row layout.Row) bool { return column < len(row.Cells) && !meets(row.Cells[column]) }) {
			count++
		}
	}
	return count
}

// hasWrappedRows reports whether rows may stand in one pair of quotes each: all of them, or some in a wider table.
func (s sniffed) hasWrappedRows() bool {
	delimiter := string(s.syntax().delimiter)
	isWrapped := func(row layout.Row) bool {
		return len(row.Cells) == 1 && isQuoting(row) && row.Breaks == 0 && strings.Count(row.Cells[0], delimiter) > strings.Count(row.Cells[0], delimiter+" ")
	}
	if len(s.rows) < 2 || len(s.faults) > 0 {
		return false
	}
	// Without a name for each, the parts are one value, such as 1,5 or a pair of coordinates.
	isHeader := isWrapped(s.rows[0]) && (!startsAsNumber(s.rows[0].Cells[0]) || strings.Count(s.rows[0].Cells[0], delimiter) > 2)
	return (s.width() > 1 || isHeader) && slices.ContainsFunc(s.rows[1:], isWrapped)
}

// swallowsRows reports whether the last record has a quoted cell whose lines are as wide as the table's rows.
// It may then be a stray quote that has paired with a later one.
func (s *scanner) swallowsRows(width int) bool {
	for column, cell := range s.cells {
		text := cell.In(s.data)
		if width < 2 || bytes.Count(text, s.delimiter) < width-1 || !bytes.ContainsAny(text, "\r\n") || !s.isQuoted(column) || bytes.IndexByte(text, s.quote) >= 0 {
			continue
		}
		lines := bytes.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' })
		fitting := 0
		for i, line := range lines {
			cells := bytes.Count(line, s.delimiter) + 1
			if i == 0 {
				cells += column
			}
			if i == len(lines)-1 {
				cells += len(s.cells) - 1 - column
			}
			isProse := s.delimiter[0] == ',' && !s.spaced && bytes.Contains(line, []byte(", "))
			if cells == width && !isProse {
				fitting++
			}
		}
		if fitting > 1 && 2*fitting > len(lines) {
			return true
		}
	}
	return false
}
