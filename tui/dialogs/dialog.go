// Package dialogs holds the panels that open over the workbench's grid.
//
// A dialog knows nothing of the workbench. It is given plain data, callbacks, or a small interface that
// names what it needs. Its exported methods are what the workbench's action table binds keys to.
package dialogs

import (
	"image"

	tea "charm.land/bubbletea/v2"
)

// Dialog is a panel that takes the keys while it is on top of the stack.
type Dialog interface {
	// Scopes returns the groups of keys that work now. Where two have the same key, the first takes it.
	Scopes() []Scope
	Placement() Placement
	// Layout settles what is in view for a size. It is called after every change, and before View.
	Layout(width, height int)
	// View draws the dialog at the size that Layout was last given. It changes nothing.
	View(width, height int) Panel
}

// TextInput is a dialog that takes pasted text, and the keys that no action has.
type TextInput interface {
	Type(msg tea.Msg) tea.Cmd
}

// Canceller is a dialog that has something to stop or undo when the user goes back from it.
type Canceller interface {
	Cancel() tea.Cmd
}

// Scroller is a dialog whose selection or window moves by lines.
type Scroller interface {
	Scroll(lines int)
}

// Loader is a dialog that fills in the background, so that some of its keys have to wait.
type Loader interface {
	Delays(key string) bool
}

// Scope names a group of keys in the action table. It is also the group's heading in the help.
type Scope string

// The scopes of the dialogs.
const (
	InForm    Scope = "Forms"
	InSide    Scope = "A form's other side"
	InTicks   Scope = "A form's list of columns"
	InOptions Scope = "A form's options"
	InCode    Scope = "A formula or SQL"
	InHeld    Scope = "A form or tree that would ask a server"
	InJoin    Scope = "A join's form"
	InTree    Scope = "JSON tree"
	InMerge   Scope = "Look-alikes"
	InFill    Scope = "A column by example"
	InRestore Scope = "Unsaved work"
	InList    Scope = "Lists"
	InText    Scope = "Help"
	InConfirm Scope = "Questions"
	InTask    Scope = "While writing"
	InPrompt  Scope = "A question of one line"
	InProfile Scope = "Profile"
	InValues  Scope = "A profile's values"
	InBins    Scope = "A profile's histogram"
	InRecord  Scope = "Record"
	InChart   Scope = "Chart"

	InOverwrite Scope = "Before overwriting"

	InFile      Scope = "The file as it is"
	InPlainText Scope = "A text as it is"
	InAligned   Scope = "Aligned text as it is"
	InWorkbook  Scope = "A workbook as it is"
	InChoice    Scope = "Choosing a table or sheets"
	InSheets    Scope = "Choosing sheets"
)

// Placement is where a dialog stands on the screen.
type Placement int

const (
	// Below is under the grid, in at most half of the screen.
	Below Placement = iota
	// Tall is under the grid, and leaves it only a few lines.
	Tall
	// FullScreen may take all of the grid's room.
	FullScreen
	// Beside is to the left of the grid, in the place of the step list.
	Beside
	// WideBeside is Beside, with more room than the grid.
	WideBeside
)

// Panel is a dialog as it is drawn.
type Panel struct {
	Title string
	Lines []string
	// Cursor is the place of the terminal's cursor within Lines, or nil if it is hidden.
	Cursor *image.Point
}

// Stack is the open dialogs, the top one last.
type Stack []Dialog

// Top returns the dialog that takes the keys, or nil.
func (s Stack) Top() Dialog {
	if len(s) == 0 {
		return nil
	}
	return s[len(s)-1]
}

// Shown returns the dialog to draw, or nil. A task that may yet end at once is passed over, since it would only flicker.
func (s Stack) Shown() Dialog {
	if task, ok := s.Top().(*Task); ok && !task.slow() {
		return s[:len(s)-1].Top()
	}
	return s.Top()
}

// Push opens a dialog.
func (s *Stack) Push(d Dialog) { *s = append(*s, d) }

// Pop closes the top dialog.
func (s *Stack) Pop() { *s = (*s)[:len(*s)-1] }

// clamp returns the index nearest to at among count items, or 0 if there are none.
func clamp(at, count int) int { return max(min(at, count-1), 0) }
