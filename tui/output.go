package tui

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	tea "charm.land/bubbletea/v2"
	"go.yaml.in/yaml/v3"

	"decant/engine/fault"
	"decant/engine/spec"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/tui/form"
)

// unlessTaken goes on at once if no file is at path, and otherwise asks first.
func unlessTaken(path string, then func(m *model) tea.Cmd) tea.Cmd {
	return background(func() outcome {
		if _, err := os.Stat(path); path == "" || errors.Is(err, fs.ErrNotExist) {
			return then
		}
		return func(m *model) tea.Cmd { return m.push(&confirm{path + " exists. Replace it?", then}) }
	})
}

func (m *model) save() tea.Cmd {
	if m.path == "" {
		return m.saveAs()
	}
	return m.saveTo(m.path)
}

func (m *model) saveAs() tea.Cmd {
	proposed := m.path
	if proposed == "" {
		proposed = m.session.Title(m.recipe()) + ".yaml"
	}
	return m.askPath("Save the recipe", proposed, func(_ *model, path string) tea.Cmd {
		if filepath.Ext(path) == "" {
			path += ".yaml"
		}
		return unlessTaken(path, func(m *model) tea.Cmd { return m.saveTo(path) })
	})
}

func (m *model) saveTo(path string) tea.Cmd {
	r, session := m.recipe(), m.session
	return m.await(func() string { return "saving, once all rows have shown their types…" }, func(ctx context.Context) outcome {
		err := session.Save(ctx, r, path)
		return func(m *model) tea.Cmd {
			if err != nil {
				return m.complain(err)
			}
			m.history.MarkSaved(r)
			m.path, m.dialogs = path, nil
			return m.tell("saved; replay it with: decant run " + path)
		}
	})
}

// write asks where the result goes, and writes it there. That becomes the recipe's output.
func (m *model) write() tea.Cmd {
	fields := m.recipe().Get("output")
	if spec.IsEmpty(fields) {
		fields = sources.Locate(m.session.Title(m.recipe()) + "-out.csv")
	}
	kind, err := sources.Outputs.Of(fields)
	if err != nil {
		return m.complain(err)
	}
	f := form.New(kind.Fields(), fields)
	f.Complete = form.Files(m.recipe().Folder)
	return m.pushForm(&formDialog{title: "Write the result of the last step", form: f, accept: func(m *model, values *yaml.Node) tea.Cmd {
		r := m.recipe().With("output", values)
		output, err := m.session.Output(r)
		if err != nil {
			return m.complain(err)
		} else if output.Writes == "" {
			return m.complain(errors.New("the screen is in use; name a file"))
		}
		return unlessTaken(output.Writes, func(m *model) tea.Cmd { return m.writeTo(r) })
	}})
}

func (m *model) writeTo(r *recipe.Recipe) tea.Cmd {
	var report sessions.Report
	session := m.session
	return m.await(func() string { return "writing… " + fault.Count(report.Rows.Load(), "row") }, func(ctx context.Context) outcome {
		err := session.Run(ctx, r, &report)
		return func(m *model) tea.Cmd {
			if err != nil {
				return m.complain(err)
			}
			m.dialogs = nil
			m.tell("wrote " + fault.Count(report.Rows.Load(), "row") + " to " + report.Output)
			return m.edit(r, m.stage)
		}
	})
}

func (m *model) quit() tea.Cmd {
	if !m.history.Unsaved() {
		return tea.Quit
	}
	return m.push(&confirm{"The recipe has edits that are not saved. Quit all the same?", func(*model) tea.Cmd { return tea.Quit }})
}
