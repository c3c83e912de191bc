package fixed

import (
	"bytes"
	"slices"

	"decant/sources/formats/decode"
)

// These bound what is looked at.
const (
	sampleLines = 1000
	widest      = 4000
)

// What stands at a position of a line.
const (
	space  = ' '
	bar    = '|'
	digit  = '0'
	letter = 'a'
)

// shape is a line with a byte for each position.
type shape []byte

func shapeOf(line []byte, r ruler) (s shape) {
	for len(line) > 0 && len(s) < widest {
		size, width := r.next(line)
		kind := byte(letter)
		switch c := line[0]; {
		case isSpace(c):
			kind = space
		case barAt(line) > 0:
			kind = bar
		case '0' <= c && c <= '9':
			kind = digit
		}
		for range width {
			s = append(s, kind)
		}
		line = line[size:]
	}
	return bytes.TrimRight(s, " ")
}

func (s shape) at(position int) byte {
	if position < 0 || position >= len(s) {
		return space
	}
	return s[position]
}

// in returns the text within a span.
func (s shape) in(c span) []byte { return bytes.TrimSpace(s[min(c.from, len(s)):min(c.to, len(s))]) }

func (s shape) hasWideGap() bool { return bytes.Contains(bytes.TrimSpace(s), []byte("  ")) }

// isValue reports whether a part of a shape starts with a digit, perhaps after a sign.
func isValue(text []byte) bool {
	return len(text) > 0 && text[0] == digit || len(text) > 1 && text[0] == letter && text[1] == digit && len(text) > 2
}

func (s shape) hasValues() bool { return slices.ContainsFunc(bytes.Fields(s), isValue) }

// span is some positions, without to.
type span struct{ from, to int }

// spansOf returns the runs of positions at which some line has text.
func spansOf(lines []shape) (spans []span) {
	var used []bool
	for _, line := range lines {
		used = append(used, make([]bool, max(len(line)-len(used), 0))...)
		for at, kind := range line {
			used[at] = used[at] || kind != space
		}
	}
	for at, isUsed := range used {
		if isUsed && (at == 0 || !used[at-1]) {
			spans = append(spans, span{from: at})
		}
		if isUsed {
			spans[len(spans)-1].to = at + 1
		}
	}
	return spans
}

// bridges reports whether a line has text right across a gap, at least least wide, between two spans.
func (s shape) bridges(spans []span, least int) bool {
	for i := 1; i < len(spans); i++ {
		from, to := spans[i-1].to, spans[i].from
		if to-from >= least && to <= len(s) && !bytes.Contains(s[from-1:min(to+1, len(s))], []byte("  ")) && (least > 1 || s[from] != space) {
			return true
		}
	}
	return false
}

// finding is the columns of a text, and how well they show.
type finding struct {
	Columns
	// isClear says that the text is more likely a table than anything else, and isBoxed that it is drawn as one.
	isClear, isBoxed bool
	// misfits counts the places at which a line of the table crosses an edge.
	misfits int
}

// Find returns the aligned columns of the whole lines that a text starts with. It has no edges if the text shows none.
func Find(start []byte) Columns { return find(start).Columns }

func find(start []byte) finding {
	found := findIn(start, ruler{unit: Characters})
	if !slices.ContainsFunc(start, func(c byte) bool { return c >= 0x80 }) {
		return found
	}
	shown := findIn(start, ruler{unit: Display})
	if shown.isBoxed && !found.isBoxed || shown.misfits < found.misfits || shown.misfits == found.misfits && len(shown.Edges) >= len(found.Edges) {
		return shown
	}
	return found
}

func findIn(start []byte, r ruler) finding {
	var paragraphs [][]shape // parted by blank lines and rules
	var count int
	apart, isDrawn := true, false
	for _, line := range decode.Lines(start) {
		s := shapeOf(line, r)
		if len(s) == 0 || isRule(line) {
			apart, isDrawn = true, isDrawn || bytes.ContainsAny(line, "+┼╋╬╪")
			continue
		}
		if apart {
			paragraphs, apart = append(paragraphs, nil), false
		}
		paragraphs[len(paragraphs)-1] = append(paragraphs[len(paragraphs)-1], s)
		if s.hasWideGap() || slices.Contains(s, bar) {
			count++
		}
		if count == sampleLines {
			break
		}
	}
	found := finding{Columns: Columns{Unit: r.unit, Aligned: true}}
	if all := slices.Concat(paragraphs...); isDrawn {
		found.findBars(all)
	}
	if !found.isBoxed && paragraphs != nil {
		found.findGaps(paragraphs)
	}
	return found
}

