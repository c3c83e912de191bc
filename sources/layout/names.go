package layout

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// join returns the names that a header's rows give to at least width columns. A name's parts are joined by a space.
// A blank cell of an upper row takes the one to its left, unless a row above starts a new group there.
func join(rows []Row, width int) []string {
	for _, row := range rows {
		width = max(width, len(row.Cells))
	}
	names := make([]string, width)
	if len(rows) == 1 {
		copy(names, rows[0].Cells)
		return names
	}
	left := make([]string, len(rows))
	for column := range names {
		lowest := -1
		for i, row := range rows {
			if cell := row.cell(column); cell != "" {
				if cell != left[i] {
					clear(left[i:])
				}
				left[i], lowest = cell, i
			}
		}
		names[column] = strings.Join(strings.Fields(strings.Join(slices.Compact(slices.Clone(left[:lowest+1])), " ")), " ")
	}
	return names
}

// uniqueNames returns a name for each column, and notes those that had to change.
// The blanks around a name are dropped, unless it stands in quotes.
func uniqueNames(header Row, origin engine.Origin, notes *engine.Notes) ([]string, error) {
	at, written := origin.At(header.Line), slices.Clone(header.Cells)
	if len(written) > rel.MaxColumns {
		return nil, origin.Place(at).
			Errorf("%s are more than the limit of %s", diag.Count(len(written), "column"), diag.Number(rel.MaxColumns))
	}
	for i, name := range written {
		if trimmed := strings.TrimSpace(name); trimmed != name && !header.isQuoted(i) && (trimmed == "" || !slices.Contains(written, trimmed)) {
			written[i] = trimmed
			notes.Add(at, diag.Countf(1, "column name", "dropped the spaces around %s"))
		}
	}
	names := rel.FreeNames(written)
	for i, name := range names {
		if written[i] != "" && written[i] != name {
			notes.Add(at, diag.Notef("column %d is another %q, so it is named %q", i+1, written[i], name))
		}
	}
	return names, nil
}

// Unnamed returns the names of columns that have no header.
func Unnamed(count int) []string { return rel.FreeNames(make([]string, count)) }

// UnnamedNote tells of the name that the column at an index got for want of one.
func UnnamedNote(column int, name string) diag.Note {
	return diag.Notef("column %d has no name, so it is named %q", column+1, name)
}

// TrailingNote tells of empty cells at the ends of rows that are in no column.
func TrailingNote() diag.Note {
	return diag.Notef("the delimiters at the ends of lines start no column, since no name or value follows them")
}

// findExpected returns the header that has the most of some names, which is the given one unless another has more.
func (f *finder) findExpected(expected []string, given span) span {
	wanted := map[string]bool{}
	for _, name := range expected {
		wanted[fold(name)] = true
	}
	score := func(header span) (count int) {
		for _, name := range rel.FreeNames(join(f.rows[header.top:header.end], 0)) {
			if wanted[fold(name)] && !strings.HasPrefix(name, "column_") {
				count++
			}
		}
		return count
	}
	best, most := given, score(given)
	for top := 0; top < len(f.rows) && most < len(wanted); top++ {
		if f.hasValues(top) && !f.isSeries(top) && !slices.ContainsFunc(f.rows[top].Cells, func(cell string) bool { return wanted[fold(cell)] }) {
			continue
		}
		for end := top + 1; end <= min(top+maxHeaderRows, len(f.rows)); end++ {
			if count := score(span{top, end}); count > most && 2*count >= len(wanted) {
				best, most = span{top, end}, count
			}
		}
	}
	return best
}

// fold leaves out of a name what a file may change without meaning another column.
func fold(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), "")) }

var idNames = []string{"id", "no", "no.", "nr", "n", "#", "index", "row", "rank", "序号", "编号"}

// hasRowNames reports whether rows start with a name of their own that the header leaves out, as R writes them.
func hasRowNames(header Row, rows []Row) bool {
	counts, quoted := true, true
	seen := map[string]bool{}
	for i, row := range rows {
		name := row.cell(0)
		if seen[name] {
			return false
		}
		seen[name] = true
		counts = counts && name == strconv.Itoa(i+1)
		quoted = quoted && row.isQuoted(0) && (classOf(name) != word || classOf(row.cell(1)) != word || row.isQuoted(1))
	}
	first := strings.ToLower(header.cell(0))
	stem := func(name string) string { return strings.TrimRightFunc(name, unicode.IsDigit) }
	namesAlike := header.Reach() > 1 && stem(header.cell(0)) == stem(header.cell(1)) && classOf(rows[0].cell(0)) == word
	isID := slices.Contains(idNames, first) || strings.HasSuffix(first, "id")
	return namesAlike || !isID && (counts || quoted && slices.Contains(rows[0].Quoted, false))
}
