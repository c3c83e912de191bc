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
	// leads marks an entry that stands out at the head of the list, until something is typed.
	leads bool
	// draft, if set, is shown in the grid while the entry is selected.
	draft *draft
	// detail, if set, draws what stands below the list while the entry is selected.
	detail func(width, height int) []string
}

// picker is a list that narrows as the user types.
type picker struct {
	title   string
	entries []entry
	// find, if set, takes the place of the search among entries.
	find func(text string) []entry
	// details is the number of lines that an entry's detail gets.
	details int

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

func (p *picker) tall() bool { return p.details > 0 || p.find != nil }

func (p *picker) typed(m *model, msg tea.Msg) tea.Cmd {
	if !p.search.Update(msg) {
		return nil
	}
	p.narrow()
	return p.follow(m)
}

func (p *picker) narrow() {
	text := strings.TrimSpace(p.search.Text())
	p.at = 0
	if p.find != nil {
		p.shown = p.find(text)
	} else {
		p.shown = matching(p.entries, text)
	}
}

// follow shows the selected entry's draft, if it has one.
func (p *picker) follow(m *model) tea.Cmd {
	if len(p.shown) == 0 || p.shown[p.at].draft == nil || p.shown[p.at].draft == m.draft {
		return nil
	}
	return m.try(p.shown[p.at].draft)
}

func (p *picker) leave(m *model) tea.Cmd {
	if len(p.entries) == 0 || p.entries[0].draft == nil {
		return nil
	}
	return m.try(nil)
}

// matching returns the entries that text finds, the surest first.
func matching(entries []entry, typed string) (found []entry) {
	if typed == "" {
		return entries
	}
	text := strings.ToLower(typed)
	begins := func(word string) bool { return strings.HasPrefix(strings.ToLower(word), text) }
	holds := func(word string) bool { return strings.Contains(strings.ToLower(word), text) }
	rest := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.leads })
	for _, finds := range []func(entry) bool{
		func(e entry) bool { return e.name == typed },
		func(e entry) bool { return strings.EqualFold(e.name, text) },
		func(e entry) bool { return slices.Contains(e.words, text) },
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

func (p *picker) up(m *model) tea.Cmd {
	p.at = max(p.at-1, 0)
	return p.follow(m)
}

func (p *picker) down(m *model) tea.Cmd {
	p.at = max(min(p.at+1, len(p.shown)-1), 0)
	return p.follow(m)
}

func (p *picker) view(_ *model, width, height int) panel {
	search, cursor := p.search.View(width-2, true)
	lines := []string{theme.Accent.Render("› ") + search}
	details := min(p.details, (height-1)/2)
	room, names := height-1-details, 0
	if p.find == nil {
		room = min(room, len(p.entries))
	}
	p.top = theme.Window(p.top, p.at, len(p.shown), room)
	visible := p.shown[p.top:min(p.top+room, len(p.shown))]
	for _, e := range visible {
		names = max(names, theme.Width(theme.Clip(e.name, width*2/3)))
	}
	for i, e := range visible {
		name, about := theme.Fit(theme.Clip(e.name, names), names+2), theme.Clip(e.about, width-names-4)
		switch {
		case p.top+i == p.at:
			lines = append(lines, theme.Accent.Render("▸ "+name)+about)
		case e.leads:
			lines = append(lines, theme.Good.Render("* "+name)+about)
		default:
			lines = append(lines, "  "+name+theme.Faint.Render(about))
		}
	}
	if len(visible) == 0 {
		lines = append(lines, theme.Faint.Render("  nothing matches"))
	}
	lines = padded(lines, 1+max(room, 1)) // the panel keeps its height as the list narrows
	if len(visible) > 0 && p.shown[p.at].detail != nil && details > 0 {
		lines = append(lines, p.shown[p.at].detail(width, details)...)
	}
	return panel{title: p.title, lines: padded(lines, 1+max(room, 1)+details), cursor: &image.Point{X: 2 + cursor}}
}
