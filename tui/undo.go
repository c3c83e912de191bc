package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/sessions/recipe"
)

func (e *editor) undo() tea.Cmd { return e.travel(e.history.Undo, "nothing to undo") }

func (e *editor) redo() tea.Cmd { return e.travel(e.history.Redo, "nothing to redo") }

// travel moves through the history, and selects the table and the first step that differ.
func (e *editor) travel(move func() bool, otherwise string) tea.Cmd {
	former := e.recipe()
	if !move() {
		return e.ui.tell(otherwise)
	}
	name := changedTable(former, e.recipe(), e.name)
	if name != e.name {
		e.ui.closeDialogs() // The view of a file belongs to the table that is left.
	}
	e.turnTo(name)
	before := e.tableOf(former).Steps
	stage := e.stage
	for i, step := range e.table().Steps {
		if i >= len(before) || step.Entry() != before[i].Entry() {
			stage = i + 1
			break
		}
	}
	e.selectStage(stage)
	return tea.Batch(e.keepWork(), e.show())
}

// changedTable returns the table that best shows how one version of a recipe became another:
// the last that is new, or else one that differs. The current one goes before others, and stays if none does.
func changedTable(before, after *recipe.Recipe, current string) string {
	var changed []string
	for _, table := range slices.Backward(after.Tables()) {
		old, existed := before.Lookup(table.Name)
		if !existed {
			return table.Name
		}
		if old.Field().Fingerprint() != table.Field().Fingerprint() {
			changed = append(changed, table.Name)
		}
	}
	_, stays := after.Lookup(current)
	switch {
	case len(changed) > 0 && !slices.Contains(changed, current):
		return changed[0]
	case stays:
		return current
	}
	return recipe.MainTable
}
