package tui

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/tui/theme"
)

// Key is one action, for the manual.
type Key struct {
	Group, Help string
	Keys        []string
}

// Keys returns every action, group by group.
func Keys() (all []Key) {
	table := actions()
	rank := func(a action) int { return slices.IndexFunc(table, func(b action) bool { return a.scope == b.scope }) }
	for _, a := range slices.SortedStableFunc(slices.Values(table), func(a, b action) int { return rank(a) - rank(b) }) {
		all = append(all, Key{Group: string(a.scope), Help: a.help, Keys: a.keys})
	}
	return all
}

func (m *model) showHelp() tea.Cmd {
	const keysWidth, columnWidth = 22, 76
	columns := max((m.width-2)/columnWidth, 1)
	width := (m.width - 2) / columns
	var lines []string
	group := ""
	for _, key := range Keys() {
		if key.Group != group {
			group, lines = key.Group, append(lines, "", theme.Accent.Render(key.Group))
		}
		names := theme.Wrap(strings.Join(key.Keys, " "), keysWidth-2, theme.Strong)
		help := theme.Wrap(key.Help, width-keysWidth-4, theme.Plain)
		height := max(len(names), len(help))
		for i, name := range padded(names, height) {
			lines = append(lines, "  "+theme.Fit(name, keysWidth)+padded(help, height)[i])
		}
	}
	return m.push(&pager{title: "Keys", lines: sideBySide(lines[1:], columns, width)})
}

// sideBySide lays lines out in columns, which break only at blank lines.
func sideBySide(lines []string, columns, width int) []string {
	cut := len(lines) / columns
	blank := slices.Index(lines[cut:], "")
	if blank < 0 {
		return lines
	}
	left, right := slices.Clone(lines[:cut+blank]), sideBySide(lines[cut+blank+1:], columns-1, width)
	left = padded(left, max(len(left), len(right)))
	for i, line := range right {
		left[i] = theme.Fit(left[i], width) + line
	}
	return left
}

var keySigns = map[string]string{"down": "↑↓", "right": "←→", "]": "[ ]"}

// footer names the keys that work now. Where they do not all fit, help and quit stay and the last of the others go.
func (m *model) footer() string {
	var hints, always []string
	for _, a := range actions() {
		if a.footer == "" || !slices.Contains(m.scopes(), a.scope) {
			continue
		}
		key := cmp.Or(keySigns[a.keys[0]], a.keys[0])
		if hint := theme.Strong.Render(key) + " " + theme.Faint.Render(a.footer); key == "?" || key == "q" {
			always = append(always, hint)
		} else {
			hints = append(hints, hint)
		}
	}
	for ; ; hints = hints[:len(hints)-1] {
		if line := " " + strings.Join(slices.Concat(hints, always), "  "); len(hints) == 0 || theme.Width(line) <= m.width {
			return line
		}
	}
}
