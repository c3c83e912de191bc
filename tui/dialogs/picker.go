package dialogs

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/sahilm/fuzzy"

	"decant/tui/form"
	"decant/tui/theme"
)

// Entry is one line of a Picker.
type Entry struct {
	Name, About string
	// Aliases are other words that find it.
	Aliases []string
	// Suggested marks an entry that stands out at the head of the list, until something is typed.
	Suggested bool
	// Unlisted marks an entry that only typing finds.
	Unlisted bool
	Choose   func() tea.Cmd
	// Preview, if set, is called when the entry is selected.
	Preview func() tea.Cmd
	// Detail, if set, draws what stands below the list while the entry is selected.
	Detail func(width, height int) []string
}

// Picker is a list that narrows as the user types.
type Picker struct {
	// DetailLines is the number of lines that an entry's Detail gets.
	DetailLines int
	// Revert, if set, undoes the entries' Preview when the user goes back.
	Revert func() tea.Cmd

	title   string
	entries []Entry
	// find, if set, takes the place of the search among entries.
	find func(text string) []Entry

	search  *form.Input
	shown   []Entry
	at, top int
}

// NewPicker returns a list with its first entry selected.
func NewPicker(title string, entries []Entry) *Picker {
	p := &Picker{title: title, entries: entries, shown: matching(entries, ""), search: form.NewInput("")}
	p.search.Placeholder = "type to search"
	return p
}

// Scopes implements Dialog.
func (*Picker) Scopes() []Scope { return []Scope{InList} }

// Placement implements Dialog.
func (p *Picker) Placement() Placement {
	if p.DetailLines > 0 || p.find != nil {
		return Tall
	}
	return Below
}

// Type implements TextInput.
func (p *Picker) Type(msg tea.Msg) tea.Cmd {
	if !p.search.Update(msg) {
		return nil
	}
	p.narrow()
	return p.Preview()
}

func (p *Picker) narrow() {
	text := strings.TrimSpace(p.search.Text())
	p.at = 0
	if p.find != nil {
		p.shown = p.find(text)
	} else {
		p.shown = matching(p.entries, text)
	}
}

// matching returns the entries that typed finds, the surest first.
func matching(entries []Entry, typed string) (found []Entry) {
	if typed == "" {
		return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Unlisted })
	}
	text := strings.ToLower(typed)
	words := strings.Fields(text)
	begins := func(word string) bool { return strings.HasPrefix(strings.ToLower(word), text) }
	holds := func(word string) bool { return strings.Contains(strings.ToLower(word), text) }
	rest := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Suggested })
	for _, finds := range []func(Entry) bool{
		func(e Entry) bool { return e.Name == typed },
		func(e Entry) bool { return strings.EqualFold(e.Name, text) },
		func(e Entry) bool { return slices.Contains(e.Aliases, text) },
		func(e Entry) bool { return begins(e.Name) },
		func(e Entry) bool { return slices.ContainsFunc(e.Aliases, begins) },
		func(e Entry) bool { return holds(e.Name) || slices.ContainsFunc(e.Aliases, holds) || holds(e.About) },
		func(e Entry) bool { return slices.Contains(words, strings.ToLower(e.Name)) },
		func(e Entry) bool {
			all := strings.ToLower(strings.Join(append([]string{e.Name, e.About}, e.Aliases...), " "))
			return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) })
		},
		func(e Entry) bool { return len(words) > 1 && slices.Contains(e.Aliases, words[0]) },
		func(e Entry) bool { return !e.Unlisted && len(fuzzy.Find(text, []string{e.Name})) > 0 },
	} {
		var missed []Entry
		for _, e := range rest {
			if finds(e) {
				found = append(found, e)
			} else {
				missed = append(missed, e)
			}
		}
		rest = missed
	}
	return found
}

// selected returns the selected entry, which is the zero one if nothing matches.
func (p *Picker) selected() Entry {
	if len(p.shown) == 0 {
		return Entry{}
	}
	return p.shown[p.at]
}

func call(callback func() tea.Cmd) tea.Cmd {
	if callback == nil {
		return nil
	}
	return callback()
}

// Preview previews the selected entry.
func (p *Picker) Preview() tea.Cmd { return call(p.selected().Preview) }

// Choose takes the selected entry.
func (p *Picker) Choose() tea.Cmd { return call(p.selected().Choose) }

// Cancel implements Canceller.
func (p *Picker) Cancel() tea.Cmd { return call(p.Revert) }

// Move selects another entry.
func (p *Picker) Move(by int) tea.Cmd {
	p.at = clamp(p.at+by, len(p.shown))
	return p.Preview()
}

// split shares the lines below the search among the list and the detail.
func (p *Picker) split(height int) (list, detail int) {
	detail = min(p.DetailLines, (height-1)/2)
	list = height - 1 - detail
	if p.find == nil {
		list = min(list, len(p.entries))
	}
	return list, detail
}

// Layout implements Dialog.
func (p *Picker) Layout(_, height int) {
	list, _ := p.split(height)
	p.top = theme.Window(p.top, p.at, len(p.shown), list)
}

// View implements Dialog.
func (p *Picker) View(width, height int) Panel {
	search, cursor := inputLine(p.search, width)
	list, detail := p.split(height)
	visible := p.shown[p.top:min(p.top+list, len(p.shown))]
	nameWidth := 0
	for _, e := range visible {
		nameWidth = max(nameWidth, theme.Width(theme.Clip(e.Name, width*2/3)))
	}
	lines := []string{search}
	for i, e := range visible {
		name := theme.Fit(theme.Clip(e.Name, nameWidth), nameWidth+2)
		about := theme.Clip(e.About, width-nameWidth-4)
		switch {
		case p.top+i == p.at:
			lines = append(lines, theme.Accent.Render("▸ "+name)+about)
		case e.Suggested:
			lines = append(lines, theme.Good.Render("* "+name)+about)
		default:
			lines = append(lines, "  "+name+theme.Faint.Render(about))
		}
	}
	if len(visible) == 0 {
		lines = append(lines, theme.Faint.Render("  nothing matches"))
	}
	lines = theme.Pad(lines, 1+max(list, 1)) // The panel keeps its height as the list narrows.
	if draw := p.selected().Detail; draw != nil && detail > 0 {
		lines = append(lines, draw(width, detail)...)
	}
	return Panel{Title: p.title, Lines: theme.Pad(lines, 1+max(list, 1)+detail), Cursor: cursor}
}
