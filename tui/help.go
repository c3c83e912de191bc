package tui

import (
	"context"
	"slices"
	"strings"

	"decant/tui/theme"
)

// Key is one action, for the manual.
type Key struct {
	Group, Help string
	Keys        []string
}

// Keys returns every action, group by group.
func Keys() (all []Key) {
	// No action is run, so the model needs no session.
	for _, group := range newModel(context.Background(), nil, Start{}).actions {
		for _, a := range group.actions {
			all = append(all, Key{Group: string(group.scope), Help: a.help, Keys: strings.Fields(a.keys)})
		}
	}
	return all
}

// helpLines lists the actions, in as many columns as fit.
func helpLines(table []actionGroup, room int) []string {
	const keysWidth, columnWidth = 22, 76
	columns := max(room/columnWidth, 1)
	width := room / columns
	var lines []string
	for _, group := range table {
		lines = append(lines, "", theme.Accent.Render(string(group.scope)))
		for _, a := range group.actions {
			keys := theme.Wrap(a.keys, keysWidth-2, theme.Strong)
			help := theme.Wrap(a.help, width-keysWidth-4, theme.Plain)
			height := max(len(keys), len(help))
			keys, help = theme.Pad(keys, height), theme.Pad(help, height)
			for i := range height {
				lines = append(lines, "  "+theme.Fit(keys[i], keysWidth)+help[i])
			}
		}
	}
	return sideBySide(lines[1:], columns, width)
}

// sideBySide lays lines out in columns, which break only at blank lines.
func sideBySide(lines []string, columns, width int) []string {
	cut := len(lines) / columns
	blank := slices.Index(lines[cut:], "")
	if blank < 0 {
		return lines
	}
	right := sideBySide(lines[cut+blank+1:], columns-1, width)
	left := theme.Pad(lines[:cut+blank], max(cut+blank, len(right)))
	for i, line := range right {
		left[i] = theme.Fit(left[i], width) + line
	}
	return left
}
