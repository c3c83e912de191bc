package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"
	"go.yaml.in/yaml/v3"

	"decant/engine/fault"
	"decant/engine/spec"
	"decant/sources"
	"decant/tui/form"
)

// serverEntries returns the ways to a source that is no file.
func serverEntries(take taker) []entry {
	return []entry{
		{name: "database", about: "A table or query", words: []string{"mysql", "数据库"}, choose: func(m *model) tea.Cmd {
			return m.connectForm(spec.Mapping("database", "mysql://"), take)
		}},
		{name: "url", about: "An HTTP service, paged or not, or a file on the web", words: []string{"http", "api", "网址"}, choose: func(m *model) tea.Cmd {
			return m.fieldsForm(spec.Mapping("url", "https://"), "url", take)
		}},
	}
}

// connectForm asks how to reach a database.
func (m *model) connectForm(fields *yaml.Node, take taker) tea.Cmd {
	return m.pushForm(&formDialog{
		title:  "Connect to a database: enter tests the connection",
		form:   form.New(spec.Describe(&sources.Connection{}), fields),
		accept: func(m *model, values *yaml.Node) tea.Cmd { return m.connect(values, take) },
	})
}

// connect tests a connection, and then offers its tables.
func (m *model) connect(fields *yaml.Node, take taker) tea.Cmd {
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
					return take(m, spec.With(fields, "table", spec.Scalar(spec.Plain(table))))
				}})
			}
			entries = append(entries, entry{name: "a query…", about: "Type a SELECT", choose: func(m *model) tea.Cmd {
				return m.fieldsForm(fields, "query", take)
			}})
			return m.push(newPicker("Connected: "+fault.Count(len(tables), "table"), entries))
		}
	})
}
