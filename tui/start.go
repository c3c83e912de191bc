package tui

import (
	tea "charm.land/bubbletea/v2"
	"go.yaml.in/yaml/v3"

	"decant/engine/spec"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/tui/form"
)

// Start says what the workbench opens with.
type Start struct {
	Options sessions.Options
	// Recipe is opened at once. Without one, the start screen shows, or with Demo the examples.
	Recipe *recipe.Recipe
	Demo   bool
}

// begin shows the first screen.
func (m *model) begin() tea.Cmd {
	switch {
	case m.start.Recipe != nil:
		return m.open(m.start.Recipe)
	case m.start.Demo:
		return m.push(demoPicker())
	}
	return m.push(startPicker())
}

func startPicker() *picker {
	return newPicker("Open", []entry{
		{name: "file", about: "A CSV or JSON file, or a recipe", choose: (*model).askFile},
		{name: "database", about: "A table or query of MySQL or MariaDB", words: []string{"mysql", "数据库"}, choose: func(m *model) tea.Cmd {
			return m.connectForm(spec.Mapping("database", "mysql://"))
		}},
		{name: "demo", about: "Three worked examples", choose: func(m *model) tea.Cmd { return m.push(demoPicker()) }},
	})
}

// askPath opens a form for one path.
func (m *model) askPath(title, proposed string, accept func(m *model, path string) tea.Cmd) tea.Cmd {
	var fields struct {
		File spec.File `help:"A path, relative to the working folder"`
	}
	f := form.New(spec.Describe(&fields), spec.Mapping("file", &yaml.Node{Kind: yaml.ScalarNode, Value: proposed}))
	f.Complete = form.Files(".")
	return m.pushForm(&formDialog{title: title, form: f, accept: func(m *model, values *yaml.Node) tea.Cmd {
		if path := spec.GetText(values, "file"); path != "" {
			return accept(m, path)
		}
		return nil
	}})
}

func (m *model) askFile() tea.Cmd {
	return m.askPath("Open a file", "", func(m *model, path string) tea.Cmd {
		if !recipe.IsPath(path) {
			return m.open(recipe.New(sources.Locate(path)))
		}
		return openLoaded(func() (*recipe.Recipe, error) { return recipe.Load(path) })
	})
}

func openLoaded(load func() (*recipe.Recipe, error)) tea.Cmd {
	return background(func() outcome {
		r, err := load()
		return func(m *model) tea.Cmd {
			if err != nil {
				return m.complain(err)
			}
			return m.open(r)
		}
	})
}

func demoPicker() *picker {
	var entries []entry
	for _, demo := range sessions.Demos() {
		entries = append(entries, entry{name: demo.Name, about: demo.About, choose: func(*model) tea.Cmd { return openLoaded(demo.Open) }})
	}
	return newPicker("Examples: open one, then walk its steps with [ and ]", entries)
}
