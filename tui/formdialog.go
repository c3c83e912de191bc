package tui

import (
	tea "charm.land/bubbletea/v2"
	"go.yaml.in/yaml/v3"

	"decant/tui/form"
)

// formDialog is a form, with what to make of its values.
type formDialog struct {
	title string
	form  *form.Form
	// drafts, if set, returns the recipe that the values would give, which the grid then follows.
	drafts func(values *yaml.Node) *draft
	// accept takes the values. It closes the dialog if it is done with it.
	accept func(m *model, values *yaml.Node) tea.Cmd
}

// pushForm opens a form and previews it as it stands.
func (m *model) pushForm(d *formDialog) tea.Cmd {
	m.push(d)
	return d.follow(m)
}

// draftForm returns a form whose draft becomes the recipe when it is accepted.
func draftForm(title string, f *form.Form, drafts func(*yaml.Node) *draft) *formDialog {
	return &formDialog{title: title, form: f, drafts: drafts, accept: func(m *model, values *yaml.Node) tea.Cmd {
		accepted := drafts(values)
		// A recipe that could not be loaded again is never accepted. Any other fault only marks its step.
		if err := accepted.recipe.Check(); err != nil {
			return m.complain(err)
		}
		m.dialogs = nil
		return m.edit(accepted.recipe, accepted.stage)
	}}
}

func (*formDialog) scope() scope { return inForm }

func (d *formDialog) view(_ *model, width, height int) panel {
	lines, cursor := d.form.View(width, height)
	return panel{title: d.title, lines: lines, cursor: &cursor}
}

func (d *formDialog) follow(m *model) tea.Cmd {
	if d.drafts == nil {
		return nil
	}
	m.draft = d.drafts(d.form.Values())
	return m.refresh()
}

func (d *formDialog) typed(m *model, msg tea.Msg) tea.Cmd {
	if d.form.Update(msg) {
		return d.follow(m)
	}
	return nil
}

func (d *formDialog) leave(m *model) tea.Cmd {
	if m.draft == nil {
		return nil
	}
	m.draft = nil
	return m.refresh()
}

func (d *formDialog) submit(m *model) tea.Cmd { return d.accept(m, d.form.Values()) }

func (d *formDialog) tab(m *model) tea.Cmd {
	if d.form.Finish() {
		return d.follow(m)
	}
	d.form.Step(1)
	return nil
}

func (d *formDialog) previous(*model) tea.Cmd {
	d.form.Step(-1)
	return nil
}

func (d *formDialog) up(*model) tea.Cmd {
	d.form.StepRow(-1)
	return nil
}

func (d *formDialog) down(*model) tea.Cmd {
	d.form.StepRow(1)
	return nil
}

func (d *formDialog) clearRow(m *model) tea.Cmd {
	d.form.ClearRow()
	return d.follow(m)
}
