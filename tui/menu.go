package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/spec"
	"decant/engine/steps"
	"decant/tui/dialogs"
)

// openMenu lists the steps to add. Typing finds the keys too.
func (m *model) openMenu() tea.Cmd {
	menu := dialogs.NewPicker("Add a step, or find a key", append(m.steps.menuEntries(), m.keyEntries()...))
	menu.DetailLines = 6
	return m.ui.open(menu)
}

// keyEntries returns an entry for each action that works now.
func (m *model) keyEntries() (entries []dialogs.Entry) {
	for _, group := range m.activeGroups() {
		for _, a := range group.actions {
			key, _, _ := strings.Cut(a.keys, " ")
			entries = append(entries, dialogs.Entry{
				Name: "key " + key, About: a.help, Aliases: words(a.words), Unlisted: true,
				Choose: func() tea.Cmd {
					m.ui.dialogs.Pop()
					return a.run()
				},
			})
		}
	}
	return entries
}

func words(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, ", ")
}

// menuEntries returns the steps, led by those that the data calls for, and then their presets.
func (s *stepEditor) menuEntries() (entries []dialogs.Entry) {
	if sample, ok := s.sample(); ok {
		for _, suggestion := range steps.Suggest(sample) {
			if entry, known := s.suggested(suggestion); known {
				entries = append(entries, entry)
			}
		}
	}
	for _, kind := range steps.Kinds() {
		choose := s.proposing(kind.Name, kind.Proposal)
		if kind.Name == editStep { // Only the grid can tell the cursor's row from all others.
			choose = s.atCursor(s.editCell)
		}
		entries = append(entries, dialogs.Entry{
			Name: kind.Name, About: kind.Summary, Aliases: kind.Aliases, Detail: dialogs.Example(kind.Example.Input, kind.Example.Output),
			Choose: choose,
		})
	}
	for _, preset := range steps.Presets() {
		entries = append(entries, dialogs.Entry{
			Name: preset.Name, About: preset.Summary, Aliases: preset.Aliases, Detail: dialogs.Example(preset.Example.Input, preset.Example.Output),
			Choose: s.proposing(preset.Step, preset.Propose),
		})
	}
	return entries
}

// proposing returns what opens a new step's form, filled in from the grid if that shows anything.
func (s *stepEditor) proposing(kind string, propose func(steps.View) *spec.Value) func() tea.Cmd {
	return func() tea.Cmd {
		if sample, ok := s.sample(); ok {
			return s.add(kind, propose(sample))
		}
		return s.add(kind, spec.Mapping())
	}
}

func (s *stepEditor) suggested(suggestion steps.Suggestion) (_ dialogs.Entry, known bool) {
	entry := dialogs.Entry{Name: suggestion.Step, About: suggestion.Why, Suggested: true}
	if suggestion.Nulls != nil {
		entry.Name = "nulls"
		entry.Detail = dialogs.Example("id,qty\n1,5\n2,NA\n", "id,qty\n1,5\n2,\n")
		entry.Choose = func() tea.Cmd { return s.readAsNull(suggestion.Column, suggestion.Nulls) }
		return entry, true
	}
	kind, err := steps.Find(suggestion.Step)
	if err != nil {
		return entry, false
	}
	entry.Detail = dialogs.Example(kind.Example.Input, kind.Example.Output)
	entry.Choose = func() tea.Cmd {
		if kind.Name == extractStep {
			return s.stepTree(s.editor.selected().followedBy(kind.Name, suggestion.Fields))
		}
		return s.add(kind.Name, suggestion.Fields)
	}
	return entry, true
}

// readAsNull lists words under the source's nulls while the source is selected. After a step or another table, it adds one that blanks them.
func (s *stepEditor) readAsNull(column string, words []string) tea.Cmd {
	const nullsField = "nulls"
	var list []*spec.Value
	for _, word := range words {
		list = append(list, spec.Scalar(spec.Plain(word)))
	}
	name := spec.Plain(column)
	if s.editor.stage > 0 || s.editor.table().Source.IsReference() {
		return s.add("replace", spec.Mapping("columns", []string{name}, nullsField, list))
	}
	source := s.editor.table().Source
	nulls := source.Fields.Get(nullsField)
	if !nulls.IsEmpty() && !nulls.IsMapping() { // A bare list holds for all columns.
		nulls = spec.Mapping("*", nulls)
	}
	nulls = nulls.With(name, spec.List(slices.Concat(nulls.Get(name).Items(), list)...))
	source.Fields = source.Fields.With(nullsField, nulls)
	return s.sources.openForm(source, nullsField)
}
