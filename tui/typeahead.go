package tui

import (
	"cmp"
	"slices"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"decant/tui/dialogs"
)

// longWait is how long work holds up a key that does not need its result. After it, esc also drops the keys that wait.
const longWait = time.Second

// typeahead is the keys and pastes that came before the screen that they are meant for.
// Each acts as it would have for someone who had waited for that screen.
type typeahead struct {
	inputs []tea.Msg
	since  time.Time // When the first of them came.
}

func cancels(key tea.KeyPressMsg) bool { return key.String() == "esc" || key.String() == "ctrl+c" }

// add puts an input behind those that wait.
func (t *typeahead) add(input tea.Msg) {
	key, _ := input.(tea.KeyPressMsg)
	if key.String() == "ctrl+j" { // A terminal sends enter as this until it is in raw mode.
		input = tea.KeyPressMsg{Code: tea.KeyEnter}
	}
	if cancels(key) && t.stuck() {
		t.inputs = nil
	}
	if len(t.inputs) == 0 {
		t.since = time.Now()
	}
	t.inputs = append(t.inputs, input)
}

// stuck reports whether some inputs have waited long.
func (t *typeahead) stuck() bool { return len(t.inputs) > 0 && time.Since(t.since) > longWait }

// next takes the first input off the queue, unless it must wait. typing says that an input has the focus.
func (t *typeahead) next(typing bool, mustWait func(tea.KeyPressMsg) bool) (input tea.Msg, ready bool) {
	if len(t.inputs) == 0 {
		return nil, false
	}
	key, _ := t.inputs[0].(tea.KeyPressMsg)
	if second, joined := afterEscape(key, typing); joined {
		t.inputs = slices.Replace(t.inputs, 0, 1, tea.Msg(tea.KeyPressMsg{Code: tea.KeyEscape}), tea.Msg(second))
		key = tea.KeyPressMsg{Code: tea.KeyEscape}
	}
	if mustWait(key) {
		return nil, false
	}
	input = t.inputs[0]
	t.inputs = t.inputs[1:]
	return input, true
}

// afterEscape returns the key that followed esc so closely that the two read as alt with that key.
// An input's own keys for moving by words are left as they are.
func afterEscape(key tea.KeyPressMsg, typing bool) (_ tea.KeyPressMsg, joined bool) {
	forWords := typing && slices.Contains([]string{"alt+b", "alt+f", "alt+d", "alt+backspace"}, key.String())
	if !key.Mod.Contains(tea.ModAlt) || key.Code >= tea.KeyExtended || forWords {
		return key, false
	}
	key.Mod &^= tea.ModAlt
	if !key.Mod.Contains(tea.ModCtrl) && unicode.IsPrint(key.Code) {
		key.Text = string(cmp.Or(key.ShiftedCode, key.Code))
	}
	return key, true
}

// mustWait reports whether the screen that a key is meant for has yet to come.
func (m *model) mustWait(key tea.KeyPressMsg) bool {
	top := m.ui.dialogs.Top()
	if task, ok := top.(*dialogs.Task); m.quitting() || ok && !task.Cancellable() {
		return true
	}
	if cancels(key) {
		return false
	}
	if top != nil {
		loader, ok := top.(dialogs.Loader)
		return ok && loader.Delays(key.String())
	}
	p := m.preview
	failed, broken := p.failure()
	// Until every stage has reported, a fault may open a dialog that offers a fix, and the key is then meant for that.
	previewing := p.working && (failed.Doubtful || !broken && len(p.stages) <= len(m.editor.table().Steps))
	if previewing && time.Since(p.started) < longWait || m.search.running() && time.Since(m.search.started) < longWait {
		return true
	}
	stale := previewing && p.result(m.editor.stage) == nil
	pressed, scope := m.actionFor(key)
	if pressed.readsRows {
		rowUnread := m.pane.paging && !m.grid.Loaded(m.grid.Row) || p.working && m.grid.AwaitsRow()
		partial := pressed.needsAll && p.working && m.grid.Result != nil && !m.grid.Result.Exact
		return stale || m.search.running() || rowUnread || partial
	}
	return stale && scope == inGrid && m.grid.Result == nil
}
