package tui

import (
	"context"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/tui/dialogs"
	"decant/tui/form"
)

// sourceEditor has the actions that change what the open recipe reads.
type sourceEditor struct {
	ui      *ui
	editor  *editor
	chooser *sourceChooser
}

// enter starts on a document. If its source is a database with no table named, it asks for one.
func (s *sourceEditor) enter(d *document) tea.Cmd {
	s.editor.switchTo(d)
	if source := d.table().Source; needsTable(source) {
		return s.chooser.connect(source, s.use)
	}
	return s.editor.show()
}

// use replaces the source, and keeps the steps.
func (s *sourceEditor) use(source recipe.Source) tea.Cmd {
	return s.editor.accept(&draft{s.editor.withSource(source), s.editor.stage})
}

// noteColumns notes the source's columns before it is changed, so that those which go missing can be mapped.
func (s *sourceEditor) noteColumns() {
	s.editor.formerColumns = []string{}
	if rows := s.editor.preview.result(0); rows != nil {
		s.editor.formerColumns = rows.Columns.Names()
	}
}

func (s *sourceEditor) edit() tea.Cmd {
	if _, readsTable := s.editor.table().Source.From(); readsTable { // It has no field but the table's name.
		return s.change()
	}
	s.noteColumns()
	return s.openForm(s.editor.table().Source, "")
}

// openForm edits a source's fields, starting at the named one, while the grid follows.
func (s *sourceEditor) openForm(source recipe.Source, focus string) tea.Cmd {
	draftOf := func(values *spec.Value) *draft { return &draft{s.editor.withSource(recipe.Source{Fields: values}), 0} }
	return s.chooser.askFields(source, focus, draftPreviewer{s.editor, draftOf}, s.use)
}

const pagingField = "paging"

// proposePaging asks the service in a url source's form for one page, and fills in the paging that it suggests.
func (s *sourceEditor) proposePaging(f *dialogs.Form) tea.Cmd {
	source := recipe.Source{Fields: f.Inputs.Values()}
	r, session := s.editor.recipeFor(source), s.editor.session
	ask := func(ctx context.Context) (*spec.Value, error) { return session.ProposePaging(ctx, r, source) }
	return awaitValue(s.ui, "asking for the first page…", ask, func(paging *spec.Value) tea.Cmd {
		if paging == nil {
			s.ui.tell("the first page shows no sign of others; if there are, choose a style")
		} else {
			f.Inputs.Put(pagingField, paging)
		}
		f.Inputs.Reveal(pagingField)
		return f.Follow()
	})
}

// changeOrigin is change for the table in which the rows begin. A branch that read the new source itself
// would skip the steps of the table that it is made from, and that table would keep the old rows.
func (s *sourceEditor) changeOrigin() tea.Cmd {
	e := s.editor
	origin := e.recipe().OriginOf(e.table()).Name
	if origin == e.name || e.tabs() == nil {
		return s.change()
	}
	s.ui.tell("the rows of " + e.name + " begin in " + origin + ", so this changes the source of " + origin)
	e.turnTo(origin)
	return tea.Batch(e.show(), s.change())
}

// change lets the user choose another source. How the old one was read stays, as far as it applies.
func (s *sourceEditor) change() tea.Cmd {
	noting := func(use useSource) useSource {
		return func(source recipe.Source) tea.Cmd {
			s.noteColumns()
			return use(source)
		}
	}
	tables, _ := s.tableEntries(noting(s.use))
	leading := slices.Concat(s.siblings(s.editor.table().Source, noting(s.use)), tables)
	return s.chooser.browse("Read another source, and keep the steps", leading, noting(s.redirect))
}

// siblings lists the other parts of the database or file that a source reads.
func (s *sourceEditor) siblings(old recipe.Source, use useSource) (leading []dialogs.Entry) {
	written := asWritten(old)
	if written.Database != "" {
		leading = append(leading, dialogs.Entry{Name: "table", About: "Another table of this database", Choose: func() tea.Cmd {
			return s.chooser.connect(without(old, "table", "query"), use)
		}})
	}
	// Without its sheet or member, the source fails, and the fix that is offered lists them.
	another := func(field string) dialogs.Entry {
		return dialogs.Entry{Name: field, About: "Another " + field + " of this file", Choose: func() tea.Cmd { return use(without(old, field)) }}
	}
	if len(written.Sheet) > 0 {
		leading = append(leading, another("sheet"))
	}
	if written.Member != "" {
		leading = append(leading, another("member"))
	}
	return leading
}

// redirect is use for a source that the browser gave. From one file to another, only the path changes.
func (s *sourceEditor) redirect(chosen recipe.Source) tea.Cmd {
	e := s.editor
	old := e.table().Source
	path := asWritten(chosen).File
	if path == "" || asWritten(old).File == "" {
		return s.use(chosen)
	}
	if recipe.IsPath(path) {
		return s.ui.complain(diag.Errorf("that is a recipe").Hintf("choose a file of data"))
	}
	// A parameter that names the file goes on naming it.
	param, isParam := fileParam(e.recipe(), old)
	if _, overridden := e.set[param.Name]; isParam && !overridden {
		param.Default = path
		return e.accept(&draft{e.recipe().WithParam(param).MovedAlong(e.recipe(), e.name, e.set), e.stage})
	}
	return s.use(old.Redirect(chosen.Fields))
}

// fileParam returns the parameter that names a source's file, if one does.
func fileParam(r *recipe.Recipe, source recipe.Source) (recipe.Param, bool) {
	file := asWritten(source).File
	param, declared := r.Param(strings.TrimSuffix(strings.TrimPrefix(file, "${"), "}"))
	return param, declared && spec.IsReference(file)
}

// editParams edits the parameters and the time zone. A recipe with no parameter is offered one for its file.
func (s *sourceEditor) editParams() tea.Cmd {
	s.noteColumns()
	e := s.editor
	base := e.recipe()
	source := base.OriginOf(e.table()).Source
	file := asWritten(source).File
	if len(base.Params()) == 0 && file != "" && file != sources.Stdio && !spec.HasReference(file) {
		base = base.WithParam(recipe.Param{Name: "filename", Default: file})
	}
	title := "Parameters: one whose value is the source's file takes its place"
	if len(e.set) > 0 {
		title = "Parameters: --set overrides " + diag.List(slices.Sorted(maps.Keys(e.set)))
	}
	inputs := form.New(spec.Describe(&recipe.Defaults{}), base.Defaults())
	return s.ui.openForm(e.draftForm(title, inputs, func(values *spec.Value) *draft {
		r := e.recipe().WithDefaults(values)
		for _, param := range r.Params() {
			if file != "" && param.Default == file {
				// Each source of that file takes it, or another value would mix two files in one run.
				r = r.MapPlace(source, e.set, func(reader recipe.Source) recipe.Source {
					return recipe.Source{Fields: reader.Fields.With(sources.FileKey, spec.Scalar("${"+param.Name+"}"))}
				})
			}
		}
		return &draft{r, e.stage}
	}))
}
