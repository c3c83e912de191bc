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
	"decant/tui/form"
)

// withSource returns the open recipe with another source, or a new recipe if none is open.
func (m *model) withSource(fields *spec.Value) *recipe.Recipe {
	if m.history == nil {
		return newRecipe(fields)
	}
	return withSource(m.history.Recipe(), fields)
}

// takeSource makes fields the source, and keeps the steps.
func (m *model) takeSource(fields *spec.Value) tea.Cmd {
	return m.accept(&draft{m.withSource(fields), m.stage})
}

// watchColumns notes the source's columns before it is changed, so that those which go missing can be mapped.
func (m *model) watchColumns() {
	m.former = []string{}
	if m.preview.result(0) != nil {
		m.former = m.preview.result(0).Columns.Names()
	}
}

func (m *model) editSource() tea.Cmd {
	m.watchColumns()
	return m.sourceForm(m.recipe().Main().Source.Fields, "")
}

// sourceForm edits the source's fields, starting at the named one.
func (m *model) sourceForm(fields *spec.Value, focus string) tea.Cmd {
	cmd := m.fieldsForm(fields, focus, (*model).takeSource)
	if d, ok := m.top().(*formDialog); ok {
		d.drafts = func(values *spec.Value) *draft { return &draft{m.withSource(values), 0} }
		return d.follow(m)
	}
	return cmd
}

// fieldsForm asks for the fields of any source, starting at the named one.
func (m *model) fieldsForm(fields *spec.Value, focus string, take taker) tea.Cmd {
	kind, err := sources.Sources.Of(fields)
	if err != nil {
		return m.complain(err)
	}
	f := form.New(kind.Fields(), fields)
	f.Complete = form.Files(m.withSource(fields).Folder)
	f.Reveal(focus)
	var also scope
	if kind.Key == "url" {
		also = inURL
	}
	return m.push(&formDialog{title: "source: " + kind.Summary, form: f, also: also, accept: func(m *model, values *spec.Value) tea.Cmd {
		if err := newRecipe(values).Check(); err != nil {
			return m.complain(err)
		}
		return take(m, values)
	}})
}

// proposePaging asks a url source's service for one page, and fills in the paging that it suggests.
func (d *formDialog) proposePaging(m *model) tea.Cmd {
	r, session := m.withSource(d.form.Values()), m.session
	return m.await(saying("asking for the first page…"), func(ctx context.Context) outcome {
		paging, err := session.ProposePaging(ctx, r)
		return func(m *model) tea.Cmd {
			if err != nil {
				return m.complain(err)
			}
			if paging == nil {
				m.tell("the first page shows no sign of others; if there are, choose a style")
			} else {
				d.form.Put("paging", paging)
			}
			d.form.Reveal("paging")
			return d.follow(m)
		}
	})
}

// changeSource lets the user choose another source. How the old one was read stays, as far as it applies.
func (m *model) changeSource() tea.Cmd {
	m.watchColumns()
	r := m.recipe()
	var leading []entry
	if source := r.Main().Source.Fields; source.Get("database") != nil {
		leading = append(leading, entry{name: "table", about: "Another table of this database", choose: func(m *model) tea.Cmd {
			return m.connect(source.Without("table").Without("query"), (*model).takeSource)
		}})
	}
	for _, field := range []string{"sheet", "member"} {
		if r.Main().Source.Fields.Get(field) != nil {
			leading = append(leading, entry{name: field, about: "Another " + field + " of this file", choose: func(m *model) tea.Cmd {
				return m.takeSource(r.Main().Source.Fields.Without(field))
			}})
		}
	}
	return m.push(m.browser("Read another source, and keep the steps", leading, func(m *model, fields *spec.Value) tea.Cmd {
		path := fields.Get("file")
		if path == nil || r.Main().Source.Fields.Get("file") == nil {
			return m.takeSource(fields)
		}
		if recipe.IsPath(path.Text()) {
			return m.complain(diag.Errorf("that is a recipe").Hintf("choose a file of data"))
		}
		// A parameter that names the file goes on naming it.
		name, isParam := fileParam(r)
		if _, set := m.start.Options.Set[name]; isParam && !set {
			return m.accept(&draft{r.WithParam(recipe.Param{Name: name, Default: path.Text()}), m.stage})
		}
		return m.takeSource(sources.Sources.Redirect(r.Main().Source.Fields, spec.Mapping("file", path)))
	}))
}

// fileParam returns the parameter that names the source's file, if one does.
func fileParam(r *recipe.Recipe) (name string, isParam bool) {
	file := r.Main().Source.Fields.Get("file").Text()
	name = strings.TrimSuffix(strings.TrimPrefix(file, "${"), "}")
	_, declared := r.Param(name)
	return name, spec.IsReference(file) && declared
}

// announceTokens tells which environment variables the tokens that an edit has typed will be saved as.
func (m *model) announceTokens(before, after *recipe.Recipe) {
	var told []string
	for _, token := range after.Tokens() {
		if before == nil || !slices.Contains(before.Tokens(), token) {
			told = append(told, "the "+token.Place+" is saved as ${env:"+token.Variable+"}")
		}
	}
	if told != nil {
		m.tell(strings.Join(told, "; ") + "; a replay needs that in its environment")
	}
}

// editParams edits the parameters and the time zone. A recipe with no parameter is offered one for its file.
func (m *model) editParams() tea.Cmd {
	m.watchColumns()
	base, top := m.recipe(), spec.Describe(&recipe.Top{})
	params, file := base.Defaults().Get("params"), base.Main().Source.Fields.Get("file").Text()
	if params.IsEmpty() && file != "" && file != "-" && !spec.HasReference(file) {
		params = spec.Mapping("filename", file)
	}
	title := "Parameters: one whose value is the source's file takes its place"
	if set := m.start.Options.Set; len(set) > 0 {
		title = "Parameters: --set overrides " + diag.List(slices.Sorted(maps.Keys(set)))
	}
	record := &spec.Field{Shape: spec.RecordShape, Fields: []spec.Field{*top.Field("params"), *top.Field("timezone")}}
	f := form.New(record, base.Defaults().With("params", params))
	return m.pushForm(draftForm(title, f, func(values *spec.Value) *draft {
		r := base.WithDefaults(values)
		for name, value := range values.Get("params").Pairs() {
			if value.Text() == file && file != "" {
				r = withSource(r, r.Main().Source.Fields.With("file", spec.Scalar("${"+name+"}")))
			}
		}
		return &draft{r, m.stage}
	}))
}
