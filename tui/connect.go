package tui

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions/workspace"
	"decant/sources/database"
	"decant/tui/form"
)

// serverEntries returns the ways to a source that is no file.
func serverEntries(take taker) []entry {
	return append(savedConnections(func(m *model, fields *spec.Value) tea.Cmd { return m.connect(fields, take) }),
		entry{name: "database", about: "MySQL, MariaDB, PostgreSQL or SQLite", words: []string{"mysql", "数据库"},
			choose: func(m *model) tea.Cmd { return m.connectForm(spec.Mapping(), take) }},
		entry{name: "url", about: "An HTTP service, or a file on the web", words: []string{"http", "api", "网址"},
			choose: func(m *model) tea.Cmd {
				return m.fieldsForm(spec.Mapping("url", spec.Blank()), "url", take)
			}})
}

func savedConnections(take taker) (entries []entry) {
	saved, err := database.Saved()
	if err != nil {
		return []entry{{name: "saved connections", about: err.Error(), choose: func(m *model) tea.Cmd { return m.complain(err) }}}
	}
	for _, named := range saved {
		entries = append(entries, entry{name: named.Name, about: named.URL, choose: func(m *model) tea.Cmd {
			return take(m, spec.Mapping("database", named.Name))
		}})
	}
	return entries
}

// connectForm asks how to reach a database.
func (m *model) connectForm(fields *spec.Value, take taker) tea.Cmd {
	return m.pushForm(&formDialog{
		title:  "Connect to a database: enter tests the connection",
		form:   form.New(spec.Describe(&database.Connection{}), fields),
		accept: func(m *model, values *spec.Value) tea.Cmd { return m.connect(values, take) },
	})
}

// connect tests a connection, and then offers its tables.
func (m *model) connect(fields *spec.Value, take taker) tea.Cmd {
	r, session := m.withSource(fields), m.session
	return m.await(saying("connecting…"), func(ctx context.Context) outcome {
		tables, err := session.Tables(ctx, r)
		return func(m *model) tea.Cmd {
			if err == nil {
				return m.push(tablePicker(fields, tables, take))
			}
			needed, refused := errors.AsType[*database.PasswordNeeded](err)
			if asking, inForm := m.top().(*formDialog); refused && inForm { // that form has the password
				asking.form.Focus("password")
			} else if refused {
				return m.askPassword(needed, func(m *model, password *spec.Value) tea.Cmd {
					return m.connect(fields.With("password", password), take)
				})
			} else if m.top() == nil {
				m.connectForm(fields, take)
			}
			return m.complain(err)
		}
	})
}

func tablePicker(fields *spec.Value, tables []string, take taker) *picker {
	var entries []entry
	for _, table := range tables {
		entries = append(entries, entry{name: table, choose: func(m *model) tea.Cmd {
			return take(m, fields.With("table", spec.Scalar(spec.Plain(table))))
		}})
	}
	entries = append(entries, entry{name: "a query…", about: "Type a SELECT", choose: func(m *model) tea.Cmd {
		return m.fieldsForm(fields, "query", take)
	}})
	address := fields.Get("database").Text()
	if !spec.HasReference(address) && strings.ContainsAny(address, ".:") {
		entries = append(entries, entry{name: "save this connection…", about: "Under a name, without its password", choose: func(m *model) tea.Cmd {
			return m.ask("Save the connection as", "a name, such as shop", func(m *model, name string) tea.Cmd { return m.saveConnection(name, address) })
		}})
	}
	return newPicker("Connected: "+diag.Count(len(tables), "table"), entries)
}

func (m *model) saveConnection(name, address string) tea.Cmd {
	if path, isFile := database.FileOf(address); isFile && !filepath.IsAbs(path) && m.history != nil {
		address = database.FileURL(filepath.Join(m.recipe().Folder, path))
	}
	var doubts []string
	saved, _ := database.Saved() // saving reports the fault
	for _, old := range saved {
		if old.Name == name {
			doubts = append(doubts, name+" stands for "+old.URL+". Replace it?")
		}
	}
	return m.askAll(doubts, func(m *model) tea.Cmd {
		if err := database.Save(name, address); err != nil {
			return m.complain(err)
		}
		return m.tell("saved; the start screen lists it, and a recipe may say database: " + name)
	})
}

// askPassword asks for the password that a server wants. It is held in memory alone.
func (m *model) askPassword(needed *database.PasswordNeeded, use func(m *model, password *spec.Value) tea.Cmd) tea.Cmd {
	record := &spec.Field{Shape: spec.RecordShape, Fields: []spec.Field{
		{Name: "password", Shape: spec.SecretShape, Help: "Never saved; a replay takes it from " + needed.Address.PasswordVariable()},
	}}
	return m.push(&formDialog{title: "Password for " + needed.Address.String(), form: form.New(record, nil), accept: func(m *model, values *spec.Value) tea.Cmd {
		return use(m, spec.Scalar(spec.Plain(values.Get("password").Text())))
	}})
}

// offerPassword asks for a password, and gives it to each of the recipe's sources on the server that refused.
func (m *model) offerPassword(needed *database.PasswordNeeded) tea.Cmd {
	return m.askPassword(needed, func(m *model, password *spec.Value) tea.Cmd {
		m.helped = nil
		return m.accept(&draft{workspace.WithPassword(m.recipe(), m.start.Options.Set, needed.Address, password), m.stage})
	})
}
