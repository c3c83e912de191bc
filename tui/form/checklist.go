package form

import (
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

// checklist is the control for several columns. They keep the order in which they are ticked.
// The one that a typed word stands for counts at once, so that the grid follows and enter needs no key before it.
type checklist struct {
	list optionList
	// entries holds names and * patterns.
	entries []string
	// afterComma is set while a space would only be the one that people type after a comma.
	afterComma bool
}

func (c *checklist) Text() string { return joinList(c.withWord()) }

func (c *checklist) withWord() []string {
	if c.list.word == "" || slices.Contains(c.entries, c.list.choice()) {
		return c.entries
	}
	return append(slices.Clone(c.entries), c.list.choice())
}

func (c *checklist) Set(text string) {
	c.entries = splitList(text)
	c.list.narrow("")
}

func (c *checklist) settle() {
	if c.list.word == "" {
		return
	}
	c.entries = c.withWord()
	c.showAll()
}

// showAll drops the word, and leaves the cursor on the same option.
func (c *checklist) showAll() {
	current, _ := c.list.current()
	c.list.narrow("")
	c.list.at = max(slices.Index(c.list.all(), current), 0)
}

// showTicked puts the cursor on the first option that is ticked by name.
func (c *checklist) showTicked() {
	c.list.at = max(slices.IndexFunc(c.list.all(), func(o option) bool { return slices.Contains(c.entries, o.value) }), 0)
}

func (c *checklist) move(by int) {
	c.afterComma = false
	c.list.move(by)
}

func (c *checklist) Update(msg tea.Msg) bool {
	before, typed := c.Text(), typedText(msg)
	_, pasted := msg.(tea.PasteMsg)
	_, matched := c.list.current()
	afterComma := c.afterComma
	c.afterComma = false
	switch {
	case c.list.erase(msg, func() { c.entries = c.entries[:max(len(c.entries)-1, 0)] }, func() { c.entries = nil }):
	case typed == "" || typed == " " && afterComma:
	case pasted && c.list.word == "":
		c.entries = append(c.entries, splitList(typed)...)
	case isComma(typed) && !c.goesOn(typed):
		c.settle()
		c.afterComma = true
	case typed == " " && matched && !c.goesOn(typed):
		c.toggle()
	default:
		c.list.narrow(c.list.word + typed)
	}
	return c.Text() != before
}

// goesOn reports whether a space or a comma is part of the name that is being typed.
func (c *checklist) goesOn(sign string) bool {
	word := c.list.word
	inQuotes := strings.HasPrefix(word, `"`) && strings.Count(word, `"`)%2 == 1
	return inQuotes || word != "" && len(c.list.matching(word+sign)) > 0
}

// toggle ticks or clears the option under the cursor. A pattern that covers it gives way to the other names that it matches.
func (c *checklist) toggle() {
	current, _ := c.list.current()
	c.showAll()
	covered := c.coverer()
	var kept []string
	cleared := false
	for _, entry := range c.entries {
		values := covered(entry)
		if at := slices.Index(values, current.value); at >= 0 {
			kept, cleared = append(kept, slices.Delete(values, at, at+1)...), true
		} else {
			kept = append(kept, entry)
		}
	}
	if !cleared {
		kept = append(kept, current.value)
	}
	c.entries = kept
}

// coverer returns a function that gives the values which an entry stands for: itself, or those that it matches as a pattern.
func (c *checklist) coverer() func(entry string) []string {
	all := c.list.all()
	names := make([]string, len(all))
	for i, o := range all {
		names[i] = o.value
	}
	schema := rel.Untyped(names)
	return func(entry string) (values []string) {
		if !strings.Contains(entry, "*") || slices.Contains(names, entry) {
			return []string{entry}
		}
		for _, at := range spec.Column(entry).Matches(schema) {
			values = append(values, names[at])
		}
		return values
	}
}

func (c *checklist) draw(width int, focused bool) ([]string, image.Point) {
	before, after := diag.Printable(joinList(c.entries)), ""
	if before != "" && (c.list.word != "" || focused && c.afterComma) {
		before += ", "
	}
	if c.list.word != "" {
		typed, rest := c.list.completed()
		before, after = before+typed, rest
	}
	view, cursor := scrolled(before, after, width, focused)
	return []string{view}, image.Pt(cursor, 0)
}

func (c *checklist) options(width, height int) []string {
	covered, ticked := c.coverer(), map[string]bool{}
	for _, entry := range c.withWord() {
		for _, value := range covered(entry) {
			ticked[value] = true
		}
	}
	mark := func(o option) string {
		if ticked[o.value] {
			return "[x] "
		}
		return "[ ] "
	}
	if options := c.list.matching(c.list.word); len(options) > 0 {
		return flow(options, c.list.at, mark, width, height)
	}
	// A pattern lists what it matches, and a wrong word what would be right.
	options, matches := c.list.all(), map[string]bool{}
	for _, value := range covered(c.list.word) {
		matches[value] = true
	}
	if slices.ContainsFunc(options, func(o option) bool { return matches[o.value] }) {
		options = slices.DeleteFunc(options, func(o option) bool { return !matches[o.value] })
	}
	return flow(options, -1, mark, width, height)
}
