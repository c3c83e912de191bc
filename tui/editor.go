package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/web"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/sessions/workspace"
	"decant/tui/dialogs"
	"decant/tui/form"
	"decant/tui/grid"
)

// editor holds the open recipe. Every change goes through it, and it keeps the preview and the autosave in step.
type editor struct {
	*document
	// outer holds the documents that wait while the other side of one of their steps is edited, the outermost first.
	outer []outerDocument
	file  recipeFile
	edits int // How many have been accepted.

	ui       *ui
	session  *sessions.Session
	set      map[string]string // The parameters from the command line.
	preview  *preview
	grid     *grid.Grid
	autosave *autosaver
}

// recipeFile is what is known about where the open recipe came from.
type recipeFile struct {
	// origin holds the identities of what was opened. The autosave is offered for them even if the source is changed.
	origin []string
	// stamp stands for what the file held when it was last read or written.
	stamp string
	// foreignOutputs holds the fingerprints of the outputs that came with the recipe, and that the user has not yet agreed to.
	foreignOutputs []string
	// An imported recipe is proposed to be saved as importName, and importNotes is what the import had to tell.
	importName  string
	importNotes []string
	// demo is the example that was opened, or is zero.
	demo workspace.Demo
}

// outerDocument is a document whose form has opened the other side of a step as a document of its own.
type outerDocument struct {
	document *document
	// embed puts the side into the form, and returns the outer recipe as the form then stands.
	embed func(side recipe.Table) *recipe.Recipe
	// resume brings the form back.
	resume func() tea.Cmd
}

// switchTo starts on a document, with no dialogs and no rows.
func (e *editor) switchTo(d *document) {
	e.document = d
	e.ui.closeDialogs()
	e.preview.stages = nil
	*e.grid = grid.Grid{}
}

// outermost returns the document that holds the recipe itself.
func (e *editor) outermost() *document {
	if len(e.outer) > 0 {
		return e.outer[0].document
	}
	return e.document
}

// tabs returns the names of the tables that the user can go between. It is nil if there is no other to go to.
func (e *editor) tabs() []string {
	if !e.isOpen() || len(e.outer) > 0 {
		return nil
	}
	if names := e.recipe().TableNames(); len(names) > 1 {
		return names
	}
	return nil
}

// turnTo makes a table of the accepted recipe the current one, as the user left it. The caller has to show it.
func (e *editor) turnTo(name string) {
	if name == e.name {
		return
	}
	if e.parked == nil {
		e.parked = map[string]parkedTab{}
	}
	e.grid.Show(nil) // A parked grid must not keep rows that the cache has let go of.
	e.parked[e.name] = parkedTab{e.tab, *e.grid, e.stage >= len(e.table().Steps)}
	next, visited := e.parked[name]
	if !visited {
		next = parkedTab{tab: tab{name: name, formerColumns: []string{}}, atEnd: true}
	}
	next.grid.Matches = e.grid.Matches
	e.tab, *e.grid = next.tab, next.grid
	if next.atEnd {
		e.stage = len(e.table().Steps)
	}
	e.selectStage(e.stage)
}

// title returns a short name for what the recipe reads.
func (e *editor) title() string { return workspace.Title(e.shown().recipe, e.set) }

// inUse returns the recipes whose sources stay open: the accepted ones and their drafts.
func (e *editor) inUse() (recipes []*recipe.Recipe) {
	documents := []*document{e.document}
	for _, outer := range e.outer {
		documents = append(documents, outer.document)
	}
	for _, d := range documents {
		recipes = append(recipes, d.recipe())
		if d.draft != nil {
			recipes = append(recipes, d.draft.recipe)
		}
	}
	return recipes
}

// release closes the sources that no recipe reads.
func (e *editor) release() tea.Cmd {
	closeSources := e.session.Release(e.inUse()...)
	return func() tea.Msg {
		closeSources()
		return nil
	}
}

// show previews the recipe on the screen, and closes the sources that it has left behind.
func (e *editor) show() tea.Cmd {
	closeSources := e.release()
	table := e.tableOf(e.shown().recipe)
	request := sessions.PreviewRequest{Recipe: e.shown().recipe, Table: &table}
	if e.draft != nil {
		request.Patience = typingPause
		request.HeadOnly = e.draft.stage == 0
	}
	stages := len(table.Steps) + 1
	return tea.Batch(e.preview.start(e.ui.ctx, e.session, request, stages), closeSources)
}

// try shows a draft, or with nil the accepted recipe again.
func (e *editor) try(d *draft) tea.Cmd {
	if d == e.draft {
		return nil
	}
	e.draft = d
	return e.show()
}

