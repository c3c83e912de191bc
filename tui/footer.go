package tui

import (
	"cmp"
	"slices"
	"strings"

	"decant/tui/theme"
)

// footerKey returns how the footer writes an action's first key. Where that is one of a pair, it stands for both.
func footerKey(a action) string {
	key, _, _ := strings.Cut(a.keys, " ")
	return cmp.Or(map[string]string{"down": "↑↓", "right": "←→", "]": "[ ]"}[key], key)
}

// footer names the keys that work now. Where they do not all fit, help and quit stay and the last of the others go.
func (m *model) footer() string {
	var hints, always []string
	groups := m.activeGroups()
	if m.ui.dialogs.Top() == nil && m.inspector.top() != nil {
		slices.Reverse(groups) // Its own keys matter more than the grid's.
	}
	for _, group := range groups {
		for _, a := range group.actions {
			if a.footer == "" || a.offered != nil && !a.offered() {
				continue
			}
			key := footerKey(a)
			hint := theme.Strong.Render(key) + " " + theme.Faint.Render(a.footer)
			if key == "?" || key == "q" {
				always = append(always, hint)
			} else {
				hints = append(hints, hint)
			}
		}
	}
	for {
		line := " " + strings.Join(slices.Concat(hints, always), "  ")
		if len(hints) == 0 || theme.Width(line) <= m.ui.width {
			return line
		}
		hints = hints[:len(hints)-1]
	}
}
