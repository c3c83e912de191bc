package tui

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	tea "charm.land/bubbletea/v2"

	"decant/sessions"
	"decant/sessions/workspace"
	"decant/tui/dialogs"
)

// saver has the actions on the recipe as a whole: saving it, viewing it, and leaving it.
type saver struct {
	ui     *ui
	editor *editor
	writes *writeQueue
}

func (s *saver) save() tea.Cmd {
	if s.editor.path == "" {
		return s.saveAs()
	}
	return s.saveTo(s.editor.path)
}

func (s *saver) saveAs() tea.Cmd {
	e := s.editor
	proposed := cmp.Or(e.path, cmp.Or(e.file.importName, e.title())+".yaml")
	return s.ui.open(dialogs.NewPathForm("Save the recipe", proposed, func(path string) tea.Cmd { return s.saveTo(recipePath(path)) }))
}

// recipePath gives a typed path the extension of a recipe, if it has none.
func recipePath(typed string) string {
	if filepath.Ext(typed) == "" {
		return typed + ".yaml"
	}
	return typed
}

// saveTo saves at once unless the file holds something that this workbench has not seen. Then it asks.
func (s *saver) saveTo(path string) tea.Cmd {
	if filepath.Clean(path) == filepath.Clean(s.editor.path) {
		return s.saveOver(path, s.editor.file.stamp, path+" has changed on disk since it was opened. Replace it with this recipe?")
	}
	return s.saveOver(path, "", path+" exists. Replace it?")
}

// saveOver saves if the file is missing or has the stamp seen, and otherwise asks the question.
func (s *saver) saveOver(path, seen, question string) tea.Cmd {
	e := s.editor
	r, session := e.recipe(), e.session
	var stamp string
	return s.ui.await("saving, once all rows have shown their types…", func(ctx context.Context) (err error) {
		stamp, err = session.Save(ctx, r, path, seen)
		return err
	}, func(err error) tea.Cmd {
		if errors.Is(err, sessions.ErrUnseen) {
			return s.ui.confirm([]string{question}, func() tea.Cmd { return s.saveOver(path, stamp, question) })
		}
		if err != nil {
			return s.ui.complain(err)
		}
		e.history.MarkSaved(r)
		e.path = path
		e.file.stamp = stamp
		s.writes.noteRecent(path)
		s.ui.closeDialogs()
		s.ui.tell("saved; replay it with: " + workspace.RunLine(r, e.set, path))
		return e.keepWork()
	})
}

func (s *saver) quit() tea.Cmd {
	var questions []string
	if s.editor.history.Unsaved() {
		questions = []string{"The recipe has edits that are not saved. Quit all the same?"}
	}
	return s.ui.confirm(questions, func() tea.Cmd {
		s.editor.autosave.discard()
		return tea.Quit
	})
}

func (s *saver) viewRecipe() tea.Cmd {
	e := s.editor
	text, err := e.recipe().Text()
	if err != nil {
		return s.ui.complain(err)
	}
	for _, note := range e.file.importNotes {
		text = append(text, "# "+note+"\n"...)
	}
	if e.path != "" {
		text = append(text, "\n# "+workspace.RunLine(e.recipe(), e.set, e.path)...)
	}
	return s.ui.open(dialogs.NewTextPager("The recipe; saving also pins what was detected", string(text), s.ui.width))
}

func (s *saver) viewPlan() tea.Cmd {
	r, session := s.editor.recipe(), s.editor.session
	return awaitValue(s.ui, "planning…",
		func(ctx context.Context) (string, error) { return session.Explain(ctx, r) },
		func(plan string) tea.Cmd { return s.ui.open(dialogs.NewTextPager("The plan", plan, s.ui.width)) })
}
