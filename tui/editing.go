package tui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sessions/workspace"
	"decant/sources"
	"decant/tui/grid"
)

// editing is the recipe that is open.
type editing struct {
	document
	// outer holds the recipes that wait while the other side of one of their steps is edited, the outermost first.
	outer []waiting

	// name is what the recipe is proposed to be saved as, and remarks what its import had to tell, if it was imported.
	name    string
	remarks []string

	autosave workspace.Autosave
	// origin is the identity of what was opened, which its autosave answers to even if the source is changed.
	origin []string
	// stamp stands for what the recipe's file held when it was last read or written.
	stamp string
	// foreignOutput is the fingerprint of an output that came with the recipe, and that the user has not yet agreed to.
	foreignOutput string
}

// document is one list of steps under edit: a recipe's, or those of a step's other side.
type document struct {
	history *workspace.History // nil until something is open
	path    string             // where the recipe is saved, if anywhere
	stage   int                // the one selected: 0 is the source, and n the n-th step
	draft   *draft             // what an open form would make of the recipe
	// helped is the version whose fault has been met with an offer, which is made once.
	helped *recipe.Recipe
	// former names the columns that the source had before it was changed. It is nil once a step has been edited,
	// since a column that goes missing then is not the source's doing.
	former []string
}

// draft is a recipe that is shown but not yet accepted.
type draft struct {
	recipe *recipe.Recipe
	stage  int
}

// enter starts on a document, with a clear screen.
func (m *model) enter(d document) tea.Cmd {
	m.document, m.dialogs, m.grid, m.preview.stages = d, nil, grid.Grid{}, nil
	if source := m.recipe().Main().Source.Fields; needsTable(source) {
		return m.connect(source, (*model).takeSource)
	}
	return m.show()
}

// recipe returns the recipe on the screen, or nil.
func (m *model) recipe() *recipe.Recipe {
	if m.draft != nil {
		return m.draft.recipe
	}
	if m.history != nil {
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

// inUse returns the recipes whose sources stay open: the accepted ones and their drafts.
func (m *model) inUse() (recipes []*recipe.Recipe) {
	documents := []document{m.document}
	for _, outer := range m.outer {
		documents = append(documents, outer.document)
	}
	for _, d := range documents {
		if d.history != nil {
			recipes = append(recipes, d.history.Recipe())
		}
		if d.draft != nil {
			recipes = append(recipes, d.draft.recipe)
		}
	}
	return recipes
}

// show previews the recipe on the screen, and closes the sources that it has left behind.
func (m *model) show() tea.Cmd {
	closing := m.session.Release(m.inUse()...)
	return tea.Batch(m.refresh(), func() tea.Msg {
		closing()
		return nil
	})
}

// try shows a draft, or with nil the accepted recipe again.
func (m *model) try(d *draft) tea.Cmd {
	if d == nil && m.draft == nil {
		return nil
	}
	m.draft = d
	return m.show()
}

// edit accepts a new version of the recipe and selects a stage of it.
func (m *model) edit(r *recipe.Recipe, stage int) tea.Cmd {
	if m.history == nil {
		return m.openNew(r)
	}
	m.announceTokens(m.history.Recipe(), r)
	if !r.Main().SameSteps(m.history.Recipe().Main()) {
		m.former = nil
	}
	m.history.Edit(r)
	m.draft, m.stage = nil, min(max(stage, 0), len(r.Main().Steps))
	m.keepWork()
	return m.show()
}

// keepWork autosaves. It is done before the edit is drawn, so whatever the user has seen outlives the process.
func (m *model) keepWork() {
	whole, top := m.history.Recipe(), m.document
	for _, outer := range slices.Backward(m.outer) {
		whole, top = outer.with(whole), outer.document
	}
	if len(m.outer) == 0 && !m.history.Unsaved() {
		m.autosave.Discard()
		return
	}
	work := workspace.Work{Recipe: whole, Path: top.path, Stamp: m.stamp, Stage: top.stage}
	named := *whole
	named.Path = top.path
	work.Inputs = slices.Compact(slices.Sorted(slices.Values(append(workspace.Identities(&named, m.start.Options.Set), m.origin...))))
	if err := m.autosave.Keep(work); err != nil {
		m.complain(fmt.Errorf("autosave failed, so save soon: %w", err))
	}
}

func (m *model) readAgain() tea.Cmd {
	m.session.Refresh()
	m.helped = nil
	return m.show()
}

func newRecipe(source *spec.Value) *recipe.Recipe { return recipe.New(recipe.Source{Fields: source}) }

func withSteps(r *recipe.Recipe, steps []recipe.Step) *recipe.Recipe {
	return r.WithMain(r.Main().WithSteps(steps))
}

func withSource(r *recipe.Recipe, fields *spec.Value) *recipe.Recipe {
	return r.WithMain(r.Main().WithSource(recipe.Source{Fields: fields}))
}

// needsTable reports whether a source names a database, and nothing to read from it.
func needsTable(source *spec.Value) bool {
	return sources.Sources.Locate(source, spec.Params{}).NeedsPart
}
