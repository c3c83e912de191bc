package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/dustin/go-humanize"

	"decant/engine/diag"
	"decant/sessions/recipe"
	"decant/sessions/workspace"
	"decant/tui/theme"
)

// opened is a recipe on its way to the screen.
type opened struct {
	recipe *recipe.Recipe
	stamp  string
	// foreign says that the user has not just typed it. unsaved says that no file holds it.
	foreign, unsaved bool
}

// openNew opens a recipe for a source that the user has just named.
func (m *model) openNew(r *recipe.Recipe) tea.Cmd {
	m.announceTokens(nil, r)
	return m.open(opened{recipe: r})
}

// open first offers any work on the same input that a workbench has left behind.
// These few small files are read at once, so that no key arrives while nothing is open.
func (m *model) open(o opened) tea.Cmd {
	if o.recipe.Path != "" {
		o.stamp, o.foreign = workspace.Stamp(o.recipe.Path), true
	}
	identities := workspace.Identities(o.recipe, m.start.Options.Set)
	m.origin = identities[:min(len(identities), 1)]
	for _, work := range workspace.FindAbandoned() {
		if len(m.origin) > 0 && slices.Contains(work.Inputs, m.origin[0]) {
			return m.push(&restoreDialog{work: work, instead: o})
		}
	}
	return m.admit(o)
}

func (m *model) admit(o opened) tea.Cmd {
	return m.unlessSending(o, func(m *model) tea.Cmd { return m.settle(o, len(o.recipe.Main().Steps)) })
}

// unlessSending goes on at once, unless a foreign recipe would send something of the user's to a server. Then it asks first.
func (m *model) unlessSending(o opened, then func(m *model) tea.Cmd) tea.Cmd {
	if sends := workspace.ReadingSends(o.recipe, m.start.Options.Set); o.foreign && sends != "" {
		return m.push(&confirm{"This recipe may send " + sends + ". Nothing has been contacted yet. Open it?", then})
	}
	return then(m)
}

func (m *model) settle(o opened, stage int) tea.Cmd {
	r := o.recipe
	d := document{history: workspace.NewHistory(r), path: r.Path, stage: min(max(stage, 0), len(r.Main().Steps)), former: []string{}}
	m.stamp = o.stamp
	if o.foreign {
		m.foreignOutput = r.Output().Fields.Fingerprint()
	}
	if o.unsaved {
		d.history = workspace.NewUnsavedHistory(r)
	}
	return tea.Batch(m.enter(d), noteRecent(r.Path))
}

func noteRecent(path string) tea.Cmd {
	if path == "" {
		return nil
	}
	return func() tea.Msg {
		workspace.NoteRecent(path)
		return nil
	}
}

// restore goes on with abandoned work. typed is what the user has just opened, if anything.
func (m *model) restore(work workspace.Abandoned, typed *recipe.Recipe) tea.Cmd {
	o := opened{recipe: withPasswordOf(work.Recipe, typed), stamp: work.Stamp, foreign: true, unsaved: true}
	return m.unlessSending(o, func(m *model) tea.Cmd {
		if err := m.autosave.Adopt(work); err != nil {
			return m.complain(err)
		}
		m.origin = work.Inputs
		m.tell("restored the unsaved work")
		return m.settle(o, work.Stage)
	})
}

// withPasswordOf gives a recipe back the password or token that its autosave lacks, if typed has it for the same place.
func withPasswordOf(r, typed *recipe.Recipe) *recipe.Recipe {
	if typed == nil {
		return r
	}
	source, scrubbed := r.Main().Source.Fields, typed.Scrubbed().Main().Source.Fields
	for _, field := range []string{"database", "url"} {
		if place := source.Get(field).Text(); place != "" && place == scrubbed.Get(field).Text() {
			source = source.With(field, typed.Main().Source.Fields.Get(field))
		}
	}
	return withSource(r, source)
}

// restoreDialog offers abandoned work in the place of what is being opened.
type restoreDialog struct {
	work    workspace.Abandoned
	instead opened
}

func (*restoreDialog) scope() scope { return inRestore }

func (d *restoreDialog) view(_ *model, width, height int) panel {
	steps := d.work.Recipe.Main().Steps
	lines := theme.Wrap("A workbench on this input ended "+humanize.Time(d.work.When)+" with unsaved edits.", width, theme.Plain)
	lines = append(lines, theme.Strong.Render("Restore them?"), "", diag.Count(len(steps), "step")+":")
	for _, step := range steps {
		lines = append(lines, "  "+theme.Clip(stepName(step), width-2))
	}
	return panel{title: "Unsaved work", lines: lines[:min(len(lines), height)]}
}

func (d *restoreDialog) restore(m *model) tea.Cmd { return m.restore(d.work, d.instead.recipe) }

func (d *restoreDialog) discard(m *model) tea.Cmd {
	if m.autosave.Adopt(d.work) == nil {
		m.autosave.Discard()
	}
	return d.pass(m)
}

func (d *restoreDialog) pass(m *model) tea.Cmd {
	m.pop()
	return m.admit(d.instead)
}
