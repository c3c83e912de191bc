package dialogs

import (
	"image"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/dustin/go-humanize"

	"decant/engine/diag"
	"decant/tui/form"
	"decant/tui/theme"
)

// question is what the dialogs in this file share: they stand below the grid, and nothing in them scrolls.
type question struct{}

// Placement implements Dialog.
func (question) Placement() Placement { return Below }

// Layout implements Dialog.
func (question) Layout(_, _ int) {}

// Confirm asks a question of yes or no.
type Confirm struct {
	question
	text string
	yes  func() tea.Cmd
	// Compare is set on a question about overwriting, and shows what would change.
	Compare func() tea.Cmd
}

// NewConfirm returns a question, and calls yes if that is the answer.
func NewConfirm(text string, yes func() tea.Cmd) *Confirm { return &Confirm{text: text, yes: yes} }

// Scopes implements Dialog.
func (c *Confirm) Scopes() []Scope {
	if c.Compare != nil {
		return []Scope{InConfirm, InOverwrite}
	}
	return []Scope{InConfirm}
}

// View implements Dialog.
func (c *Confirm) View(width, _ int) Panel {
	return Panel{Lines: theme.Wrap(c.text, width, theme.Strong)}
}

// Agree answers yes.
func (c *Confirm) Agree() tea.Cmd { return c.yes() }

// Prompt asks for one line.
type Prompt struct {
	question
	title  string
	input  *form.Answer
	accept func(text string) tea.Cmd
	// TakesEmpty says that no text is an answer too.
	TakesEmpty bool
}

// NewPrompt returns a prompt that shows a hint while it is empty.
func NewPrompt(title, hint string, accept func(text string) tea.Cmd) *Prompt {
	return &Prompt{title: title, input: form.NewAnswer(hint), accept: accept}
}

// Proposing fills the prompt in with a text that typing replaces.
func (p *Prompt) Proposing(text string) *Prompt {
	p.input.Propose(text)
	return p
}

// Scopes implements Dialog.
func (*Prompt) Scopes() []Scope { return []Scope{InPrompt} }

// Type implements TextInput.
func (p *Prompt) Type(msg tea.Msg) tea.Cmd {
	p.input.Type(msg)
	return nil
}

// View implements Dialog.
func (p *Prompt) View(width, _ int) Panel {
	line, cursor := inputLine(p.input, width)
	return Panel{Title: p.title, Lines: []string{line}, Cursor: cursor}
}

// inputLine draws an input that has the first line of a panel to itself.
func inputLine(input interface{ View(int, bool) (string, int) }, width int) (string, *image.Point) {
	line, cursor := input.View(width-2, true)
	return theme.Accent.Render("› ") + line, &image.Point{X: 2 + cursor}
}

// Submit hands the text over, unless there is none.
func (p *Prompt) Submit() tea.Cmd {
	if p.input.Text() == "" && !p.TakesEmpty {
		return nil
	}
	return p.accept(p.input.Text())
}

// Restore offers the unsaved work that an earlier workbench left behind.
type Restore struct {
	question
	// Left is when that workbench ended, and Steps names the steps of its recipe.
	Left  time.Time
	Steps []string
	// The three answers.
	Accept, Discard, Skip func() tea.Cmd
}

// Scopes implements Dialog.
func (*Restore) Scopes() []Scope { return []Scope{InRestore} }

// View implements Dialog.
func (r *Restore) View(width, height int) Panel {
	lines := theme.Wrap("A workbench on this input ended "+humanize.Time(r.Left)+" with unsaved edits.", width, theme.Plain)
	lines = append(lines, theme.Strong.Render("Restore them?"), "", diag.Count(len(r.Steps), "step")+":")
	for _, step := range r.Steps {
		lines = append(lines, "  "+theme.Clip(step, width-2))
	}
	return Panel{Title: "Unsaved work", Lines: lines[:min(len(lines), height)]}
}
