package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/text/width"
)

// scope is where an action's keys work.
type scope string

// The scopes, by their headings in the help.
const (
	inGrid    scope = "Grid"
	inSteps   scope = "Steps"
	inRecipe  scope = "Recipe"
	inQuick   scope = "One-key steps"
	inSide    scope = "The other side of a join or append"
	inForm    scope = "Forms"
	inHeld    scope = "A form or tree that would ask a server"
	inJoin    scope = "A join's form"
	inURL     scope = "A url source's form"
	inWrite   scope = "The write dialog"
	inTree    scope = "JSON tree"
	inMerge   scope = "Look-alikes"
	inRestore scope = "Unsaved work"
	inList    scope = "Lists"
	inText    scope = "Help"
	inConfirm scope = "Questions"
	inTask    scope = "While writing"
)

// mainScopes are those that work while no dialog is open.
var mainScopes = []scope{inSteps, inQuick, inRecipe, inGrid}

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

		{inSteps, keys("t"), "", "Pick values from a tree of this column's JSON, or of the source's", (*model).pickJSON},
		{inSteps, keys("o"), "", "Read another source, and keep the steps", (*model).changeSource},
		{inSteps, keys("M"), "", "Map missing columns to those that the source has", (*model).mapColumns},
		{inSteps, keys("R"), "", "Refresh: read the sources again", (*model).readAgain},

		{inQuick, keys("s"), "", "Sort by this column", atCursor(sortBy(false))},
		{inQuick, keys("O"), "", "Sort by this column, largest first", atCursor(sortBy(true))},
		{inQuick, keys("-"), "", "Drop this column", atCursor((*model).dropColumn)},
		{inQuick, keys("r"), "", "Rename this column", atCursor((*model).renameColumn)},
		{inQuick, keys("="), "", "Keep the rows with this value", atCursor(filterBy(true))},
		{inQuick, keys("!"), "", "Leave out the rows with this value", atCursor(filterBy(false))},
		{inQuick, keys("m"), "", "Merge this column's look-alike values", atCursor((*model).mergeLookAlikes)},

		{inRecipe, keys("p"), "", "Edit the parameters", (*model).editParams},
		{inRecipe, keys("w"), "write", "Write the result", (*model).write},
		{inRecipe, keys("ctrl+s"), "save", "Save the recipe", (*model).save},
		{inRecipe, keys("S"), "", "Save it under another name", (*model).saveAs},
		{inRecipe, keys("v"), "", "View the recipe", (*model).viewRecipe},
		{inRecipe, keys("V"), "", "View its plan and SQL", (*model).viewPlan},
		{inRecipe, keys("?"), "help", "Show the keys", (*model).showHelp},
		{inRecipe, keys("q", "ctrl+c"), "quit", "Quit", (*model).quit},
	}, gridActions(), []action{
		{inSide, keys("q", "esc", "ctrl+c"), "back to the form", "Keep the edits, and go back to the form", (*model).leaveSide},
		{inSide, keys("?"), "help", "Show the keys", (*model).showHelp},

		{inForm, keys("enter"), "accept", "Accept the form", on((*formDialog).submit)},
		{inForm, keys("esc", "ctrl+c"), "back", "Go back, changing nothing", (*model).back},
		{inForm, keys("tab"), "next", "Complete the word, or go to the next input", on((*formDialog).tab)},
		{inForm, keys("shift+tab"), "", "The input before", on((*formDialog).previous)},
		{inForm, keys("up"), "", "The row above", on((*formDialog).up)},
		{inForm, keys("down"), "", "The row below", on((*formDialog).down)},
		{inForm, keys("ctrl+x"), "clear", "Clear the row", on((*formDialog).clearRow)},
		{inHeld, keys("ctrl+r"), "preview", "Ask the server, and preview it as it stands", on(previewer.preview)},
		{inURL, keys("ctrl+p"), "paging", "Ask for the first page, and propose the paging", on((*formDialog).proposePaging)},
		{inWrite, keys("ctrl+t"), "table or cluster", "Write to a file or a table, or run on a cluster", on((*formDialog).writeElsewhere)},
		{inJoin, keys("ctrl+o"), "other key", "Take the next of the proposed keys", on((*formDialog).nextKey)},

		{inList, keys("enter"), "choose", "Choose the entry; typing narrows the list", on((*picker).choose)},
		{inList, keys("esc", "ctrl+c"), "back", "Go back", (*model).back},
		{inList, keys("up", "ctrl+p", "shift+tab"), "", "The entry above", on((*picker).up)},
		{inList, keys("down", "ctrl+n", "tab"), "move", "The entry below", on((*picker).down)},

		{inTree, keys("space"), "tick", "Tick this value or all of this record, or clear them", on((*treeDialog).toggle)},
		{inTree, keys("enter"), "accept", "Take what is ticked, or else the list under the cursor", on((*treeDialog).submit)},
		{inTree, keys("esc", "ctrl+c"), "back", "Go back", (*model).back},
		{inTree, keys("up"), "", "The line above", inTreeBy(-1)},
		{inTree, keys("down"), "move", "The line below; typing goes to a name", inTreeBy(1)},
		{inTree, keys("pgup"), "", "Ten lines up", inTreeBy(-10)},
		{inTree, keys("pgdown"), "", "Ten lines down", inTreeBy(10)},
		{inTree, keys("left"), "", "Fold, or go to the parent", on((*treeDialog).fold)},
		{inTree, keys("right"), "fold", "Unfold", on((*treeDialog).unfold)},

		{inMerge, keys("enter"), "merge", "Merge the ticked clusters", on((*mergeDialog).submit)},
		{inMerge, keys("space"), "tick", "Tick this cluster, or clear it", on((*mergeDialog).toggle)},
		{inMerge, keys("tab"), "other spelling", "Keep the next spelling", on((*mergeDialog).respell)},
		{inMerge, keys("up", "k"), "", "The cluster above", on((*mergeDialog).up)},
		{inMerge, keys("down", "j"), "move", "The cluster below", on((*mergeDialog).down)},
		{inMerge, keys("esc", "ctrl+c"), "back", "Go back", (*model).back},

		{inRestore, keys("y", "enter"), "restore", "Restore it", on((*restoreDialog).restore)},
		{inRestore, keys("n"), "discard", "Discard it", on((*restoreDialog).discard)},
		{inRestore, keys("esc", "ctrl+c"), "not now", "Leave it for another time", on((*restoreDialog).pass)},

		{inText, keys("esc", "q", "?", "enter", "ctrl+c"), "close", "Close", (*model).back},
		{inText, keys("up", "k"), "", "Scroll up", on((*pager).up)},
		{inText, keys("down", "j"), "scroll", "Scroll down", on((*pager).down)},

		{inConfirm, keys("y"), "yes", "Yes", on((*confirm).agree)},
		{inConfirm, keys("n", "esc", "ctrl+c"), "no", "No", (*model).back},

		{inTask, keys("esc", "ctrl+c"), "cancel", "Cancel", (*model).back},
	})
}

