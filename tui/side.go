package tui

import (
	tea "charm.land/bubbletea/v2"

	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sessions/workspace"
	"decant/sources"
	"decant/tui/grid"
)

// waiting is a document whose form has opened one of its other sources as a document of its own.
type waiting struct {
	document
	dialogs []dialog
	form    *formDialog
}

// sideRecipe returns the recipe that reads one of base's other sources, with that source's steps.
func sideRecipe(base *recipe.Recipe, side *spec.Value) *recipe.Recipe {
	return base.WithoutOutputs().WithMain(recipe.TableOf(side))
}

// with puts the side's recipe into the form, and returns the outer recipe as the form then stands.
func (w waiting) with(side *recipe.Recipe) *recipe.Recipe {
	w.form.form.SetValue(side.Main().Field())
	return w.form.drafts(w.form.form.Values()).recipe
}

// openSide opens the steps of the source in focus, or lets the user choose one if there is none.
func (d *formDialog) openSide(m *model) tea.Cmd {
	side, base := d.form.Value(), m.history.Recipe()
	if _, err := sources.Sources.Of(side); err != nil {
		depth := len(m.dialogs)
		return m.push(m.browser("The other side", nil, func(m *model, fields *spec.Value) tea.Cmd {
			m.dialogs = m.dialogs[:depth]
			d.form.SetValue(fields)
			d.form.StepRow(1)
			return d.preview(m)
		}))
	}
	d.keys.stop()
	m.outer = append(m.outer, waiting{m.document, m.dialogs, d})
	r := sideRecipe(base, side)
	return m.enter(document{history: workspace.NewHistory(r), path: "the other side", stage: len(r.Main().Steps)})
}

func (m *model) leaveSide() tea.Cmd {
	last := len(m.outer) - 1
	outer := m.outer[last]
	outer.with(m.history.Recipe())
	m.document, m.dialogs, m.outer, m.grid = outer.document, outer.dialogs, m.outer[:last], grid.Grid{}
	outer.form.form.StepRow(1) // so that enter now accepts
	return outer.form.preview(m)
}
