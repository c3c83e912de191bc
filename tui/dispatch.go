package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/text/width"

	"decant/tui/dialogs"
)

// activeGroups returns the groups whose keys work now.
func (m *model) activeGroups() []actionGroup {
	scopes := m.scopes()
	return slices.DeleteFunc(slices.Clone(m.actions), func(group actionGroup) bool { return !slices.Contains(scopes, group.scope) })
}

// scopes returns those whose keys work now. Where two have the same key, the first takes it.
func (m *model) scopes() []dialogs.Scope {
	switch top := m.ui.dialogs.Top(); {
	case top != nil:
		return top.Scopes()
	case m.inspector.top() != nil:
		return []dialogs.Scope{m.inspector.top().scope, inInspection, inGrid}
	case len(m.editor.outer) > 0:
		return []dialogs.Scope{inSide, inSteps, inQuick, inGrid}
	}
	return []dialogs.Scope{inSteps, inQuick, inTables, inRecipe, inGrid}
}

// narrowSigns maps what a Chinese keyboard gives for some keys that width.Fold does not know.
var narrowSigns = strings.NewReplacer("【", "[", "】", "]", "「", "{", "」", "}", "《", "<", "》", ">", "、", "/", "￥", "$", "‘", "'", "’", "'")

// actionFor returns the action that a key stands for now, and its scope. Both are zero if there is none.
func (m *model) actionFor(key tea.KeyPressMsg) (action, dialogs.Scope) {
	name := key.String()
	if !m.ui.typing() {
		name = width.Fold.String(narrowSigns.Replace(name))
	}
	for _, scope := range m.scopes() {
		for _, group := range m.actions {
			if group.scope != scope {
				continue
			}
			for _, a := range group.actions {
				if slices.Contains(strings.Fields(a.keys), name) {
					return a, scope
				}
			}
		}
	}
	return action{}, ""
}

// take acts on a key or a paste.
func (m *model) take(input tea.Msg) tea.Cmd {
	if key, ok := input.(tea.KeyPressMsg); ok {
		m.ui.notice = notice{}
		if pressed, _ := m.actionFor(key); pressed.run != nil {
			return pressed.run()
		}
		if _, inFile := m.ui.dialogs.Top().(*dialogs.File); inFile {
			return m.file.seek(key)
		}
	}
	if top, ok := m.ui.dialogs.Top().(dialogs.TextInput); ok {
		return top.Type(input)
	}
	return nil
}