// findBars takes for edges the bars of the first line that shares them with most that have any.
func (f *finding) findBars(lines []shape) {
	const titles = 5
	lines = slices.DeleteFunc(lines, func(s shape) bool { return !slices.Contains(s, bar) })
	for _, header := range lines[:min(len(lines), titles)] {
		var edges []int
		for at, kind := range header {
			if kind == bar && len(bytes.TrimSpace(header[:at])) > 0 {
				edges = append(edges, at)
			}
		}
		misfits := 0
		for _, line := range lines {
			if slices.ContainsFunc(edges, func(at int) bool { return line.at(at) != bar }) {
				misfits++
			}
		}
		if header[len(header)-1] != bar {
			edges = append(edges, len(header))
		}
		if len(edges) > len(f.Edges) && (2*misfits < len(lines) || f.Edges == nil && len(lines) < titles) {
			f.Edges, f.misfits, f.isBoxed, f.isClear = edges, misfits, true, true
		}
	}
}

// tableOf returns the lines that share the columns of the longest paragraph, from the header on.
func tableOf(paragraphs [][]shape) (table []shape) {
	isRow := func(s shape) bool { return s.hasWideGap() }
	rowsOf := func(p []shape) []shape {
		return slices.DeleteFunc(slices.Clone(p), func(s shape) bool { return !isRow(s) })
	}
	longest, most := 0, 0
	for i, paragraph := range paragraphs {
		rows := rowsOf(paragraph)
		count := 2 * len(rows)
		if len(rows) > 0 && len(spansOf(rows[len(rows)-1:])) > 2 {
			count += len(rows) + 1 // the details above a table come in pairs
		}
		if count > most {
			longest, most = i, count
		}
	}
	core := paragraphs[longest]
	rows := rowsOf(core)
	if len(rows) == 0 {
		return nil
	}
	// A title may stand right above the header, and a note right below the last row.
	const titles = 10
	for at := min(titles, len(rows)-2); at > 0; at-- {
		if !rows[at].hasValues() && rows[at+1].hasValues() && slices.ContainsFunc(rows[:at], func(s shape) bool { return s.bridges(spansOf(rows[at:]), 2) }) {
			core = core[slices.IndexFunc(core, func(s shape) bool { return &s[0] == &rows[at][0] }):]
			rows = rows[at:]
			break
		}
	}
	spans := spansOf(rows)
	fits := func(s shape) bool { return !s.bridges(spans, 1) && len(spansOf([]shape{s})) > 1 }
	if longest > 0 && rows[0].hasValues() || longest > 0 && len(paragraphs[longest-1]) == 1 {
		above := paragraphs[longest-1]
		if header := above[len(above)-1]; isRow(header) && !header.bridges(spans, 2) {
			table = append(table, header)
		}
	}
	hasHeader := len(rows) > 1 && !rows[0].hasValues() && rows[1].hasValues()
	for _, line := range core {
		if isRow(line) || fits(line) && (table != nil || !hasHeader && len(bytes.Fields(line)) >= len(spans)) {
			table = append(table, line)
		}
	}
	for _, line := range slices.Concat(paragraphs[longest+1:]...) {
		if isRow(line) && fits(line) {
			table = append(table, line)
		}
	}
	return table
}

func (f *finding) findGaps(paragraphs [][]shape) {
	table := tableOf(paragraphs)
	if len(table) == 0 {
		return
	}
	var header shape
	rows := table
	if first := table[0]; len(table) > 1 && 2*countOf(bytes.Fields(first), isValue) < max(countOf(bytes.Fields(table[1]), isValue), 1) {
		header, rows = first, table[1:]
	}
	columns := columnsOf(header, rows, splitAtNumbers(splitAtNames(spansOf(table), header, table), header, rows))
	if len(columns) < 2 {
		return
	}
	wide := 0
	for i, right := range columns[1:] {
		left := columns[i]
		edge := right.from
		if gap := right.from - left.to; gap > 1 {
			wide++
			if endsEvenly(rows, right) { // its cells grow to the left
				edge = left.to + gap/2
				if endsEvenly(rows, left) {
					edge = left.to + 1
				}
			}
		}
		f.Edges = append(f.Edges, edge)
		f.misfits += countOf(table, func(s shape) bool { return s.at(edge-1) != space && s.at(edge) != space })
	}
	f.Edges = append(f.Edges, columns[len(columns)-1].to)
	isNamed := header != nil && !slices.ContainsFunc(columns, func(c span) bool { return len(bytes.Fields(header.in(c))) > 4 })
	isMost := 2*len(table) > len(slices.Concat(paragraphs...)) || len(table) > 2 && isNamed && len(columns) > 2
	f.isClear = len(table) > 1 && isMost && 2*f.misfits < len(table) && (isNamed || header == nil && (wide > 1 || wide == len(columns)-1))
}

