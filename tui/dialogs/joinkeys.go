package dialogs

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/tui/theme"
)

// KeyFinder tries the columns of a join's other side against those of its input. It runs off the UI loop.
// basis says which rows were tried, and is empty if none could be. columns holds the other side's.
type KeyFinder func(ctx context.Context, side *spec.Value) (matches []steps.KeyMatch, basis string, columns rel.Schema)

// JoinKeys is the part of a join's form that proposes keys, and shows the doubtful pairs of a similar one. A nil JoinKeys does nothing.
type JoinKeys struct {
	// Context ends every search.
	Context   context.Context
	Find      KeyFinder
	FindPairs PairFinder
	// SideField and KeysField name the form's fields for the other side and for the keys.
	SideField, KeysField string
	// None is what shows if there is no proposal.
	None string
	// Fill says that the best proposal goes into the form, unless the user has typed keys.
	Fill bool
	// Chosen, if set, holds the keys that the user has begun on the grid. Only a proposal that completes them fills the form.
	Chosen *spec.Value

	side    string // The fingerprint of the side that the proposals are for.
	cancel  context.CancelFunc
	busy    bool
	matches []steps.KeyMatch
	basis   string
	at      int      // The proposal that was taken, or -1.
	added   []string // The other fields that the proposal has filled in.
	doubts  doubts
}

// KeysFound is the message that ends a search for keys.
type KeysFound struct {
	form    *Form
	search  context.Context
	matches []steps.KeyMatch
	basis   string
	columns rel.Schema
}

// Stop ends the search that is under way. The form's next change starts it again.
func (k *JoinKeys) Stop() {
	if k != nil {
		k.stopKeys()
		k.doubts.stop()
	}
}

func (k *JoinKeys) stopKeys() {
	if k.cancel != nil {
		k.cancel()
		k.side = ""
		k.busy = false
	}
}

// Delays implements Loader. The keys that take a proposal, or that pick among the other side's columns, wait until those have come.
func (f *Form) Delays(key string) bool {
	return f.Keys != nil && f.Keys.busy && (f.Inputs.Field().Form.Other || key == "ctrl+o" || key == "enter" && f.fillsKeys())
}

func (f *Form) fillsKeys() bool { return f.Keys.Fill && !f.Inputs.Edited(f.Keys.KeysField) }

// findKeys starts whichever search the form's values call for.
func (f *Form) findKeys() tea.Cmd {
	if f.Keys == nil {
		return nil
	}
	return tea.Batch(f.proposeKeys(), f.findPairs())
}

// proposeKeys starts a search, once for each other side.
func (f *Form) proposeKeys() tea.Cmd {
	k := f.Keys
	side := f.Inputs.Values().Get(k.SideField)
	if k.side == side.Fingerprint() {
		return nil
	}
	k.stopKeys()
	k.matches, k.basis = nil, ""
	f.Inputs.OtherColumns = nil
	if side.IsEmpty() {
		return nil
	}
	ctx, cancel := context.WithCancel(k.Context)
	k.side = side.Fingerprint()
	k.cancel = cancel
	k.busy = true
	return func() tea.Msg {
		matches, basis, columns := k.Find(ctx, side)
		return KeysFound{f, ctx, matches, basis, columns}
	}
}

// Deliver gives the proposals to their form, if that is the top dialog and still wants them.
func (found KeysFound) Deliver(top Dialog) tea.Cmd {
	if found.search.Err() != nil {
		return nil
	}
	f, k := found.form, found.form.Keys
	k.busy = false
	f.Inputs.OtherColumns = found.columns
	if top != Dialog(f) {
		return nil
	}
	k.matches, k.basis = found.matches, found.basis
	k.at = 0
	if k.Chosen != nil {
		k.at = slices.IndexFunc(k.matches, func(m steps.KeyMatch) bool { return m.Completes(k.Chosen) })
	}
	if len(k.matches) == 0 || k.at < 0 || !f.fillsKeys() {
		k.at = -1
		return nil
	}
	return f.takeKey()
}

// NextKey puts the next proposal into the form.
func (f *Form) NextKey() tea.Cmd {
	f.Keys.at = (f.Keys.at + 1) % len(f.Keys.matches)
	f.Keys.Fill = false
	return f.takeKey()
}

// takeKey puts the proposal's keys into the form, and those of its other fields that the user has left empty.
func (f *Form) takeKey() tea.Cmd {
	k := f.Keys
	for _, name := range slices.DeleteFunc(k.added, f.Inputs.Edited) {
		f.Inputs.Put(name, nil)
	}
	k.added = nil
	for name, value := range k.matches[k.at].Fields().Pairs() {
		switch {
		case name == k.KeysField:
			f.Inputs.Put(name, value)
		case !f.Inputs.Edited(name) && f.Inputs.Values().Get(name).IsEmpty():
			f.Inputs.Put(name, value)
			k.added = append(k.added, name)
		}
	}
	return f.Follow()
}

func (k *JoinKeys) view(width, height int) []string {
	switch {
	case k == nil || height < 2:
		return nil
	case k.doubts.basis != "":
		return k.doubts.view(width, height+1) // Two sides of a threshold need more room than one list.
	case k.basis == "":
		return nil
	}
	if len(k.matches) == 0 {
		return []string{theme.Caution.Render("  " + k.None)}
	}
	lines := []string{theme.Strong.Render("  " + k.basis)}
	top := theme.Window(0, k.at, len(k.matches), height-1)
	for i, match := range k.matches[top:min(top+height-1, len(k.matches))] {
		marker, style := " ", theme.Faint
		if top+i == k.at {
			marker, style = "›", theme.Plain
		}
		lines = append(lines, marker+style.Render(theme.Clip(match.String(), width-1)))
	}
	return lines
}
