package tui

import (
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/database"
)

// offerHelp meets a fault that a choice would mend with that choice, once for each version of the recipe.
func (m *model) offerHelp(o sessions.Outcome) tea.Cmd {
	if o.Err == nil || m.top() != nil || m.helped == m.recipe() {
		return nil
	}
	if needed, ok := errors.AsType[*database.PasswordNeeded](o.Err); ok {
		m.helped = m.recipe()
		return m.offerPassword(needed)
	}
	if o.Stage > 0 {
		return m.offerMapping(o)
	}
	m.helped = m.recipe()
	if choice, ok := errors.AsType[*sources.Choice](o.Err); ok && choice.Field == sources.RecordsField {
		return m.sourceTree("Which list holds the rows?")
	}
	if choice, ok := errors.AsType[*sources.Choice](o.Err); ok {
		var entries []entry
		for _, option := range choice.Options {
			entries = append(entries, m.sourceOption(choice.Field, option, ""))
		}
		return m.offer("Which "+choice.Field+" holds the rows?", entries)
	}
	if errors.Is(o.Err, diag.ErrNotUTF8) {
		return m.offerEncodings()
	}
	return nil
}

func (m *model) offerEncodings() tea.Cmd {
	var entries []entry
	for _, encoding := range content.CommonEncodings {
		entries = append(entries, m.sourceOption("encoding", encoding.Name, encoding.About))
	}
	return m.offer("This is not UTF-8. In which encoding does it read right?", slices.Concat(entries, []entry{{
		name: "another…", about: "Type its name", choose: func(m *model) tea.Cmd { return m.sourceForm(m.history.Recipe().Main().Source.Fields, "encoding") },
	}}))
}

// sourceOption returns the entry that gives one of the source's fields a value, and previews that.
func (m *model) sourceOption(field, value, about string) entry {
	fields := m.recipe().Main().Source.Fields.With(field, spec.Scalar(spec.Plain(value)))
	return entry{name: value, about: about, draft: &draft{withSteps(m.withSource(fields), nil), 0}, choose: func(m *model) tea.Cmd { return m.takeSource(fields) }}
}

func (m *model) offer(title string, entries []entry) tea.Cmd {
	p := newPicker(title, entries)
	m.push(p)
	return p.follow(m)
}
