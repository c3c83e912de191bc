package tui

import (
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/sahilm/fuzzy"

	"decant/tui/form"
	"decant/tui/theme"
)

// entry is one line of a picker.
type entry struct {
	name, about string
	words       []string // other words that find it
	choose      func(m *model) tea.Cmd
}

// picker is a list that narrows as the user types.
type picker struct {
	title   string
	entries []entry

	search  *form.Input
	shown   []entry
	at, top int
}

func newPicker(title string, entries []entry) *picker {
	p := &picker{title: title, entries: entries, shown: entries, search: form.NewInput("")}
	p.search.Placeholder = "type to search"
	return p
}

func (*picker) scope() scope { return inList }

func (p *picker) typed(_ *model, msg tea.Msg) tea.Cmd {
	if p.search.Update(msg) {
		p.shown, p.at = matching(p.entries, strings.ToLower(strings.TrimSpace(p.search.Text()))), 0
	}
	return nil
}

// matching returns the entries that text finds, the surest first.
func matching(entries []entry, text string) (found []entry) {
	begins := func(word string) bool { return strings.HasPrefix(strings.ToLower(word), text) }
	holds := func(word string) bool { return strings.Contains(strings.ToLower(word), text) }
	rest := slices.Clone(entries)
	for _, finds := range []func(entry) bool{
		func(e entry) bool { return strings.EqualFold(e.name, text) },
		func(e entry) bool { return begins(e.name) },
		func(e entry) bool { return slices.ContainsFunc(e.words, begins) },
		func(e entry) bool { return holds(e.name) || slices.ContainsFunc(e.words, holds) || holds(e.about) },
		func(e entry) bool { return len(fuzzy.Find(text, []string{e.name})) > 0 },
	} {
		rest = slices.DeleteFunc(rest, func(e entry) bool {
			if finds(e) {
				found = append(found, e)
				return true
			}
			return false
		})
	}
	return found
}

func (p *picker) choose(m *model) tea.Cmd {
	if len(p.shown) == 0 {
		return nil
	}
	return p.shown[p.at].choose(m)
}

func (p *picker) up(*model) tea.Cmd {
	p.at = max(p.at-1, 0)
	return nil
}

func (p *picker) down(*model) tea.Cmd {
	p.at = max(min(p.at+1, len(p.shown)-1), 0)
	return nil
}

func (p *picker) view(_ *model, width, height int) panel {
	search, cursor := p.search.View(width-2, true)
	lines := []string{theme.Accent.Render("› ") + search}
	room, names := min(height-1, len(p.entries)), 0
	p.top = theme.Window(p.top, p.at, len(p.shown), room)
	visible := p.shown[p.top:min(p.top+room, len(p.shown))]
	for _, e := range visible {
		names = max(names, theme.Width(theme.Clip(e.name, width*2/3)))
	}
	for i, e := range visible {
		name, about := theme.Fit(theme.Clip(e.name, names), names+2), theme.Clip(e.about, width-names-4)
		if p.top+i == p.at {
			lines = append(lines, theme.Accent.Render("▸ "+name)+about)
		} else {
			lines = append(lines, "  "+name+theme.Faint.Render(about))
		}
	}
	if len(visible) == 0 {
		lines = append(lines, theme.Faint.Render("  nothing matches"))
	}
	for len(lines) <= room { // the panel keeps its height as the list narrows
		lines = append(lines, "")
	}
	return panel{title: p.title, lines: lines, cursor: &image.Point{X: 2 + cursor}}
}
