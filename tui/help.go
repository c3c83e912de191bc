package tui

import (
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
	for _, a := range actions() {
		all = append(all, Key{Group: string(a.scope), Help: a.help, Keys: a.keys})
	}
	return all
}

func (m *model) showHelp() tea.Cmd {
	var lines []string
	group := ""
	for _, key := range Keys() {
		if key.Group != group {
			group, lines = key.Group, append(lines, "", theme.Accent.Render(key.Group))
		}
		lines = append(lines, "  "+theme.Strong.Render(theme.Fit(strings.Join(key.Keys, " "), 24))+key.Help)
	}
	return m.push(&pager{title: "Keys", lines: lines[1:]})
}

var keySigns = map[string]string{"down": "↑↓", "]": "[ ]"}

func (m *model) footer() string {
	var parts []string
	for _, a := range actions() {
		if a.footer == "" || !slices.Contains(m.scopes(), a.scope) {
			continue
		}
		key := a.keys[0]
		if sign, ok := keySigns[key]; ok {
			key = sign
		}
		parts = append(parts, theme.Strong.Render(key)+" "+theme.Faint.Render(a.footer))
	}
	return " " + strings.Join(parts, "  ")
}