// previewer is a dialog that the grid follows. Its keys depend on its state.
type previewer interface {
	scopes() []scope
	preview(m *model) tea.Cmd
}

// scopes returns those whose keys work now. Where two have the same key, the first takes it.
func (m *model) scopes() []scope {
	switch top := m.top().(type) {
	case previewer:
		return top.scopes()
	case dialog:
		return []scope{top.scope()}
	}
	if len(m.outer) > 0 {
		return []scope{inSide, inSteps, inQuick, inGrid}
	}
	return mainScopes
}

// narrowSigns maps what a Chinese keyboard gives for some keys that width.Fold does not know.
var narrowSigns = strings.NewReplacer("【", "[", "】", "]", "「", "{", "」", "}", "《", "<", "》", ">", "、", "/", "￥", "$")

// actionFor returns the action that a key stands for now, which is the zero one if there is none.
func (m *model) actionFor(key tea.KeyPressMsg) action {
	name := key.String()
	if _, types := m.top().(typist); !types {
		name = width.Fold.String(narrowSigns.Replace(name))
	}
	table := actions()
	for _, scope := range m.scopes() {
		if at := slices.IndexFunc(table, func(a action) bool { return a.scope == scope && slices.Contains(a.keys, name) }); at >= 0 {
			return table[at]
		}
	}
	return action{}
}

// take acts on a key or a paste.
func (m *model) take(input tea.Msg) tea.Cmd {
	if key, ok := input.(tea.KeyPressMsg); ok {
		m.notice = notice{}
		if pressed := m.actionFor(key); pressed.run != nil {
			return pressed.run(m)
		}
	}
	if top, ok := m.top().(typist); ok {
		return top.typed(m, input)
	}
	return nil
}
