package dialogs

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/spec"
	"decant/tui/form"
)

// Previewer shows in the grid what a dialog's fields would give, before they are accepted.
type Previewer interface {
	// Follow previews the fields. If that would ask a server for something new, it holds them back and says so.
	Follow(fields *spec.Value) (_ tea.Cmd, held bool)
	// Force previews the fields, whatever that asks of a server.
	Force(fields *spec.Value) tea.Cmd
	// Active reports whether the grid shows something that has not been accepted.
	Active() bool
	// Revert shows the accepted recipe again.
	Revert() tea.Cmd
}

// Previewing is a dialog that has a Previewer.
type Previewing interface {
	// Force previews the change that the Previewer has held back.
	Force() tea.Cmd
}

// Form is some inputs, and what to do with their values.
type Form struct {
	Title  string
	Inputs *form.Form
	// Accept takes the values. It closes the dialog if it is done with it.
	Accept func(values *spec.Value) tea.Cmd

	// The other fields are optional.

	// Previewer is given the values after each change.
	Previewer Previewer
	// Extra is a scope whose keys work beside those of every form.
	Extra Scope
	// OpenSide takes the place of Accept while the focus is on an input that holds a source.
	OpenSide func() tea.Cmd
	// Keys proposes the keys of a join.
	Keys *JoinKeys

	held bool // The Previewer has held the last change back.
}

// Scopes implements Dialog.
func (f *Form) Scopes() []Scope {
	scopes := []Scope{f.Extra, InForm}
	if f.OnSide() {
		scopes = slices.Insert(scopes, 0, InSide)
	}
	if f.held {
		scopes = append(scopes, InHeld)
	}
	if f.Keys != nil && len(f.Keys.matches) > 1 {
		scopes = append(scopes, InJoin)
	}
	switch f.Inputs.Control() {
	case form.Checklist:
		scopes = append(scopes, InTicks, InOptions)
	case form.Picker:
		scopes = append(scopes, InOptions)
	case form.Paragraph:
		scopes = append(scopes, InCode)
	case form.Line:
	}
	return scopes
}

// Placement implements Dialog.
func (f *Form) Placement() Placement {
	if f.Keys != nil {
		return Tall
	}
	return Below
}

// Layout implements Dialog.
func (f *Form) Layout(width, height int) {
	f.Inputs.Layout(width, height-len(f.Keys.view(width, height/3)))
}

// View implements Dialog.
func (f *Form) View(width, height int) Panel {
	title := f.Title
	if f.held {
		title = "ctrl+r previews · " + title
	}
	lines, cursor := f.Inputs.View()
	return Panel{Title: title, Lines: slices.Concat(lines, f.Keys.view(width, height/3)), Cursor: &cursor}
}

// Follow previews the values as they stand, unless that would ask a server.
func (f *Form) Follow() tea.Cmd {
	// A form that has just opened may lack a required field. That is not a fault to show yet.
	if f.Previewer == nil || !f.Previewer.Active() && f.Inputs.Incomplete() {
		return nil
	}
	cmd, held := f.Previewer.Follow(f.Inputs.Values())
	f.held = held
	if held {
		return nil
	}
	return tea.Batch(cmd, f.findKeys())
}

// Force previews the values once, whatever that asks of a server.
func (f *Form) Force() tea.Cmd {
	f.held = false
	return tea.Batch(f.Previewer.Force(f.Inputs.Values()), f.findKeys())
}

// Type implements TextInput.
func (f *Form) Type(msg tea.Msg) tea.Cmd {
	if f.Inputs.Update(msg) {
		return f.Follow()
	}
	return nil
}

// Cancel implements Canceller.
func (f *Form) Cancel() tea.Cmd {
	f.Keys.Stop()
	if f.Previewer == nil {
		return nil
	}
	return f.Previewer.Revert()
}

// OnSide reports whether the input in focus holds a source that can be opened.
func (f *Form) OnSide() bool { return f.OpenSide != nil && f.Inputs.Field().Shape == spec.SourceShape }

// Submit accepts the values, or goes to an input that is still needed.
func (f *Form) Submit() tea.Cmd {
	if f.Inputs.FocusMissing() {
		return nil
	}
	f.Keys.Stop()
	return f.Accept(f.Inputs.Values())
}

// Tab completes the word that has been begun, or else goes to the next input.
func (f *Form) Tab() tea.Cmd {
	if f.Inputs.Finish() {
		return f.Follow()
	}
	return f.Step(1)
}

// Step moves the focus by some inputs.
func (f *Form) Step(by int) tea.Cmd {
	f.Inputs.Step(by)
	return nil
}

// StepRow moves the focus by some rows.
func (f *Form) StepRow(by int) tea.Cmd {
	f.Inputs.StepRow(by)
	return nil
}

// MoveOption moves through the list of the input in focus.
func (f *Form) MoveOption(by int) tea.Cmd {
	if f.Inputs.MoveOption(by) {
		return f.Follow()
	}
	return nil
}

// Tick ticks or clears the column under the list's cursor, unless the space is part of a name that is being typed.
func (f *Form) Tick() tea.Cmd { return f.Type(tea.KeyPressMsg{Code: tea.KeySpace, Text: " "}) }

// ClearRow empties the row in focus.
func (f *Form) ClearRow() tea.Cmd {
	f.Inputs.ClearRow()
	return f.Follow()
}
