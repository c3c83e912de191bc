package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/spec"
	"decant/sessions/workspace"
	"decant/tui/form"
)

// formDialog is a form, with what to make of its values.
type formDialog struct {
	title string
	form  *form.Form
	// drafts, if set, returns the recipe that the values would give, which the grid then follows.
	drafts func(values *spec.Value) *draft
	// accept takes the values. It closes the dialog if it is done with it.
	accept func(m *model, values *spec.Value) tea.Cmd
	// also is a scope whose keys work beside those of every form, if there is one.
	also scope
	// held says that the grid does not follow, since that would ask a server at each key.
	held bool
	keys *keyProposals // for a join
}

// pushForm opens a form and previews it as it stands.
func (m *model) pushForm(d *formDialog) tea.Cmd {
	m.push(d)
	return d.follow(m)
}

// draftForm returns a form whose draft becomes the recipe when it is accepted.
func draftForm(title string, f *form.Form, drafts func(*spec.Value) *draft) *formDialog {
	return &formDialog{title: title, form: f, drafts: drafts, accept: func(m *model, values *spec.Value) tea.Cmd {
		return m.accept(drafts(values))
	}}
}

// accept closes the dialogs and makes a draft the recipe.
func (m *model) accept(d *draft) tea.Cmd {
	// A recipe that could not be loaded again is never accepted. Any other fault only marks its step.
	if err := d.recipe.Check(); err != nil {
		return m.complain(err)
	}
	m.dialogs = nil
	return m.edit(d.recipe, d.stage)
}

func (*formDialog) scope() scope { return inForm }

func (d *formDialog) scopes() []scope {
	scopes := []scope{d.also, inForm}
	if d.held {
		scopes = append(scopes, inHeld)
	}
	if d.keys != nil && len(d.keys.matches) > 1 {
		scopes = append(scopes, inJoin)
	}
	return scopes
}

func (d *formDialog) tall() bool { return d.keys != nil }

func (d *formDialog) view(_ *model, width, height int) panel {
	var below []string
	if d.keys != nil {
		below = d.keys.view(width, height/3)
	}
	title := d.title
	if d.held {
		title = "ctrl+r previews · " + title
	}
	lines, cursor := d.form.View(width, height-len(below))
	return panel{title: title, lines: slices.Concat(lines, below), cursor: &cursor}
}

func (d *formDialog) follow(m *model) tea.Cmd {
	if d.drafts == nil || m.draft == nil && d.form.Lacks() { // a form that has just opened is not at fault
		return nil
	}
	next := d.drafts(d.form.Values())
	if workspace.AsksMore(next.recipe, m.start.Options.Set, m.inUse()...) { // it may be only a later step that asks
		next.recipe = withSteps(next.recipe, next.recipe.Main().Steps[:next.stage])
	}
	d.held = workspace.AsksMore(next.recipe, m.start.Options.Set, m.inUse()...)
	if d.held {
		return nil
	}
	return tea.Batch(m.try(next), d.proposeKeys(m))
}

// preview follows the form once, whatever that asks of a server.
func (d *formDialog) preview(m *model) tea.Cmd {
	d.held = false
	return tea.Batch(m.try(d.drafts(d.form.Values())), d.proposeKeys(m))
}

func (d *formDialog) typed(m *model, msg tea.Msg) tea.Cmd {
	if d.form.Update(msg) {
		return d.follow(m)
	}
	return nil
}

func (d *formDialog) leave(m *model) tea.Cmd {
	d.keys.stop()
	return m.try(nil)
}

func (d *formDialog) submit(m *model) tea.Cmd {
	if d.form.Field().Shape == spec.SourceShape {
		return d.openSide(m)
	}
	d.keys.stop()
	return d.accept(m, d.form.Values())
}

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
