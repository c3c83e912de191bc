package tui

import (
	"slices"
	"strings"

	"decant/tui/theme"
)

// tabBar is the line that names the tables. A recipe with one table has none.
type tabBar struct {
	labels       []tabLabel // Those in view.
	current      string
	first        int  // The index of the first table in view.
	moreToFollow bool // Some tables are out of view to the right.
}

type tabLabel struct {
	table, text string
}

// layout scrolls the current table into view.
func (b *tabBar) layout(tables []string, current string, width int) {
	const mostNameWidth, arrows = 24, 2
	var all []tabLabel
	for _, table := range tables {
		text := theme.Clip(table, mostNameWidth)
		if table == current { // Brackets show it where reversed text does not.
			all = append(all, tabLabel{table, "[" + text + "]"})
		} else {
			all = append(all, tabLabel{table, " " + text + " "})
		}
	}
	// end returns the index after the last label that fits behind a first one.
	end := func(first int) int {
		room := width - arrows
		for i, label := range all[first:] {
			room -= theme.Width(label.text) + 1
			if room < 0 {
				return first + max(i, 1)
			}
		}
		return len(all)
	}
	at := max(slices.Index(tables, current), 0)
	b.first = min(b.first, at)
	for at < len(all) && end(b.first) <= at {
		b.first++
	}
	for b.first > 0 && end(b.first-1) == len(all) {
		b.first--
	}
	b.labels, b.current, b.moreToFollow = all[b.first:end(b.first)], current, end(b.first) < len(all)
}

func (b *tabBar) view(width int) []string {
	if len(b.labels) == 0 {
		return nil
	}
	var parts []string
	for _, label := range b.labels {
		style := theme.Plain
		if label.table == b.current {
			style = theme.Accent
		}
		parts = append(parts, style.Render(label.text))
	}
	before, after := " ", ""
	if b.first > 0 {
		before = theme.Accent.Render("‹")
	}
	if b.moreToFollow {
		after = theme.Accent.Render(" ›")
	}
	line := before + strings.Join(parts, " ") + after
	hint := theme.Strong.Render("tab") + theme.Faint.Render(" next table ")
	if theme.Width(line+hint) < width {
		line = theme.Spread(line, hint, width)
	}
	return []string{line}
}

// tableAt returns the table whose label is at a column of the screen.
func (b *tabBar) tableAt(x int) (table string, ok bool) {
	for _, label := range b.labels {
		x -= 1 + theme.Width(label.text)
		if x < 0 {
			return label.table, true
		}
	}
	return "", false
}
