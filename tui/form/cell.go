package form

import (
	"cmp"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"decant/engine/spec"
	"decant/tui/theme"
)

// control edits the text of one value.
type control interface {
	Text() string
	Set(text string)
	// Update takes a key or pasted text, and reports whether the text changed.
	Update(msg tea.Msg) bool
	// draw returns lines of exactly width cells, and the place of the cursor among them.
	draw(width int, focused bool) ([]string, image.Point)
}

// line is the control for text that takes one line.
type line struct{ *Input }

func (l line) draw(width int, focused bool) ([]string, image.Point) {
	view, cursor := l.View(width, focused)
	return []string{view}, image.Pt(cursor, 0)
}

// cell is one input of a part.
type cell struct {
	control
	part  *part
	field *spec.Field
	// original is what the cell held at first, which its text may not show exactly.
	original *spec.Value
	initial  string
	// proposed says that the text is not the user's own, so typing replaces it.
	proposed bool
}

func (f *Form) newControl(field *spec.Field) control {
	in := NewInput("")
	in.Placeholder, in.Hidden = field.Default, field.Shape == spec.SecretShape
	switch {
	case field.Shape == spec.BoolShape:
		return newYesOrNo(field)
	case field.Choices != nil:
		return newChoice(field)
	case field.Form.Other && field.Shape == spec.ListShape:
		return &checklist{list: optionList{all: f.otherOptions}}
	case field.Form.Other:
		return &picker{list: optionList{all: f.otherOptions}}
	case field.Shape == spec.ColumnShape:
		return &picker{list: optionList{all: f.columnOptions}}
	case field.Shape == spec.ListShape && field.Item.Shape == spec.ColumnShape:
		return &checklist{list: optionList{all: f.columnOptions}}
	case field.Shape == spec.FormulaShape || field.Form.Code:
		return &paragraph{Input: in}
	case field.Shape == spec.SourceShape:
		in.Placeholder = "type a path, or press enter to browse"
	}
	return line{in}
}

// input returns the cell's text input, or nil if its value comes from a list.
func (c *cell) input() *Input {
	switch control := c.control.(type) {
	case line:
		return control.Input
	case *paragraph:
		return control.Input
	}
	return nil
}

func (c *cell) hold(value *spec.Value) {
	c.Set(toText(value, c.field))
	c.original, c.initial = value, c.Text()
	c.proposed = false
}

func (c *cell) value() *spec.Value {
	if c.Text() == c.initial && !c.original.IsEmpty() {
		return c.original
	}
	if c.field.Shape == spec.SourceShape {
		return redirected(c.original, c.Text())
	}
	return fromText(c.Text(), c.field)
}

// take gives the control a key or pasted text, and reports whether the text changed.
func (c *cell) take(msg tea.Msg) bool {
	before := c.Text()
	if paste, ok := msg.(tea.PasteMsg); ok && c.field.Shape == spec.ListShape {
		msg = tea.PasteMsg{Content: pastedList(paste.Content)}
	}
	if c.proposed && c.startsAfresh(typedText(msg)) {
		c.Set("")
	}
	c.proposed = false
	c.Update(msg)
	return c.Text() != before
}

// startsAfresh reports whether typed text replaces a proposal. A comma goes on with a list, and a space with a formula.
func (c *cell) startsAfresh(typed string) bool {
	if c.field.Shape == spec.ListShape && isComma(typed) {
		return false
	}
	_, isLine := c.control.(line)
	return typed != "" && (isLine || typed != " ")
}

func isComma(text string) bool { return text == "," || text == "，" }

// typedText returns the text of a key or a paste, if it has any.
func typedText(msg tea.Msg) string {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return msg.Text
	case tea.PasteMsg:
		return pastedText(msg)
	}
	return ""
}

// view is draw, with a proposal in focus marked as text is that typing replaces.
func (c *cell) view(width int, focused bool) ([]string, image.Point) {
	lines, cursor := c.draw(width, focused)
	if focused && c.proposed {
		for i, line := range lines {
			lines[i] = theme.Fit(theme.Selected.Render(strings.TrimRight(ansi.Strip(line), " ")), width)
		}
	}
	return lines, cursor
}

// textOrDefault returns the text, or what stands for it while there is none.
func (c *cell) textOrDefault() string { return cmp.Or(c.Text(), c.field.Default) }

func filled(c *cell) bool { return c.Text() != "" }

func blank(row []*cell) bool { return !slices.ContainsFunc(row, filled) }

// Answer is a line of text that is asked for outside any form.
type Answer struct{ cell cell }

// NewAnswer returns a line that shows a hint while it is empty.
func NewAnswer(hint string) *Answer {
	in := NewInput("")
	in.Placeholder = hint
	return &Answer{cell{control: line{in}, field: &spec.Field{}}}
}

// Propose fills the line with a text that typing replaces.
func (a *Answer) Propose(text string) {
	a.cell.Set(text)
	a.cell.proposed = text != ""
}

// Type takes a key or pasted text.
func (a *Answer) Type(msg tea.Msg) { a.cell.take(msg) }

// Text returns what the line holds.
func (a *Answer) Text() string { return a.cell.Text() }

// View draws the line as Input.View does.
func (a *Answer) View(width int, focused bool) (view string, cursor int) {
	lines, at := a.cell.view(width, focused)
	return lines[0], at.X
}