// accept closes the dialogs and makes a draft the recipe.
// A recipe that could not be loaded again is refused. Any other fault only marks its step.
func (e *editor) accept(d *draft) tea.Cmd {
	if err := d.recipe.Check(); err != nil {
		return e.ui.complain(err)
	}
	e.ui.closeDialogs()
	return e.commit(d)
}

// commit adds a draft to the history, and selects its stage.
func (e *editor) commit(d *draft) tea.Cmd {
	e.announceTokens(e.recipe().Tokens(), d.recipe)
	if !e.tableOf(d.recipe).SameSteps(e.table()) {
		e.formerColumns = nil
	}
	e.history.Edit(d.recipe)
	e.edits++
	e.draft = nil
	e.selectStage(d.stage)
	return tea.Batch(e.keepWork(), e.show())
}

// commitOn adds a version of the recipe to the history, and goes to one of its tables.
func (e *editor) commitOn(table string, r *recipe.Recipe) tea.Cmd {
	e.announceTokens(e.recipe().Tokens(), r)
	e.history.Edit(r)
	e.turnTo(table)
	return tea.Batch(e.keepWork(), e.show())
}

// announceTokens tells which environment variables a recipe's new tokens will be saved as.
func (e *editor) announceTokens(known []web.Token, r *recipe.Recipe) {
	var told []string
	for _, token := range r.Tokens() {
		if !slices.Contains(known, token) {
			told = append(told, token.Place+" is saved as ${env:"+token.Variable+"}")
		}
	}
	if told != nil {
		e.ui.tell(strings.Join(told, "; ") + "; a replay needs that in its environment")
	}
}

// keepWork queues the autosave. The command only reports a failure.
func (e *editor) keepWork() tea.Cmd {
	if len(e.outer) == 0 && !e.history.Unsaved() {
		e.autosave.discard()
		return nil
	}
	whole, top := e.recipe(), e.document
	for _, outer := range slices.Backward(e.outer) {
		whole = outer.embed(top.tableOf(whole))
		top = outer.document
	}
	named := *whole
	named.Path = top.path
	inputs := slices.Concat(workspace.Identities(&named, e.set), e.file.origin)
	slices.Sort(inputs)
	wait := e.autosave.keep(workspace.Work{
		Recipe: whole, Path: top.path, Stamp: e.file.stamp, Table: top.name, Stage: top.stage, Inputs: slices.Compact(inputs),
	})
	return func() tea.Msg {
		err := wait()
		if err == nil {
			return nil
		}
		return continuation(func() tea.Cmd { return e.ui.complain(diag.Errorf("autosave failed, so save soon: %w", err)) })
	}
}

func (e *editor) readAgain() tea.Cmd {
	e.session.Refresh()
	e.offered = nil
	return e.show()
}

// draftForm returns a form that the grid follows, and whose draft becomes the recipe when it is accepted.
func (e *editor) draftForm(title string, inputs *form.Form, draftOf func(values *spec.Value) *draft) *dialogs.Form {
	return &dialogs.Form{
		Title: title, Inputs: inputs, Previewer: draftPreviewer{e, draftOf},
		Accept: func(values *spec.Value) tea.Cmd { return e.accept(draftOf(values)) },
	}
}

// draftPreviewer is the dialogs.Previewer that shows a dialog's fields as a draft.
type draftPreviewer struct {
	editor  *editor
	draftOf func(fields *spec.Value) *draft
}

func (p draftPreviewer) Follow(fields *spec.Value) (_ tea.Cmd, held bool) {
	e := p.editor
	asksServer := func(d *draft) bool { return workspace.AsksMore(d.recipe, e.set, e.inUse()...) }
	next := p.draftOf(fields)
	if asksServer(next) { // It may be only a later step that asks.
		next.recipe = e.upTo(next.recipe, next.stage)
		if asksServer(next) {
			return nil, true
		}
	}
	if e.draft != nil && e.draft.stage == next.stage && e.draft.recipe.Same(next.recipe) {
		return nil, false
	}
	return e.try(next), false
}

func (p draftPreviewer) Force(fields *spec.Value) tea.Cmd { return p.editor.try(p.draftOf(fields)) }

func (p draftPreviewer) Active() bool { return p.editor.draft != nil }

func (p draftPreviewer) Revert() tea.Cmd { return p.editor.try(nil) }

// recipeFor returns the recipe whose folder and parameters a source is read with. While none is open, it is a new one.
func (e *editor) recipeFor(source recipe.Source) *recipe.Recipe {
	if !e.isOpen() {
		return recipe.New(source)
	}
	return e.recipe()
}

// withSource returns the recipe with another source for the current table. Those that read the same file move with it.
func (e *editor) withSource(source recipe.Source) *recipe.Recipe {
	return e.withTable(e.recipe(), e.table().WithSource(source)).MovedAlong(e.recipe(), e.name, e.set)
}
