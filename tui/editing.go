package tui

import (
	tea "charm.land/bubbletea/v2"

	"decant/sessions"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/tui/grid"
)

// editing is the recipe that is open.
type editing struct {
	history *sessions.History // nil until something is open
	path    string            // where the recipe is saved, if anywhere
	stage   int               // the one selected: 0 is the source, and n the n-th step
	draft   *draft            // what an open form would make of the recipe
}

// draft is a recipe that is shown but not yet accepted.
type draft struct {
	recipe *recipe.Recipe
	stage  int
}

// open starts on a recipe, with its last step selected.
func (m *model) open(r *recipe.Recipe) tea.Cmd {
	m.history, m.path, m.stage = sessions.NewHistory(r), r.Path, len(r.Steps())
	m.dialogs, m.draft, m.grid, m.preview.stages = nil, nil, grid.Grid{}, nil
	if sources.NeedsTable(r.Source()) {
		return m.connect(r.Source())
	}
	return m.refresh()
}

// recipe returns the recipe on the screen, or nil.
func (m *model) recipe() *recipe.Recipe {
	if m.draft != nil {
		return m.draft.recipe
	} else if m.history != nil {
		return m.history.Recipe()
	}
	return nil
}

// selected returns the stage on the screen.
func (m *model) selected() int {
	if m.draft != nil {
		return m.draft.stage
	}
	return m.stage
}

// edit accepts a new version of the recipe and selects a stage of it.
func (m *model) edit(r *recipe.Recipe, stage int) tea.Cmd {
	if m.history == nil {
		return m.open(r)
	}
	m.history.Edit(r)
	m.draft, m.stage = nil, min(max(stage, 0), len(r.Steps()))
	return m.refresh()
}
