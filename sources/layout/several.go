package layout

import (
	"slices"
)

// tablesIn returns the range of each table, if the rows hold several. header is that of the first.
func (f *finder) tablesIn(header span, whole bool) []Range {
	if beside := f.tablesBeside(header); beside != nil {
		return beside
	}
	var tables []Range
	for header.end > header.top && header.end < len(f.rows) {
		next, end := f.nextTable(header)
		table := Range{Lines: Lines{f.rows[header.top].Line, f.rows[end-1].Line}, Left: f.rows[header.top].lead()}
		for _, row := range f.rows[header.top:end] {
			table.Left, table.Right = min(table.Left, row.lead()), max(table.Right, row.Reach())
		}
		if end == len(f.rows) && (!whole || len(tables) > 0) { // the last table may grow
			table.Last = 0
		}
		tables, header = append(tables, table), next
	}
	if len(tables) < 2 {
		return nil
	}
	return tables
}

// nextTable returns the header of a table that stands below another, and the index at which the upper one ends.
// A blank row parts them, and they have other names.
func (f *finder) nextTable(upper span) (header span, end int) {
	names := f.rows[upper.end-1]
	for gap := upper.end + 1; gap < len(f.rows); gap++ {
		if !f.rows[gap].AfterGap || f.hasValues(gap) && !f.isSeries(gap) {
			continue
		}
		at := gap
		for at < len(f.rows) && f.rows[at].Filled() == 1 {
			at++
		}
		for last := at; last < min(at+maxHeaderRows, len(f.rows)-2) && !sameCells(f.rows[last], names); last++ {
			if f.hasValues(last) && !f.isSeries(last) {
				break
			}
			below := f.bodyFrom(last + 1)
			columns, _ := f.contrast(last, below)
			isFull := f.rows[last].Filled() >= below.reach-1 && !slices.ContainsFunc(f.rows[last].Cells, isCaption)
			if f.hasValues(last+1) && f.namesColumns(last) && isFull && below.rows > 1 && f.isTable(span{at, last + 1}, below) &&
				(columns > 1 || f.hasValues(last) || below.reach != names.Reach() || f.class(last, 0) == word && at > gap || below.reach == 2) {
				return span{at, last + 1}, gap
			}
		}
	}
	return span{}, len(f.rows)
}

// tablesBeside returns the ranges of tables that an empty column parts. One table may have such a column too,
// so each has to start with a column of labels, and they have to end in different rows.
func (f *finder) tablesBeside(header span) []Range {
	if header.end == header.top || header.end >= len(f.rows) {
		return nil
	}
	var lastRows []int // for each column, the line of its last cell
	for _, row := range f.rows[header.top:] {
		isWide := row.Filled() > 1
		for column := range row.Reach() {
			if column == len(lastRows) {
				lastRows = append(lastRows, 0)
			}
			if row.cell(column) != "" && isWide {
				lastRows[column] = row.Line
			}
		}
	}
	below := f.bodyFrom(header.end)
	var tables []Range
	for left := 0; left < len(lastRows); left++ {
		right := left
		for right < len(lastRows) && lastRows[right] > 0 {
			right++
		}
		if right == left {
			continue
		}
		if right-left < 2 || len(tables) > 0 && !below.holdsWords(left) || f.rows[header.end].cell(left) == "" {
			return nil
		}
		tables = append(tables, Range{Lines{f.rows[header.top].Line, slices.Max(lastRows[left:right])}, left, right})
		left = right
	}
	if len(tables) < 2 || !slices.ContainsFunc(tables, func(table Range) bool { return table.Last != tables[0].Last }) {
		return nil
	}
	return tables
}

// sameCells reports whether two rows have the same text, apart from blanks around it.
func sameCells(a, b Row) bool {
	for column := range max(len(a.Cells), len(b.Cells)) {
		if a.cell(column) != b.cell(column) {
			return false
		}
	}
	return true
}
