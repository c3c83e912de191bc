package tui

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"go.yaml.in/yaml/v3"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/tui/form"
)

// withSource returns the open recipe with another source, or a new recipe if none is open.
func (m *model) withSource(fields *yaml.Node) *recipe.Recipe {
	if m.history == nil {
		return recipe.New(fields)
	}
	return m.history.Recipe().With("source", fields)
}

// takeSource makes fields the source, and keeps the steps.
func (m *model) takeSource(fields *yaml.Node) tea.Cmd {
	return m.accept(&draft{m.withSource(fields), m.stage})
}

// watchColumns notes the source's columns before it is changed, so that those which go missing can be mapped.
func (m *model) watchColumns() {
	if m.former = []string{}; m.preview.result(0) != nil {
		m.former = m.preview.result(0).Columns.Names()
	}
}

func (m *model) editSource() tea.Cmd {
	m.watchColumns()
	return m.sourceForm(m.recipe().Source(), "")
}

// sourceForm edits the source's fields, starting at the named one.
func (m *model) sourceForm(fields *yaml.Node, focus string) tea.Cmd {
	cmd := m.fieldsForm(fields, focus, (*model).takeSource)
	if d, ok := m.top().(*formDialog); ok {
		d.drafts = func(values *yaml.Node) *draft { return &draft{m.withSource(values), 0} }
		return d.follow(m)
	}
	return cmd
}

// fieldsForm asks for the fields of any source, starting at the named one.
func (m *model) fieldsForm(fields *yaml.Node, focus string, take taker) tea.Cmd {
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
	return m.push(&formDialog{title: "source: " + kind.Summary, form: f, also: also, accept: func(m *model, values *yaml.Node) tea.Cmd {
		if err := recipe.New(values).Check(); err != nil {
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
			} else if paging == nil {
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
	if source := r.Source(); spec.Get(source, "database") != nil {
		leading = append(leading, entry{name: "table", about: "Another table of this database", choose: func(m *model) tea.Cmd {
			return m.connect(spec.With(spec.With(source, "table", nil), "query", nil), (*model).takeSource)
		}})
	}
	for _, field := range []string{"sheet", "member"} {
		if spec.Get(r.Source(), field) != nil {
			leading = append(leading, entry{name: field, about: "Another " + field + " of this file", choose: func(m *model) tea.Cmd {
				return m.takeSource(spec.With(r.Source(), field, nil))
			}})
		}
	}
	return m.push(m.browser("Read another source, and keep the steps", leading, func(m *model, fields *yaml.Node) tea.Cmd {
		path := spec.Get(fields, "file")
		if path == nil || spec.Get(r.Source(), "file") == nil {
			return m.takeSource(fields)
		} else if recipe.IsPath(path.Value) {
			return m.complain(errors.New("that is a recipe; choose a file of data"))
		}
		// A parameter that names the file goes on naming it.
		name, isParam := fileParam(r)
		if _, set := m.start.Options.Set[name]; isParam && !set {
			return m.accept(&draft{r.With("params", spec.With(r.Get("params"), name, path)), m.stage})
		}
		return m.takeSource(sources.Sources.Redirect(r.Source(), spec.Mapping("file", path)))
	}))
}

// fileParam returns the parameter that names the source's file, if one does.
func fileParam(r *recipe.Recipe) (name string, isParam bool) {
	file := spec.GetText(r.Source(), "file")
	name = strings.TrimSuffix(strings.TrimPrefix(file, "${"), "}")
	return name, spec.IsReference(file) && spec.Get(r.Get("params"), name) != nil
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
	params, file := base.Get("params"), spec.GetText(base.Source(), "file")
	if spec.IsEmpty(params) && file != "" && file != "-" && !spec.HasReference(file) {
		params = spec.Mapping("filename", file)
	}
	title := "Parameters: one whose value is the source's file takes its place"
	if set := m.start.Options.Set; len(set) > 0 {
		title = "Parameters: --set overrides " + diag.List(slices.Sorted(maps.Keys(set)))
	}
	record := &spec.Field{Shape: spec.RecordShape, Fields: []spec.Field{*top.Field("params"), *top.Field("timezone")}}
	f := form.New(record, spec.With(spec.With(nil, "params", params), "timezone", base.Get("timezone")))
	return m.pushForm(draftForm(title, f, func(values *yaml.Node) *draft {
		r := base.With("params", spec.Get(values, "params")).With("timezone", spec.Get(values, "timezone"))
		for name, value := range spec.Pairs(r.Get("params")) {
			if value.Value == file && file != "" {
				r = r.With("source", spec.With(r.Source(), "file", spec.Scalar("${"+name.Value+"}")))
			}
		}
		return &draft{r, m.stage}
	}))
}
