package dialogs

import "decant/tui/theme"

// List is a cursor over items that its owner edits. The owner's scope has all its keys.
type List struct {
	Title string
	Scope Scope
	// Items returns the items as they now stand. Empty shows while there are none.
	Items func() []Item
	Empty string
	// At is the index of the selected item.
	At int

	items []Item
	top   int
}

// Item is one line of a List.
type Item struct{ Name, About string }

// Scopes implements Dialog.
func (l *List) Scopes() []Scope { return []Scope{l.Scope} }

// Placement implements Dialog.
func (*List) Placement() Placement { return Below }

// Scroll implements Scroller.
func (l *List) Scroll(lines int) { l.At = clamp(l.At+lines, len(l.items)) }

// Layout implements Dialog.
func (l *List) Layout(_, height int) {
	l.items = l.Items()
	l.Scroll(0)
	l.top = theme.Window(l.top, l.At, len(l.items), height)
}

// View implements Dialog.
func (l *List) View(width, height int) Panel {
	if len(l.items) == 0 {
		return Panel{Title: l.Title, Lines: theme.Wrap(l.Empty, width, theme.Plain)}
	}
	nameWidth := 0
	for _, item := range l.items {
		nameWidth = max(nameWidth, theme.Width(theme.Clip(item.Name, width/3)))
	}
	var lines []string
	for i, item := range l.items[l.top:min(l.top+height, len(l.items))] {
		lead, style := "  ", theme.Plain
		if l.top+i == l.At {
			lead, style = "▸ ", theme.Accent
		}
		name := theme.Fit(theme.Clip(item.Name, nameWidth), nameWidth+1)
		lines = append(lines, style.Render(lead+name+theme.Clip(item.About, width-nameWidth-5)))
	}
	if l.top+len(lines) < len(l.items) {
		lines[len(lines)-1] = theme.Spread(lines[len(lines)-1], theme.Faint.Render("↓"), width)
	}
	return Panel{Title: l.Title, Lines: lines}
}