func countOf[T any](list []T, meets func(T) bool) (count int) {
	for _, item := range list {
		if meets(item) {
			count++
		}
	}
	return count
}

// endsEvenly reports whether a column is aligned at its right. Where its cells are equally long, numbers are taken to be.
func endsEvenly(rows []shape, c span) bool {
	filled := countOf(rows, func(s shape) bool { return len(s.in(c)) > 0 })
	right := countOf(rows, func(s shape) bool { return s.at(c.to-1) != space })
	left := countOf(rows, func(s shape) bool { return s.at(c.from) != space })
	return filled > 0 && (right > left || right == filled && countOf(rows, func(s shape) bool { return isValue(s.in(c)) }) == filled)
}

// splitAtNames parts a span between two names that stand far apart. The few rows that have joined them are then bad rows.
func splitAtNames(spans []span, header shape, table []shape) (split []span) {
	for _, c := range spans {
		names := spansOf([]shape{header})
		for i := 1; i < len(names); i++ {
			from, to := names[i-1].to, names[i].from
			if to-from < 2 || from <= c.from || to >= c.to {
				continue
			}
			best, fewest := to, len(table)
			for at := to; at >= from; at-- {
				if count := countOf(table, func(s shape) bool { return s.at(at-1) != space && s.at(at) != space }); count < fewest {
					best, fewest = at, count
				}
			}
			split, c.from = append(split, span{c.from, best}), best
		}
		split = append(split, c)
	}
	return split
}

// splitAtNumbers parts a span at a space between names, if most rows end a right-aligned number there and go on after the space.
func splitAtNumbers(spans []span, header shape, rows []shape) (split []span) {
	for _, c := range spans {
		for at := c.from + 1; at < c.to-1; at++ {
			isParted := func(s shape) bool { return s.at(at-1) != space && s.at(at) == space && s.at(at+1) != space }
			endsNumber := func(s shape) bool { return isParted(s) && s.at(at-1) == digit }
			isIndented := func(s shape) bool { return endsNumber(s) && s.at(c.from) == space }
			if isParted(header) && 2*countOf(rows, endsNumber) > len(rows) && slices.ContainsFunc(rows, isIndented) {
				split, c.from = append(split, span{c.from, at}), at+1
			}
		}
		split = append(split, c)
	}
	return split
}

// columnsOf joins the spans that are parts of one column: the words of a cell or a name, or a name and the numbers beside it.
func columnsOf(header shape, rows []shape, spans []span) (columns []span) {
	filled := func(c span) int { return countOf(rows, func(s shape) bool { return len(s.in(c)) > 0 }) }
	isNamed := func(c span) bool { return len(header.in(c)) > 0 }
	holdsValues := func(c span) bool {
		return filled(c) > 0 && 2*countOf(rows, func(s shape) bool { return isValue(s.in(c)) }) > filled(c)
	}
	for i, right := range spans {
		if i == 0 {
			columns = append(columns, right)
			continue
		}
		left := &columns[len(columns)-1]
		gap := right.from - left.to
		standsApart := func(s shape) bool {
			return len(s.in(*left)) > 0 && len(s.in(right)) > 0 && (s.at(left.to-1) == space || s.at(right.from) == space)
		}
		var joins bool
		switch {
		case gap == 0:
		case header != nil && !isNamed(right):
			joins = gap == 1 || filled(*left) == 0 || 2*filled(right) <= len(rows)
		case gap > 1:
		case filled(right) == 0 || filled(*left) == 0:
			joins = !standsApart(header)
		default:
			joins = !standsApart(header) && !slices.ContainsFunc(rows, standsApart) && !holdsValues(spans[i-1]) && !holdsValues(right)
		}
		if joins {
			left.to = right.to
		} else {
			columns = append(columns, right)
		}
	}
	return columns
}
