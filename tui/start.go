package tui

import (
	"context"
	"path/filepath"

	tea "charm.land/bubbletea/v2"
	"github.com/dustin/go-humanize"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/internal/paths"
	"decant/sessions/kettle"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/workspace"
	"decant/tui/form"
)

// Start says what the workbench opens with.
type Start struct {
	Options planner.Options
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
	abandoned := workspace.FindAbandoned()
	for _, work := range abandoned[:min(len(abandoned), abandonedShown)] {
		name := filepath.Base(form.Place(work.Recipe.Main().Source.Fields))
		if work.Path != "" {
			name = work.Path
		}
		about := diag.Count(len(work.Recipe.Main().Steps), "step") + ", left " + humanize.Time(work.When)
		entries = append(entries, entry{name: "restore " + name, about: about, choose: func(m *model) tea.Cmd { return m.restore(work, nil) }})
	}
	recent := workspace.Recent()
	for _, path := range recent[:min(len(recent), recentShown)] {
		path = paths.Near(path)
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
	values := spec.Mapping()
	if proposed != "" {
		values = spec.Mapping("file", proposed)
	}
	f := form.New(spec.Describe(&fields), values)
	f.Complete = form.Files(".")
	return m.pushForm(&formDialog{title: title, form: f, accept: func(m *model, values *spec.Value) tea.Cmd {
		if path := values.Get("file").Text(); path != "" {
			return accept(m, withHome(path))
		}
		return nil
	}})
}

// openSource starts a recipe for what was chosen on the start screen, unless that is a recipe.
func (m *model) openSource(fields *spec.Value) tea.Cmd {
	if path, err := (spec.Params{}).Text(fields.Get("file").Text()); err == nil && recipe.IsPath(path) {
		return m.openFile(path)
	} else if kettle.IsPath(path) {
		return m.importFile(path)
	}
	return m.openNew(newRecipe(fields))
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
	for _, demo := range workspace.Demos() {
		entries = append(entries, entry{name: demo.Name, about: demo.About, choose: func(m *model) tea.Cmd { return m.openLoaded(demo.Open) }})
	}
	return newPicker("Examples: open one, then walk its steps with [ and ]", entries)
}
