package grid

import "slices"

// place gives the columns their slots. Those that are pinned to the left never crowd the chief one out.
func (g *Grid) place(width int) {
	g.gutter = 0
	if len(g.marks.rows) > 0 {
		g.gutter = gap
	}
	x := g.gutter
	add := func(column int) {
		size := min(g.width(column), width-x)
		g.slots = append(g.slots, slot{column, x, size})
		x += size + gap
	}
	pinned, first, last := g.plan(width - x)
	forChief := min(g.width(first), width/3)
	for _, column := range pinned {
		if x+g.width(column)+gap+forChief > width {
			break
		}
		add(column)
	}
	g.pinnedSlots = len(g.slots)
	least := 0
	if g.pinnedSlots > g.fixed() { // What a step writes stands right beside what it reads.
		least = first
	} else if g.pinnedSlots > 0 {
		least = g.pinnedSlots
	}
	if least == len(g.Result.Columns) {
		return
	}
	if first != last {
		g.scroll(last, least, width-x)
	}
	g.scroll(first, least, width-x)
	for column := g.left; column < len(g.Result.Columns) && width-x >= minWidth; column++ {
		add(column)
	}
	// Long text in the last column takes the room that is left.
	final := &g.slots[len(g.slots)-1]
	_, chosen := g.chosen[g.Result.Columns[final.column].Name]
	if final.column == len(g.Result.Columns)-1 && g.widths[final.column] == usualMaxWidth && !chosen {
		final.width = width - final.x
	}
}

// plan returns the columns to pin, and the first and last of those to scroll to. The first is the chief one.
func (g *Grid) plan(width int) (pinned []int, first, last int) {
	pinned = g.Result.Columns.All()[:min(g.fixed(), len(g.Result.Columns))]
	written, read := g.focused()
	if len(written) == 0 {
		return pinned, g.Column, g.Column
	}
	first, last = slices.Min(written), slices.Max(written)
	from := slices.Min(append(read, first))
	if len(pinned) == 0 && g.fit(from, last, width) {
		return nil, from, last
	}
	for _, column := range read {
		if column >= g.fixed() && column < first {
			pinned = append(pinned, column)
		}
	}
	return pinned, first, last
}

// fit reports whether the columns from one to another fit in a width.
func (g *Grid) fit(from, to, width int) bool {
	for column := from; column <= to && width >= -gap; column++ {
		width -= g.width(column) + gap
	}
	return width >= -gap
}

// scroll moves the window over the columns from least on, as little as it takes to show one of them.
func (g *Grid) scroll(to, least, width int) {
	to = max(to, least)
	first, used := to, g.width(to)
	for first > max(min(g.left, to), least) && used+gap+g.width(first-1) <= width {
		first--
		used += gap + g.width(first)
	}
	for last := to + 1; last < len(g.Result.Columns) && used <= width; last++ {
		used += gap + g.width(last)
	}
	// Any room to spare shows what lies to the left.
	for ; first > least && used+gap+g.width(first-1) <= width; first-- {
		used += gap + g.width(first-1)
	}
	g.left = first
}

// fixed returns the number of first columns that do not scroll.
func (g *Grid) fixed() int { return max(g.frozen, g.Lead) }
