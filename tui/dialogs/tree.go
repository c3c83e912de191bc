package dialogs

import (
	tea "charm.land/bubbletea/v2"

	"decant/engine/extract"
	"decant/engine/spec"
	"decant/tui/jsontree"
)

// Tree picks the values that a source or an extract step takes out of JSON.
type Tree struct {
	title     string
	tree      *jsontree.Tree
	fields    *spec.Value // Those of the source or step when the tree was opened.
	previewer Previewer
	accept    func(lists []*spec.Value) tea.Cmd

	held  bool   // The previewer has held the last change back.
	typed string // The letters typed since the last other key.
}

// NewTree returns the tree of a shape, ticked as the fields of a source or an extract step say. accept is given
// such fields for each of the lists side by side in which something is ticked. The previewer is given the first.
func NewTree(title string, shape *extract.Shape, fields *spec.Value, previewer Previewer, accept func(lists []*spec.Value) tea.Cmd) *Tree {
	t := &Tree{title: title, tree: jsontree.New(shape), fields: fields, previewer: previewer, accept: accept}
	t.tree.Load(fields)
	return t
}

func (t *Tree) lists() (lists []*spec.Value) {
	for _, table := range t.tree.Tables() {
		lists = append(lists, table.Into(t.fields))
	}
	return lists
}

// Scopes implements Dialog.
func (t *Tree) Scopes() []Scope {
	if t.held {
		return []Scope{InHeld, InTree}
	}
	return []Scope{InTree}
}

// Placement implements Dialog.
func (*Tree) Placement() Placement { return Beside }

// Layout implements Dialog.
func (t *Tree) Layout(_, height int) { t.tree.Layout(height) }

// View implements Dialog.
func (t *Tree) View(width, height int) Panel {
	title := t.title
	if t.held {
		title = "ctrl+r previews the ticks"
	}
	if tables := t.tree.Tables(); len(tables) > 1 {
		title = "enter joins " + tables[0].List + " and " + tables[1].List
	}
	return Panel{Title: title, Lines: t.tree.View(width, height)}
}

func (t *Tree) follow() (cmd tea.Cmd) {
	cmd, t.held = t.previewer.Follow(t.lists()[0])
	return cmd
}

// Force previews the ticks once, whatever that asks of a server.
func (t *Tree) Force() tea.Cmd {
	t.held = false
	return t.previewer.Force(t.lists()[0])
}

// Cancel implements Canceller.
func (t *Tree) Cancel() tea.Cmd { return t.previewer.Revert() }

// Type implements TextInput. Letters move the cursor to a name that starts with them.
func (t *Tree) Type(msg tea.Msg) tea.Cmd {
	key, ok := msg.(tea.KeyPressMsg)
	if !ok || key.Text == "" {
		return nil
	}
	t.typed += key.Text
	if !t.tree.Seek(t.typed) {
		t.typed = key.Text
		t.tree.Seek(t.typed)
	}
	return t.follow()
}

func (t *Tree) change(apply func()) tea.Cmd {
	apply()
	t.typed = ""
	return t.follow()
}

// Move moves the cursor by some lines.
func (t *Tree) Move(by int) tea.Cmd { return t.change(func() { t.tree.Move(by) }) }

// Toggle ticks or clears what is under the cursor.
func (t *Tree) Toggle() tea.Cmd { return t.change(t.tree.Toggle) }

// Fold hides what is below the cursor, or else moves to its parent.
func (t *Tree) Fold() tea.Cmd { return t.change(t.tree.Fold) }

// Unfold shows what is below the cursor.
func (t *Tree) Unfold() tea.Cmd { return t.change(t.tree.Unfold) }

// Submit takes the ticked values.
func (t *Tree) Submit() tea.Cmd { return t.accept(t.lists()) }
