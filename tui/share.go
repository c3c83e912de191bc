package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/internal/paths"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/tui/dialogs"
	"decant/tui/form"
)

type shareFields struct {
	File  string `spec:"required" help:"The new recipe's path, relative to the working folder"`
	First int    `spec:"required" help:"The number of the first step that moves there"`
	Last  int    `spec:"required" help:"The number of the last"`
}

// share asks which steps to move into a recipe of their own. It proposes those up to the selected one.
func (s *saver) share() tea.Cmd {
	e := s.editor
	count := len(e.table().Steps)
	if count == 0 {
		return s.ui.complain(errors.New("this table has no steps to share"))
	}
	proposed := spec.Mapping("file", "steps.yaml", "first", 1, "last", cmp.Or(e.stage, count))
	return s.ui.openForm(&dialogs.Form{
		Title: "Move steps into a recipe that others can use too", Inputs: form.New(spec.Describe(&shareFields{}), proposed),
		Accept: func(values *spec.Value) tea.Cmd {
			var chosen shareFields
			if err := spec.Decode(values, &chosen, spec.Params{}); err != nil {
				return s.ui.complain(err)
			}
			path := recipePath(dialogs.ExpandHome(chosen.File))
			switch {
			case chosen.First < 1 || chosen.Last > count || chosen.First > chosen.Last:
				return s.ui.complain(diag.Errorf("the steps are numbered from 1 to %d", count).Hintf("first cannot come after last"))
			case e.path != "" && paths.SameFile(path, e.path):
				return s.ui.complain(diag.Errorf("%s is this recipe", path).Hintf("choose another name"))
			}
			return s.lift(chosen.First-1, chosen.Last, path, "")
		},
	})
}

// lift saves some steps at a path, unless that holds something other than seen, and puts a use step in their place.
func (s *saver) lift(from, to int, path, seen string) tea.Cmd {
	e := s.editor
	r, table, session := e.recipe(), e.table(), e.session
	var use recipe.Step
	var stamp string
	return s.ui.await("saving, once all rows have shown their types…", func(ctx context.Context) (err error) {
		use, stamp, err = session.Lift(ctx, r, sessions.Span{Table: table.Name, From: from, To: to}, path, seen)
		return err
	}, func(err error) tea.Cmd {
		if errors.Is(err, sessions.ErrUnseen) {
			return s.ui.confirm([]string{path + " exists. Replace it?"}, func() tea.Cmd { return s.lift(from, to, path, stamp) })
		}
		if err != nil {
			return s.ui.complain(err)
		}
		s.ui.closeDialogs()
		s.ui.tell("moved " + diag.Count(to-from, "step") + " to " + path + "; u brings that back, and leaves the file")
		return e.commit(e.draftOf(table.WithSteps(slices.Replace(table.Steps, from, to, use)), from+1))
	})
}
