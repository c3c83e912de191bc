package tui

import (
	"slices"

	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sessions/workspace"
	"decant/tui/grid"
)

// document is a recipe under edit, and the one of its tables that is on the screen.
// The other side of a step is edited as a document of its own, in which it is one more table.
type document struct {
	history *workspace.History // It is nil until something is open.
	path    string             // Where the recipe is saved, if anywhere.
	draft   *draft             // What an open dialog would make of the recipe.

	tab // The current one.
	// parked holds the other tabs that have been on the screen, by name.
	parked map[string]parkedTab
}

// tab is where the user stands in one table. A stage is a point in it: 0 is the source, and n is the n-th step.
type tab struct {
	name  string // The table's.
	stage int    // The selected one.

	// offered is the version of the recipe for whose fault a fix has been offered. Each gets one offer.
	offered *recipe.Recipe
	// formerColumns names the columns that the source had before it was changed. It is nil once a step
	// has been edited, since a column that goes missing then is not the source's doing.
	formerColumns []string
}

// parkedTab is a tab that is off the screen, with the cursor and the widths of its grid.
type parkedTab struct {
	tab
	grid grid.Grid
	// atEnd says that its last stage was selected, which it is again however many there are then.
	atEnd bool
}

// draft is a version of the recipe, and the stage to show of its current table.
type draft struct {
	recipe *recipe.Recipe
	stage  int
}

// tableOf returns the current table in some version of the recipe.
// It and withTable are the only two places that know which of a recipe's tables that is.
func (d *document) tableOf(r *recipe.Recipe) recipe.Table {
	table, _ := r.Lookup(d.name)
	return table
}

// withTable returns a version of the recipe with the current table replaced.
func (d *document) withTable(r *recipe.Recipe, table recipe.Table) *recipe.Recipe {
	return r.WithTable(table.Named(d.name))
}

func (d *document) isOpen() bool { return d.history != nil }

// recipe returns the accepted version.
func (d *document) recipe() *recipe.Recipe { return d.history.Recipe() }

// table returns the table as it has been accepted. The caller may change its list of steps.
func (d *document) table() recipe.Table { return d.tableOf(d.recipe()) }

// shown returns what is on the screen: the draft, or else the accepted version. It is zero until something is open.
func (d *document) shown() draft {
	switch {
	case d.draft != nil:
		return *d.draft
	case d.isOpen():
		return draft{d.recipe(), d.stage}
	}
	return draft{}
}

func (d *document) selectStage(stage int) { d.stage = min(max(stage, 0), len(d.table().Steps)) }

// draftOf returns the accepted recipe with another table.
func (d *document) draftOf(table recipe.Table, stage int) *draft {
	return &draft{d.withTable(d.recipe(), table), stage}
}

// upTo returns a version of the recipe without the steps that come after a stage.
func (d *document) upTo(r *recipe.Recipe, stage int) *recipe.Recipe {
	table := d.tableOf(r)
	return d.withTable(r, table.WithSteps(table.Steps[:stage]))
}

// selectedFields returns the selected step's fields if it is an enabled one of a kind, and otherwise nil.
func (d *document) selectedFields(kind string) *spec.Value {
	if d.stage == 0 {
		return nil
	}
	if step := d.table().Steps[d.stage-1]; step.Name() == kind && !step.Disabled() {
		return step.Fields()
	}
	return nil
}

// stageRef is the source or one step of a table.
type stageRef struct {
	table recipe.Table
	stage int
}

// selected returns the selected stage of the accepted table.
func (d *document) selected() stageRef { return stageRef{d.table(), d.stage} }

func (s stageRef) step() recipe.Step { return s.table.Steps[s.stage-1] }

func (s stageRef) fields() *spec.Value {
	if s.stage == 0 {
		return s.table.Source.Fields
	}
	return s.step().Fields()
}

// withFields returns the stage in a table in which its source or step has other fields.
func (s stageRef) withFields(fields *spec.Value) stageRef {
	if s.stage == 0 {
		return stageRef{s.table.WithSource(recipe.Source{Fields: fields}), 0}
	}
	return s.withStep(s.step().WithFields(fields))
}

// withStep returns the stage in a table in which its step is replaced.
func (s stageRef) withStep(step recipe.Step) stageRef {
	steps := slices.Clone(s.table.Steps)
	steps[s.stage-1] = step
	return stageRef{s.table.WithSteps(steps), s.stage}
}

// followedBy returns the stage of a new step, in a table that has it after this one.
func (s stageRef) followedBy(kind string, fields *spec.Value) stageRef {
	steps := slices.Insert(slices.Clone(s.table.Steps), s.stage, recipe.NewStep(kind, fields))
	return stageRef{s.table.WithSteps(steps), s.stage + 1}
}

// head returns the table without the steps that come after the stage.
func (s stageRef) head() recipe.Table { return s.table.WithSteps(s.table.Steps[:s.stage]) }

// draftAt returns the accepted recipe with a stage's table, showing that stage.
func (d *document) draftAt(s stageRef) *draft { return d.draftOf(s.table, s.stage) }
