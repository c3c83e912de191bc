package layout

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"decant/engine/diag"
)

// Range is a rectangle of cells. A zero edge is open.
type Range struct {
	Lines
	// Left is the index of its first column, and Right that of the column after its last.
	Left, Right int
}

var cellRange = regexp.MustCompile(`^([A-Z]{1,3})?([1-9]\d{0,8})?:([A-Z]{1,3})?([1-9]\d{0,8})?$`)

// ParseRange reads a range as a spreadsheet writes it: B3:F20, B3:F, B:F or 3:20. Empty text is the whole grid.
func ParseRange(text string) (Range, error) {
	if text == "" {
		return Range{}, nil
	}
	if parts := cellRange.FindStringSubmatch(strings.ToUpper(strings.ReplaceAll(text, "$", ""))); parts != nil {
		r := Range{Lines: Lines{number(parts[2]), number(parts[4])}, Left: max(columnNumber(parts[1])-1, 0), Right: columnNumber(parts[3])}
		if (r.Last == 0 || r.First <= r.Last) && (r.Right == 0 || r.Left < r.Right) {
			return r, nil
		}
	}
	return Range{}, diag.About(text, "range is cells such as B3:F20, not %q", text)
}

func (r Range) String() string {
	text := fmt.Sprintf("%s%d:", ColumnName(r.Left), max(r.First, 1))
	if r.Right > 0 {
		text += ColumnName(r.Right - 1)
	}
	if r.Last > 0 {
		text += fmt.Sprint(r.Last)
	}
	return text
}

// Holds reports whether the cell at a column's index and a line is in the range.
func (r Range) Holds(column, line int) bool {
	return r.Left <= column && (r.Right == 0 || column < r.Right) && r.First <= line && (r.Last == 0 || line <= r.Last)
}

// ColumnName returns the letters of the column that has an index.
func ColumnName(column int) string {
	if column < 26 {
		return string(rune('A' + column))
	}
	return ColumnName(column/26-1) + ColumnName(column%26)
}

// columnNumber counts columns from 1. No letters are 0.
func columnNumber(letters string) (column int) {
	for _, letter := range letters {
		column = column*26 + int(letter-'A') + 1
	}
	return column
}

// cut returns the parts of rows that are in the range, without those that are then blank.
func (r Range) cut(rows []Row) (inside []Row) {
	gap := false
	for _, row := range rows {
		if row.Line < r.First || r.Last > 0 && row.Line > r.Last {
			continue
		}
		end := min(cmp.Or(r.Right, len(row.Cells)), len(row.Cells))
		row.Cells = slices.Clip(row.Cells[min(r.Left, end):end])
		row.AfterGap = row.AfterGap || gap
		gap = row.Filled() == 0
		if !gap {
			inside = append(inside, row)
		}
	}
	return inside
}
