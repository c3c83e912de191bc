package tui

import (
	"context"
	"path/filepath"

	tea "charm.land/bubbletea/v2"
	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions"
	"decant/sessions/kettle"
	"decant/sessions/recipe"
	"decant/tui/form"
)

// Start says what the workbench opens with.
type Start struct {
	Options sessions.Options
	// Recipe is opened at once. Without one, the start screen shows, or with Demo the examples.
	Recipe *recipe.Recipe
	// Transformation, if set, takes the place of Recipe.
	Transformation *Transformation
	Demo           bool
}

// begin shows the first screen.
func (m *model) begin() tea.Cmd {
	switch {
	case m.start.Recipe != nil:
		return m.openNew(m.start.Recipe)
	case m.start.Transformation != nil:
		return m.openImported(*m.start.Transformation)
	case m.start.Demo:
		return m.push(demoPicker())
	}
	return m.push(m.browser("Open", startEntries(), (*model).openSource))
}

func startEntries() (entries []entry) {
	const abandonedShown, recentShown = 4, 6
	abandoned := sessions.FindAbandoned()
	for _, work := range abandoned[:min(len(abandoned), abandonedShown)] {
		name := filepath.Base(form.Place(work.Recipe.Source()))
		if work.Path != "" {
			name = work.Path
		}
		about := diag.Count(len(work.Recipe.Steps()), "step") + ", left " + humanize.Time(work.When)
		entries = append(entries, entry{name: "restore " + name, about: about, choose: func(m *model) tea.Cmd { return m.restore(work, nil) }})
	}
	recent := sessions.Recent()
	for _, path := range recent[:min(len(recent), recentShown)] {
		path = sessions.Near(path)
		entries = append(entries, entry{name: path, about: "Recent recipe", choose: func(m *model) tea.Cmd { return m.openFile(path) }})
	}
	return append(entries,
		entry{name: "file", about: "Type the path of a data file or a recipe", choose: func(m *model) tea.Cmd {
			return m.askPath("Open a file", "", func(m *model, path string) tea.Cmd { return m.reach(path, (*model).openSource) })
		}},
		entry{name: "demo", about: "Three worked examples", choose: func(m *model) tea.Cmd { return m.push(demoPicker()) }})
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
			return accept(m, withHome(path))
		}
		return nil
	}})
}

// openSource starts a recipe for what was chosen on the start screen, unless that is a recipe.
func (m *model) openSource(fields *yaml.Node) tea.Cmd {
	if path, err := (spec.Params{}).Text(spec.GetText(fields, "file")); err == nil && recipe.IsPath(path) {
		return m.openFile(path)
	} else if kettle.IsPath(path) {
		return m.importFile(path)
	}
	return m.openNew(recipe.New(fields))
}

func (m *model) openFile(path string) tea.Cmd {
	return m.openLoaded(func() (*recipe.Recipe, error) { return recipe.Load(path) })
}

func (m *model) openLoaded(load func() (*recipe.Recipe, error)) tea.Cmd {
	return m.await(saying("opening…"), func(context.Context) outcome {
		r, err := load()
		return func(m *model) tea.Cmd {
			if err != nil {
				return m.complain(err)
			}
			return m.open(opened{recipe: r})
		}
	})
}

func demoPicker() *picker {
	var entries []entry
	for _, demo := range sessions.Demos() {
		entries = append(entries, entry{name: demo.Name, about: demo.About, choose: func(m *model) tea.Cmd { return m.openLoaded(demo.Open) }})
	}
	return newPicker("Examples: open one, then walk its steps with [ and ]", entries)
}
