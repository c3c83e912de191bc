package layout

import (
	"slices"
	"strings"

	"decant/engine"
)

// screen picks out the few rows that may be no data, at a cost that a clean file does not notice.
// It goes by the first and last two bytes of the cells in which a label may stand.
type screen struct {
	starts, ends pairSet
	// labelled lists the columns after the first that may hold a total's label.
	labelled []int
}

// pairSet is a set of pairs of bytes, which ignores the case of letters.
type pairSet [1 << 16 / 64]uint64

func pair(a, b byte) uint { return uint(a|0x20)<<8 | uint(b|0x20) }

func (s *pairSet) add(a, b byte) { s[pair(a, b)>>6] |= 1 << (pair(a, b) & 63) }

func (s *pairSet) has(a, b byte) bool { return s[pair(a, b)>>6]>>(pair(a, b)&63)&1 != 0 }

// labelColumns is how many columns at a row's start may hold a total's label beside other text.
const labelColumns = 3

func newScreen(t *Table) *screen {
	s := &screen{}
	starts := []string{byteOrderMark, "  ", "**"}
	for _, sign := range ruleSigns {
		starts = append(starts, strings.Repeat(string(sign), 2), "+"+string(sign), ":"+string(sign), " "+string(sign))
	}
	for _, row := range t.header {
		starts = append(starts, row.Cells[max(row.lead(), 0)], row.cell(row.lead()))
	}
	for label := range labels {
		starts = append(starts, label, " "+label)
	}
	for _, label := range labelParts {
		s.ends.add(label[len(label)-2], label[len(label)-1])
		s.ends.add(label[len(label)-1], ':')
		s.ends.add(label[len(label)-1], ' ')
	}
	for _, start := range starts {
		if start != "" {
			s.starts.add(start[0], start[min(1, len(start)-1)])
		}
	}
	s.starts.add("И"[0], "И"[1])
	s.starts.add("В"[0], "В"[1])
	for column := 1; column < min(labelColumns, len(t.Names)); column++ {
		if t.profile.columns[column].words {
			s.labelled = append(s.labelled, column)
		}
	}
	return s
}

const byteOrderMark = "\ufeff"

func (s *screen) catches(text []byte) bool {
	last := len(text) - 1
	return s.starts.has(text[0], text[min(1, last)]) || s.ends.has(text[max(last-1, 0)], text[last])
}

// oddRows appends the indexes of the rows that need a closer look, in order.
func (s *screen) oddRows(odd []int32, rows *Batch) []int32 {
	if rows.Rows == 0 {
		return odd
	}
	first := rows.Columns[0]
	for row, cell := range first.Cells {
		if cell.Size() == 0 {
			if s.catchesLead(&rows.Batch, row) {
				odd = append(odd, int32(row))
			}
		} else if s.catches(cell.In(first.Data)) {
			odd = append(odd, int32(row))
		}
	}
	sorted := len(odd)
	for _, at := range s.labelled {
		column := rows.Columns[at]
		for row, cell := range column.Cells {
			if cell.Size() > 2 && s.catches(cell.In(column.Data)) && labelIn(cell.In(column.Data)) != unlabelled {
				odd = append(odd, int32(row))
			}
		}
	}
	for _, flaw := range rows.Flaws {
		odd = append(odd, int32(flaw.Row))
	}
	if len(odd) > sorted {
		slices.Sort(odd)
	}
	return slices.Compact(odd)
}

// catchesLead looks at the first cell of a row that has text. A blank row is odd too.
func (s *screen) catchesLead(rows *engine.Batch, row int) bool {
	for i := range rows.Columns {
		if text := rows.Columns[i].Bytes(row); len(text) > 0 {
			return s.catches(text)
		}
	}
	return true
}
