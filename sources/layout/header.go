// Package layout holds what delimited text and a workbook's sheet share: finding
// the header below titles, naming the columns, and telling of rows that are not plain data.
package layout

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
)

// Options is what a recipe says about a table's rows.
type Options struct {
	// Header is the line that names the columns, NoHeader, or 0 to find it. Lines above it are skipped.
	Header int
	// KeepBlank makes a row of empty cells a row of nulls, and SkipBlank leaves it out. With neither, the file's layout decides.
	KeepBlank, SkipBlank bool
	// Reject leaves a bad row out, where it would stop the run.
	Reject bool
}

// NoHeader is the Header of a file that starts with data.
const NoHeader = -1

// SampleRows is how many rows at a file's start are looked at to learn its layout.
const SampleRows = 1000

// maxTitles is the most rows with text that are taken for titles.
const maxTitles = 30

// Row is a row near a file's start that is not blank.
type Row struct {
	Line  int
	Cells []string
	// AfterGap says that a blank row stands right above it.
	AfterGap bool
}

// Filled returns the number of cells that have text.
func (r Row) Filled() int {
	count := 0
	for _, cell := range r.Cells {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

// Reach returns the number of cells up to the last that is not empty.
func (r Row) Reach() int {
	reach := len(r.Cells)
	for reach > 0 && r.Cells[reach-1] == "" {
		reach--
	}
	return reach
}

// FindHeader returns the index of the row that names the columns. That is the first,
// unless a later one looks like names, has only titles above it, and fits most rows below it.
func FindHeader(rows []Row) int {
	for at := min(maxTitles, len(rows)-2); at > 0; at-- {
		if isHeader(rows[:at], rows[at], rows[at+1:]) || isHeaderBelowWideTitles(rows[:at], rows[at], rows[at+1:]) {
			return at
		}
	}
	return 0
}

func isHeader(above []Row, header Row, below []Row) bool {
	if header.Filled() < 2 {
		return isLoneHeader(above, header, below)
	}
	if slices.ContainsFunc(above, func(row Row) bool { return !isTitle(row, header) }) {
		return false
	}
	fitting := 0
	for _, row := range below {
		if row.Filled() > 1 && row.Reach() <= len(header.Cells) {
			fitting++
		}
	}
	values := slices.DeleteFunc(slices.Clone(header.Cells), func(cell string) bool { return !isValue(cell) })
	last := above[len(above)-1]
	switch {
	case 2*fitting <= len(below):
		return false
	case header.AfterGap || isComment(last):
		return !isValue(header.Cells[0]) || len(values) < header.Filled() && !slices.ContainsFunc(values, isAmount)
	case len(below) < len(above) || isValue(header.Cells[0]) || slices.ContainsFunc(values, isAmount):
		return false
	case len(last.Cells) >= len(header.Cells) || hasValues(below[0]):
		return true
	}
	// Words alone may be one column whose cells hold the delimiter: a title has spaces, and "Smith, Ann" has one after the comma.
	return strings.Contains(last.Cells[0], " ") && !strings.HasPrefix(header.Cells[1], " ")
}

// isHeaderBelowWideTitles is isHeader for titles that hold the delimiter, such as "Sales, first quarter" or
// "From,2025-01-01". Such titles can be as wide as the header. So the header has to follow a blank row and
// consist of words, and one of its columns has to hold only numbers or dates.
func isHeaderBelowWideTitles(above []Row, header Row, below []Row) bool {
	isSpaced := func(cell string) bool { return strings.HasPrefix(cell, " ") }
	isName := func(cell string) bool {
		return cell != "" && !isSpaced(cell) && !isValue(cell) && !cells.IsPlaceholder([]byte(cell))
	}
	if !header.AfterGap || len(header.Cells) < 2 || slices.ContainsFunc(header.Cells, func(cell string) bool { return !isName(cell) }) {
		return false
	}
	// A first row of plain words is the header, whatever follows.
	first := above[0]
	if first.Filled() > 1 && !slices.ContainsFunc(first.Cells, isSpaced) && (first.Filled() != 2 || !isDate(first.Cells[1])) {
		return false
	}
	for column := range header.Cells {
		lacksValue := func(row Row) bool { return len(row.Cells) != len(header.Cells) || !isValue(row.Cells[column]) }
		isData := func(row Row) bool { return !lacksValue(row) }
		if !slices.ContainsFunc(below, lacksValue) && !slices.ContainsFunc(above[1:], isData) {
			return true
		}
	}
	return false
}

// isLoneHeader is isHeader for one column, where width tells nothing and a blank row may be a null. The header has
// to be a word with only numbers or dates below it. Above it stand comments, or phrases and then a blank row.
func isLoneHeader(above []Row, header Row, below []Row) bool {
	name := strings.TrimSpace(header.Cells[0])
	if len(header.Cells) > 1 || isValue(name) || cells.IsPlaceholder([]byte(name)) ||
		slices.ContainsFunc(below, func(row Row) bool { return len(row.Cells) > 1 || !hasValues(row) }) {
		return false
	}
	return !slices.ContainsFunc(above, func(row Row) bool {
		return !isComment(row) && (!header.AfterGap || !isPhrase(row.Cells[0]) || hasValues(row))
	})
}

func isTitle(row, header Row) bool {
	narrower := row.Reach() < header.Reach()
	switch {
	case row.Filled() >= header.Filled():
		return false
	case isComment(row), header.AfterGap && narrower:
		return true
	}
	return 2*row.Filled() <= header.Filled() && (narrower || header.Filled() > 2)
}

func isPhrase(cell string) bool {
	return strings.ContainsFunc(cell, func(r rune) bool { return r == ' ' || r > unicode.MaxASCII })
}

func isComment(row Row) bool { return strings.HasPrefix(row.Cells[0], "#") }

func hasValues(row Row) bool { return slices.ContainsFunc(row.Cells, isValue) }

func isValue(cell string) bool { return isNumber(cell) || isDate(cell) }

func isDate(cell string) bool {
	var datetime cells.DateTime
	return datetime.Parse(cells.Trim([]byte(cell)))
}

func isNumber(cell string) bool {
	var number cells.Number
	text := cells.Trim([]byte(cell))
	return number.Parse(text, '.') || number.Parse(text, ',')
}

// isAmount reports whether a cell is a number that is no year. Years and dates often name columns.
func isAmount(cell string) bool {
	year, _ := strconv.Atoi(strings.TrimSpace(cell))
	return isNumber(cell) && (year < 1900 || year > 2100)
}

// Names returns a unique name for each cell of a header, and notes those that had to change.
// The blanks around a name are dropped, unless exact says that they are meant.
func Names(
	written []string, exact func(column int) bool, origin engine.Origin, at engine.Position, notes *engine.Notes,
) ([]string, error) {
	if len(written) > rel.MaxColumns {
		return nil, origin.Place(at).
			Errorf("%s are more than the limit of %s", diag.Count(len(written), "column"), diag.Number(rel.MaxColumns))
	}
	written = slices.Clone(written)
	for i, name := range written {
		if trimmed := strings.TrimSpace(name); trimmed != name && !exact(i) && !slices.Contains(written, trimmed) {
			written[i] = trimmed
			notes.Add(at, diag.Countf(1, "column name", "dropped the spaces around %s"))
		}
	}
	names := rel.FreeNames(written)
	for i, name := range names {
		if written[i] == "" {
			notes.Add(at, diag.Notef("column %d has no name, so it is named %q", i+1, name))
		} else if written[i] != name {
			notes.Add(at, diag.Notef("column %d is another %q, so it is named %q", i+1, written[i], name))
		}
	}
	return names, nil
}

// Unnamed returns the names of columns that have no header.
func Unnamed(count int) []string { return rel.FreeNames(make([]string, count)) }

// NoteLoneTitle tells if the header of one column of words may be a title. The gap below it may as well be a null.
func NoteLoneTitle(notes *engine.Notes, origin engine.Origin, rows []Row) {
	if len(rows) > 2 && len(rows[0].Cells) == 1 && isPhrase(rows[0].Cells[0]) && rows[1].AfterGap && !hasValues(rows[1]) &&
		!cells.IsPlaceholder([]byte(rows[1].Cells[0])) {
		notes.Add(origin.At(rows[0].Line), diag.Notef("%s is taken for the column's name", diag.Quote(rows[0].Cells[0])).
			Hintf("if it is a title, give %d as header or --header", rows[1].Line))
	}
}

// NoteTitles tells of the lines above the header.
func NoteTitles(notes *engine.Notes, origin engine.Origin, header int) {
	notes.Add(origin.At(1), diag.Countf(header-1, "line", "skipped %s above the header"))
}
