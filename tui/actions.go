package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"
)

// scope is where an action's keys work.
type scope string

// The scopes, by their headings in the help.
const (
	inGrid    scope = "Grid"
	inSteps   scope = "Steps"
	inRecipe  scope = "Recipe"
	inForm    scope = "Forms"
	inList    scope = "Lists"
	inText    scope = "Help"
	inConfirm scope = "Questions"
	inTask    scope = "While writing"
)

// mainScopes are those that work while no dialog is open.
var mainScopes = []scope{inSteps, inRecipe, inGrid}

// action is one row of the table that keys, footer, help and manual are all made from.
type action struct {
	scope scope
	keys  []string
	// footer is its word in the footer, if it stands there.
	footer string
	help   string
	run    func(m *model) tea.Cmd
}

func keys(names ...string) []string { return names }

// on adapts an action of one kind of dialog.
func on[D any](run func(d D, m *model) tea.Cmd) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd { return run(m.top().(D), m) }
}

func by(run func(m *model, by int) tea.Cmd, n int) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd { return run(m, n) }
}

func actions() []action {
	return slices.Concat([]action{
		{inSteps, keys("a"), "add", "Add a step after this one", (*model).addStep},
		{inSteps, keys("e", "enter"), "edit", "Edit this step, or the source", (*model).editStep},
		{inSteps, keys("d"), "delete", "Delete this step", (*model).deleteStep},
		{inSteps, keys("["), "", "Select the step before", by((*model).selectStep, -1)},
		{inSteps, keys("]"), "step", "Select the step after", by((*model).selectStep, 1)},
		{inSteps, keys("{"), "", "Move this step up", by((*model).moveStep, -1)},
		{inSteps, keys("}"), "", "Move this step down", by((*model).moveStep, 1)},
		{inSteps, keys("x"), "", "Disable or enable this step", (*model).toggleStep},
		{inSteps, keys("u", "ctrl+z"), "undo", "Undo", (*model).undo},
		{inSteps, keys("U", "ctrl+y"), "", "Redo", (*model).redo},

		{inRecipe, keys("p"), "", "Edit the parameters", (*model).editParams},
		{inRecipe, keys("w"), "write", "Write the result", (*model).write},
		{inRecipe, keys("ctrl+s"), "save", "Save the recipe", (*model).save},
		{inRecipe, keys("S"), "", "Save it under another name", (*model).saveAs},
		{inRecipe, keys("?"), "help", "Show the keys", (*model).showHelp},
		{inRecipe, keys("q", "ctrl+c"), "quit", "Quit", (*model).quit},
	}, gridActions(), []action{
		{inForm, keys("enter"), "accept", "Accept the form", on((*formDialog).submit)},
		{inForm, keys("esc", "ctrl+c"), "back", "Go back, changing nothing", (*model).back},
		{inForm, keys("tab"), "complete or next", "Complete the word, or go to the next input", on((*formDialog).tab)},
		{inForm, keys("shift+tab"), "", "The input before", on((*formDialog).previous)},
		{inForm, keys("up"), "", "The row above", on((*formDialog).up)},
		{inForm, keys("down"), "field", "The row below", on((*formDialog).down)},
		{inForm, keys("ctrl+x"), "clear row", "Clear the row", on((*formDialog).clearRow)},

		{inList, keys("enter"), "choose", "Choose the entry; typing narrows the list", on((*picker).choose)},
		{inList, keys("esc", "ctrl+c"), "back", "Go back", (*model).back},
		{inList, keys("up", "ctrl+p", "shift+tab"), "", "The entry above", on((*picker).up)},
		{inList, keys("down", "ctrl+n", "tab"), "move", "The entry below", on((*picker).down)},

		{inText, keys("esc", "q", "?", "enter", "ctrl+c"), "close", "Close", (*model).back},
		{inText, keys("up", "k"), "", "Scroll up", on((*pager).up)},
		{inText, keys("down", "j"), "scroll", "Scroll down", on((*pager).down)},

		{inConfirm, keys("y"), "yes", "Yes", on((*confirm).agree)},
		{inConfirm, keys("n", "esc", "ctrl+c"), "no", "No", (*model).back},

		{inTask, keys("esc", "ctrl+c"), "cancel", "Cancel", (*model).back},
	})
}

// scopes returns those whose keys work now.
func (m *model) scopes() []scope {
	if top := m.top(); top != nil {
		return []scope{top.scope()}
	}
	return mainScopes
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	for _, a := range actions() {
		if slices.Contains(m.scopes(), a.scope) && slices.Contains(a.keys, key.String()) {
			return a.run(m)
		}
	}
	if top, ok := m.top().(typist); ok {
		return top.typed(m, key)
	}
	return nil
}
