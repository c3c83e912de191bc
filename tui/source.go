package tui

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"
	"go.yaml.in/yaml/v3"

	"decant/engine/fault"
	"decant/engine/spec"
	"decant/sessions"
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

func (m *model) editSource() tea.Cmd { return m.sourceForm(m.recipe().Source(), "") }

// sourceForm edits a source's fields, starting at the named one.
func (m *model) sourceForm(fields *yaml.Node, focus string) tea.Cmd {
	kind, err := sources.Sources.Of(fields)
	if err != nil {
		return m.complain(err)
	}
	f := form.New(kind.Fields(), fields)
	f.Complete = form.Files(m.withSource(fields).Folder)
	f.Focus(focus)
	d := draftForm("source: "+kind.Summary, f, func(values *yaml.Node) *draft { return &draft{m.withSource(values), 0} })
	if kind.Remote { // a server is not asked again at each key
		d.drafts = nil
	}
	return m.pushForm(d)
}

// connectForm asks how to reach a database.
func (m *model) connectForm(fields *yaml.Node) tea.Cmd {
	return m.pushForm(&formDialog{
		title:  "Connect to a database: enter tests the connection",
		form:   form.New(spec.Describe(&sources.Connection{}), fields),
		accept: (*model).connect,
	})
}

// connect tests a connection, and then offers its tables.
func (m *model) connect(fields *yaml.Node) tea.Cmd {
	r, session := m.withSource(fields), m.session
	return m.await(func() string { return "connecting…" }, func(ctx context.Context) outcome {
		tables, err := session.Tables(ctx, r)
		return func(m *model) tea.Cmd {
			if err != nil {
				return m.complain(err)
			}
			var entries []entry
			for _, table := range tables {
				entries = append(entries, entry{name: table, choose: func(m *model) tea.Cmd {
					m.dialogs = nil
					return m.edit(m.withSource(spec.With(fields, "table", spec.Scalar(spec.Plain(table)))), 0)
				}})
			}
			entries = append(entries, entry{name: "a query…", about: "Type a SELECT", choose: func(m *model) tea.Cmd {
				return m.sourceForm(fields, "query")
			}})
			return m.push(newPicker("Connected: "+fault.Count(len(tables), "table"), entries))
		}
	})
}

// offerRecords lets the user choose when JSON has several lists of records.
func (m *model) offerRecords(o sessions.Outcome) tea.Cmd {
	choice, ok := errors.AsType[*sources.ChoiceOfRecords](o.Err)
	if !ok || o.Stage != 0 || m.top() != nil {
		return nil
	}
	var entries []entry
	for _, list := range choice.Lists {
		entries = append(entries, entry{name: list, choose: func(m *model) tea.Cmd {
			m.dialogs = nil
			return m.edit(m.withSource(spec.With(m.recipe().Source(), "rows", spec.Scalar(spec.Plain(list)))), m.stage)
		}})
	}
	return m.push(newPicker("Which list holds the rows?", entries))
}

// editParams edits the parameters and the time zone. A recipe with no parameter is offered one for its file.
func (m *model) editParams() tea.Cmd {
	base, top := m.recipe(), spec.Describe(&recipe.Top{})
	params, file := base.Get("params"), spec.GetText(base.Source(), "file")
	if spec.IsEmpty(params) && file != "" && file != "-" && !spec.HasReference(file) {
		params = spec.Mapping("filename", file)
	}
	record := &spec.Field{Shape: spec.RecordShape, Fields: []spec.Field{*top.Field("params"), *top.Field("timezone")}}
	f := form.New(record, spec.With(spec.With(nil, "params", params), "timezone", base.Get("timezone")))
	return m.pushForm(draftForm("Parameters: one whose value is the source's file takes its place", f, func(values *yaml.Node) *draft {
		r := base.With("params", spec.Get(values, "params")).With("timezone", spec.Get(values, "timezone"))
		for name, value := range spec.Pairs(r.Get("params")) {
			if value.Value == file && file != "" {
				r = r.With("source", spec.With(r.Source(), "file", spec.Scalar("${"+name.Value+"}")))
			}
		}
		return &draft{r, m.stage}
	}))
}
