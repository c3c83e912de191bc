package tui

import (
	"errors"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions"
	"decant/sessions/workspace"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/database"
	"decant/tui/dialogs"
)

// offerFix opens the dialog that would mend a stage's fault, if there is one, once for each version of the recipe.
func (s *stepEditor) offerFix(o sessions.Outcome) tea.Cmd {
	e := s.editor
	if o.Err == nil || s.ui.dialogs.Top() != nil || e.offered == e.recipe() {
		return nil
	}
	needed, needsPassword := errors.AsType[*database.PasswordNeeded](o.Err)
	if !o.Doubtful && e.preview.driftExplains(o) {
		e.offered = e.recipe()
		return s.sources.repairColumns()
	}
	if o.Stage > 0 && !needsPassword {
		return s.sources.offerMapping(o)
	}
	if e.table().Source.IsReference() && !needsPassword { // The fault is in another table, whose fields the fix would need.
		return nil
	}
	e.offered = e.recipe()
	choice, needsChoice := errors.AsType[*sources.Choice](o.Err)
	switch {
	case needsPassword:
		return s.sources.offerPassword(needed)
	case needsChoice && choice.Field == sources.RecordsField:
		return s.sourceTree("Which list holds the rows?")
	case needsChoice:
		return s.sources.offerChoice(choice)
	case errors.Is(o.Err, diag.ErrNotUTF8):
		return s.sources.offerEncodings()
	}
	return nil
}

// offerPassword asks for a password, and gives it to each of the recipe's sources on the server that refused.
func (s *sourceEditor) offerPassword(needed *database.PasswordNeeded) tea.Cmd {
	e := s.editor
	return s.chooser.askPassword(needed, func(password *spec.Value) tea.Cmd {
		e.offered = nil
		return e.accept(&draft{workspace.WithPassword(e.recipe(), e.set, needed.Address, password), e.stage})
	})
}

func (s *sourceEditor) offerChoice(choice *sources.Choice) tea.Cmd {
	var entries []dialogs.Entry
	for _, option := range choice.Options {
		entries = append(entries, s.option(choice.Field, option, ""))
	}
	return s.offer("Which "+choice.Field+" holds the rows?", entries)
}

func (s *sourceEditor) offerEncodings() tea.Cmd {
	const field = "encoding"
	var entries []dialogs.Entry
	for _, encoding := range content.CommonEncodings {
		entries = append(entries, s.option(field, encoding.Name, encoding.About))
	}
	entries = append(entries, dialogs.Entry{Name: "another…", About: "Type its name", Choose: func() tea.Cmd {
		return s.openForm(s.editor.table().Source, field)
	}})
	return s.offer("This is not UTF-8. In which encoding does it read right?", entries)
}

// option returns the entry that gives one of the source's fields a value, and previews the source with it.
func (s *sourceEditor) option(field, value, about string) dialogs.Entry {
	e := s.editor
	source := e.table().Source.WithText(field, value)
	alone := &draft{e.upTo(e.withSource(source), 0), 0}
	return dialogs.Entry{
		Name: value, About: about,
		Preview: func() tea.Cmd { return e.try(alone) },
		Choose:  func() tea.Cmd { return s.use(source) },
	}
}

func (s *sourceEditor) offer(title string, entries []dialogs.Entry) tea.Cmd {
	picker := dialogs.NewPicker(title, entries)
	picker.Revert = func() tea.Cmd { return s.editor.try(nil) }
	s.ui.open(picker)
	return picker.Preview()
}
