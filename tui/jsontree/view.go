package jsontree

import (
	"cmp"
	"slices"
	"strings"

	"decant/tui/theme"
)

// Layout scrolls the cursor into view.
func (t *Tree) Layout(height int) {
	nodes := t.visible()
	t.top = theme.Window(t.top, slices.Index(nodes, t.cursor), len(nodes), max(height-1, 1))
}

// View draws the tree in at most height lines, the last of which is the path under the cursor.
func (t *Tree) View(width, height int) (lines []string) {
	nodes := t.visible()
	shown := nodes[t.top:min(t.top+max(height-1, 1), len(nodes))]
	names := make([]string, len(shown))
	column := 0
	for i, n := range shown {
		names[i] = strings.Repeat(" ", min(n.depth, width/4)) + n.box() + " "
		names[i] += theme.Clip(n.label, width-theme.Width(names[i])-3)
		column = max(column, min(theme.Width(names[i]), width*3/5))
	}
	for i, n := range shown {
		marker, style := "  ", theme.Plain
		if n == t.cursor {
			marker, style = "▸ ", theme.Accent
		}
		line := marker + theme.Fit(names[i], max(column, theme.Width(names[i]))) + "  "
		lines = append(lines, style.Render(line)+theme.Faint.Render(theme.Clip(n.about(), width-theme.Width(line))))
	}
	return append(lines, theme.Faint.Render("  "+theme.Clip(cmp.Or(t.cursor.items, t.cursor.path), width-2)))
}

func (n *node) box() string {
	switch ticked := n.tickedWithin(); {
	case len(ticked) == 0:
		return "[ ]"
	case n.ticked > 0 || slices.Equal(ticked, n.leaves()):
		return "[x]"
	}
	return "[-]"
}

func (n *node) about() (about string) {
	switch {
	case n.children == nil:
		return cmp.Or(strings.Join(n.values, ", "), "null")
	case n.ticked > 0:
		about = "as one cell"
	case n.keyed:
		about = "list by id"
	case n.items != "":
		about = "list"
	}
	if n.folded {
		about += "…"
	}
	return about
}
