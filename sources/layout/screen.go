package layout

import (
	"bytes"
	"slices"
	"strings"

	"decant/engine/cells"
	"decant/sources/content"
)

// screen picks out the few rows that may be no data, at a cost that a clean file does not notice.
// It looks at the first and last two bytes of the cells in which a label may stand, and at a whole cell only if those match.
type screen struct {
	starts, ends pairSet
	// names holds the first cell of each row of the header.
	names []string
	// nameStarts holds their first bytes, and nameSizes has a bit for the size of each, modulo 64.
	nameStarts pairSet
	nameSizes  uint64
	// labelled lists the columns after the first that may hold a total's label.
	labelled []int
}

// pairSet is a set of pairs of bytes.
type pairSet [1 << 16 / 64]uint64

// add adds a pair, and the same with either byte in any other case that an ASCII letter has.
func (s *pairSet) add(first, second byte) {
	cases := func(c byte) []byte {
		if (c|0x20)-'a' < 26 {
			return []byte{c | 0x20, c &^ 0x20}
		}
		return []byte{c}
	}
	for _, a := range cases(first) {
		for _, b := range cases(second) {
			s[uint(a)<<2|uint(b)>>6] |= 1 << (b & 63)
		}
	}
}

func (s *pairSet) has(a, b byte) bool { return s[uint(a)<<2|uint(b)>>6]>>(b&63)&1 != 0 }

func newScreen(t *Table) *screen {
	s := &screen{}
	starts := []string{content.BOM, "  ", "**"}
	for _, sign := range ruleSigns {
		starts = append(starts, strings.Repeat(string(sign), 2), "+"+string(sign), ":"+string(sign), " "+string(sign))
	}
	for _, row := range t.header {
		s.names = append(s.names, row.cell(row.lead()))
		for _, name := range []string{row.Cells[max(row.lead(), 0)], row.cell(row.lead())} {
			if name != "" {
				s.nameStarts.add(name[0], name[min(1, len(name)-1)])
				s.nameSizes |= 1 << (len(name) % 64)
			}
		}
	}
	for label := range labels {
		starts = append(starts, label, strings.ToUpper(label), " "+label)
	}
	for _, label := range labelParts {
		for _, label := range []string{label, strings.ToUpper(label)} {
			s.ends.add(label[len(label)-2], label[len(label)-1])
		}
		s.ends.add(label[len(label)-1], ':')
		s.ends.add(label[len(label)-1], ' ')
	}
	for _, start := range starts {
		if start != "" {
			s.starts.add(start[0], start[min(1, len(start)-1)])
		}
	}
	for column := 1; column < min(t.profile.labelColumns, len(t.Names)); column++ {
		if t.profile.columns[column].words {
			s.labelled = append(s.labelled, column)
		}
	}
	return s
}

func (s *screen) catches(text []byte) bool {
	last := len(text) - 1
	return s.starts.has(text[0], text[min(1, last)]) || s.ends.has(text[max(last-1, 0)], text[last])
}

// mayBeName reports whether a first cell may be the header's, perhaps padded.
// Its first bytes would not tell, since ids often start as their column's name does.
func (s *screen) mayBeName(text []byte) bool {
	return (s.nameSizes>>(len(text)%64)&1 != 0 || text[len(text)-1] == ' ') && s.nameStarts.has(text[0], text[min(1, len(text)-1)])
}

// startsOddRow reports whether a row's first cell is blank, a piece of a rule, the header's, or a total's label.
func (s *screen) startsOddRow(text []byte) bool {
	text = cells.Trim(text)
	if len(text) == 0 || (text[0]|0x20)-'a' >= 26 && text[0]-'0' > 9 &&
		(bytes.HasPrefix(text, []byte(content.BOM)) || len(bytes.TrimLeft(text, ruleSigns+ruleJoints)) == 0) {
		return true
	}
	for _, name := range s.names {
		if name == string(text) {
			return true
		}
	}
	return mayHaveStem(text) && labelIn(text) != unlabelled
}

// oddRows appends the indexes of the rows that need a closer look, in order.
func (s *screen) oddRows(odd []int32, rows *Batch) []int32 {
	if rows.Rows == 0 {
		return odd
	}
	first := rows.column(0)
	for row, cell := range first.Cells {
		text := cell.In(first.Data)
		if len(text) == 0 {
			text = leadOf(rows, row)
		}
		if len(text) == 0 || (s.catches(text) || s.mayBeName(text)) && s.startsOddRow(text) {
			odd = append(odd, int32(row))
		}
	}
	sorted := len(odd)
	for _, at := range s.labelled {
		column := rows.column(at)
		for row, cell := range column.Cells {
			if text := cell.In(column.Data); len(text) > 2 && s.catches(text) && mayHaveStem(text) && labelIn(text) != unlabelled {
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

// leadOf returns the first cell of a row that is not empty, or nothing.
func leadOf(rows *Batch, row int) []byte {
	for i := range rows.Columns {
		if text := rows.text(i, row); len(text) > 0 {
			return text
		}
	}
	return nil
}
