package tui

import (
	"cmp"
	"slices"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
)

// longWait is how long work may hold up the keys that can do without it, and after which esc gives up those that wait.
const longWait = time.Second

// typedAhead is the keys and pastes that came before the screen that they are meant for.
// Each acts as it would have for someone who had waited for that screen.
type typedAhead struct {
	inputs []tea.Msg
	since  time.Time // when the first of them came
}

// awaiter is a dialog that fills in the background, so that some of its keys must wait.
type awaiter interface {
	awaits(m *model, key string) bool
}

func cancels(key string) bool { return key == "esc" || key == "ctrl+c" }

// readsRows reports whether a key acts on what the grid shows, as all one-key steps do.
func readsRows(key string) bool { return slices.Contains(keys("a", "t", "M", "i", "y", "space"), key) }

// queue puts an input behind those that wait.
func (m *model) queue(input tea.Msg) {
	a := &m.ahead
	if key, _ := input.(tea.KeyPressMsg); key.String() == "ctrl+j" { // what a terminal makes of enter until it is raw
		input = tea.KeyPressMsg{Code: tea.KeyEnter}
	} else if cancels(key.String()) && time.Since(a.since) > longWait {
		a.inputs = nil
	}
	if len(a.inputs) == 0 {
		a.since = time.Now()
	}
	a.inputs = append(a.inputs, input)
}

// next takes the first input off the queue, unless it must wait.
func (m *model) next() (input tea.Msg, ready bool) {
	if len(m.ahead.inputs) == 0 {
		return nil, false
	}
	input = m.ahead.inputs[0]
	key, _ := input.(tea.KeyPressMsg)
	if second, joined := m.afterEscape(key); joined {
		m.ahead.inputs[0] = second
		return tea.KeyPressMsg{Code: tea.KeyEscape}, true
	}
	if m.mustWait(key) {
		return nil, false
	}
	m.ahead.inputs = m.ahead.inputs[1:]
	return input, true
}

func (m *model) mustWait(key tea.KeyPressMsg) bool {
	if m.history == nil && m.top() == nil { // it is quitting
		return true
	}
	if cancels(key.String()) {
		return false
	}
	switch top := m.top().(type) {
	case awaiter:
		return top.awaits(m, key.String())
	case dialog:
		return false
	}
	p, pressed := &m.preview, m.actionFor(key)
	failed, broken := p.failure()
	// A fault may bring an offer, which the key is then meant for.
	previewing := p.working && (failed.Doubtful || !broken && len(p.stages) <= len(m.recipe().Main().Steps))
	searching := m.search.cancel != nil
	if previewing && time.Since(p.started) < longWait || searching && time.Since(m.search.started) < longWait {
		return true
	}
	stale := previewing && p.result(m.stage) == nil
	if pressed.scope == inQuick || slices.ContainsFunc(pressed.keys, readsRows) {
		return stale || searching || m.cursorUnderWay()
	}
	return stale && pressed.scope == inGrid && m.grid.Result == nil
}

// cursorUnderWay reports whether the row that the user went to is still being read.
func (m *model) cursorUnderWay() bool {
	return m.paging && !m.grid.Loaded(m.grid.Row) || m.preview.working && m.grid.Short()
}

// afterEscape returns the key that followed esc so closely that the two read as alt with that key.
// An input's own keys for words are left as they are.
func (m *model) afterEscape(key tea.KeyPressMsg) (_ tea.KeyPressMsg, joined bool) {
	_, typing := m.top().(typist)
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
