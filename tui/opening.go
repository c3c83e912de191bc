package tui

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/dustin/go-humanize"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/internal/paths"
	"decant/sessions/kettle"
	"decant/sessions/recipe"
	"decant/sessions/workspace"
	"decant/tui/dialogs"
	"decant/tui/form"
)

// opener has the screens that come before a recipe is open.
type opener struct {
	ui      *ui
	editor  *editor
	sources *sourceEditor
	writes  *writeQueue
}

// opening is a recipe on its way to the screen.
type opening struct {
	recipe *recipe.Recipe
	table  string
	stage  int
	// origin and stamp are as in recipeFile.
	origin []string
	stamp  string
	// foreign says that the user has not just typed it. unsaved says that no file holds it.
	foreign, unsaved bool
}

// begin shows the first screen.
func (o *opener) begin(start Start) tea.Cmd {
	switch {
	case start.Recipe != nil:
		return o.openNew(start.Recipe)
	case start.Transformation != nil:
		return o.openImported(*start.Transformation)
	case start.Demo:
		return o.chooseDemo()
	}
	var abandoned []workspace.Abandoned
	var recent []string
	return o.ui.awaitDisk("opening…", func() error {
		abandoned = workspace.FindAbandoned()
		recent = workspace.Recent()
		return nil
	}, func() tea.Cmd {
		return o.sources.chooser.browse("Open", o.startEntries(abandoned, recent), o.openSource)
	})
}

func (o *opener) startEntries(abandoned []workspace.Abandoned, recent []string) (entries []dialogs.Entry) {
	const abandonedShown, recentShown = 4, 6
	for _, work := range abandoned[:min(len(abandoned), abandonedShown)] {
		name := filepath.Base(form.Place(work.Recipe.Origin().Source))
		if work.Path != "" {
			name = work.Path
		}
		entries = append(entries, dialogs.Entry{
			Name: "restore " + name, About: diag.Count(len(stepNames(work.Recipe)), "step") + ", left " + humanize.Time(work.When),
			Choose: func() tea.Cmd { return o.restore(work, work.Recipe) },
		})
	}
	for _, path := range recent[:min(len(recent), recentShown)] {
		path = paths.Near(path)
		entries = append(entries, dialogs.Entry{Name: path, About: "Recent recipe", Choose: func() tea.Cmd { return o.openFile(path) }})
	}
	askPath := func() tea.Cmd {
		return o.ui.open(dialogs.NewPathForm("Open a file", "", func(path string) tea.Cmd { return o.sources.chooser.choose(path, o.openSource) }))
	}
	return append(entries,
		dialogs.Entry{Name: "file", About: "Type the path of a data file or a recipe", Choose: askPath},
		dialogs.Entry{Name: "demo", About: "Worked examples", Choose: o.chooseDemo})
}

func (o *opener) chooseDemo() tea.Cmd {
	var entries []dialogs.Entry
	for _, demo := range workspace.Demos() {
		entries = append(entries, dialogs.Entry{Name: demo.Name, About: demo.About, Choose: func() tea.Cmd {
			o.editor.file.demo = demo
			return o.load(demo.Open)
		}})
	}
	return o.ui.open(dialogs.NewPicker("Examples: open one, and it tells you which keys to press", entries))
}

// openSource starts a recipe for what was chosen on the start screen, unless that is a recipe or a transformation.
func (o *opener) openSource(source recipe.Source) tea.Cmd {
	switch path, err := (spec.Params{}).Text(asWritten(source).File); {
	case err == nil && recipe.IsPath(path):
		return o.openFile(path)
	case err == nil && kettle.IsPath(path):
		return o.importFile(path)
	}
	return o.openNew(recipe.New(source))
}

func (o *opener) openFile(path string) tea.Cmd {
	return o.load(func() (*recipe.Recipe, error) { return recipe.Load(path) })
}

func (o *opener) load(read func() (*recipe.Recipe, error)) tea.Cmd {
	return awaitValue(o.ui, "opening…",
		func(context.Context) (*recipe.Recipe, error) { return read() },
		func(r *recipe.Recipe) tea.Cmd { return o.open(r, false) })
}

func (o *opener) importFile(path string) tea.Cmd {
	return awaitValue(o.ui, "importing…",
		func(context.Context) (*kettle.Imported, error) {
			imported, err := kettle.Import(path, nil)
			if refusal, ok := errors.AsType[*kettle.Refusal](err); ok {
				return refusal.Rest, nil
			}
			return imported, err
		},
		func(imported *kettle.Imported) tea.Cmd { return o.openImported(Transformation{path, imported}) })
}

// openImported opens a transformation's recipe.
func (o *opener) openImported(t Transformation) tea.Cmd {
	o.editor.file.importName = strings.TrimSuffix(filepath.Base(t.Path), filepath.Ext(t.Path))
	o.editor.file.importNotes = t.Notes
	if err := t.Recipe.NeedFinished(); err != nil {
		o.ui.tell(err.Error())
	} else if len(t.Notes) > 0 {
		o.ui.tell("v lists the import's notes; the first: " + t.Notes[0])
	}
	return o.open(t.Recipe, true)
}

// openNew opens a recipe that the user has just named.
func (o *opener) openNew(r *recipe.Recipe) tea.Cmd {
	o.editor.announceTokens(nil, r)
	return o.open(r, false)
}

// open opens a recipe, but first offers any work on the same input that a workbench has left behind.
func (o *opener) open(r *recipe.Recipe, imported bool) tea.Cmd {
	identities := workspace.Identities(r, o.editor.set)
	next := opening{
		recipe: r, table: recipe.MainTable, stage: len(r.Main().Steps),
		origin: identities[:min(len(identities), 1)], foreign: imported || r.Path != "",
	}
	var abandoned []workspace.Abandoned
	return o.ui.awaitDisk("opening…", func() error {
		if r.Path != "" {
			next.stamp = workspace.Stamp(r.Path)
		}
		abandoned = workspace.FindAbandoned()
		return nil
	}, func() tea.Cmd {
		proceed := func() tea.Cmd { return o.withConsent(next, func() tea.Cmd { return o.show(next) }) }
		for _, work := range abandoned {
			if len(next.origin) > 0 && slices.Contains(work.Inputs, next.origin[0]) {
				return o.offerRestore(work, r, proceed)
			}
		}
		return proceed()
	})
}

// offerRestore offers abandoned work in the place of the recipe that the user asked for. proceed opens that one.
func (o *opener) offerRestore(work workspace.Abandoned, asked *recipe.Recipe, proceed func() tea.Cmd) tea.Cmd {
	d := &dialogs.Restore{
		Left:   work.When,
		Steps:  stepNames(work.Recipe),
		Accept: func() tea.Cmd { return o.restore(work, withSecretsOf(work.Recipe, asked)) },
		Skip:   proceed,
		Discard: func() tea.Cmd {
			o.editor.autosave.discardAbandoned(work)
			return proceed()
		},
	}
	return o.ui.open(d)
}

// stepNames names the steps of all tables.
func stepNames(r *recipe.Recipe) (names []string) {
	for _, table := range r.Tables() {
		for _, step := range table.Steps {
			name := stepName(step)
			if table.Name != recipe.MainTable {
				name = table.Name + ": " + name
			}
			names = append(names, name)
		}
	}
	return names
}

// withSecretsOf gives a recipe back the password or token that its autosave lacks, if typed has it in the same server's address.
func withSecretsOf(r, typed *recipe.Recipe) *recipe.Recipe {
	table := r.Origin()
	kind, err := table.Source.Kind()
	if err != nil || kind.Server == nil {
		return r
	}
	address := func(r *recipe.Recipe) *spec.Value { return r.Origin().Source.Fields.Get(kind.Key) }
	if saved := address(r).Text(); saved == "" || saved != address(typed.Scrubbed()).Text() {
		return r
	}
	table.Source.Fields = table.Source.Fields.With(kind.Key, address(typed))
	return r.WithTable(table)
}

// restore goes on with abandoned work, whose recipe is r.
func (o *opener) restore(work workspace.Abandoned, r *recipe.Recipe) tea.Cmd {
	next := opening{recipe: r, table: work.Table, stage: work.Stage, origin: work.Inputs, stamp: work.Stamp, foreign: true, unsaved: true}
	return o.withConsent(next, func() tea.Cmd {
		return o.ui.awaitDisk("restoring…", o.editor.autosave.adopt(work), func() tea.Cmd {
			o.ui.tell("restored the unsaved work")
			return o.show(next)
		})
	})
}

// withConsent goes on at once, unless a foreign recipe would send something of the user's to a server. Then it asks first.
func (o *opener) withConsent(next opening, then func() tea.Cmd) tea.Cmd {
	if sends := workspace.ReadingSends(next.recipe, o.editor.set); next.foreign && sends != "" {
		return o.ui.confirm([]string{"This recipe may send " + sends + ". Nothing has been contacted yet. Open it?"}, then)
	}
	return then()
}

func (o *opener) show(next opening) tea.Cmd {
	r := next.recipe
	d := &document{history: workspace.NewHistory(r), path: r.Path, tab: tab{name: next.table, formerColumns: []string{}}}
	if _, found := r.Lookup(d.name); !found { // An older autosave names none.
		d.name = recipe.MainTable
	}
	if next.unsaved {
		d.history = workspace.NewUnsavedHistory(r)
	}
	d.selectStage(next.stage)
	file := &o.editor.file
	file.origin = next.origin
	file.stamp = next.stamp
	if next.foreign {
		for _, output := range r.Outputs() {
			file.foreignOutputs = append(file.foreignOutputs, output.Fields.Fingerprint())
		}
	}
	o.writes.noteRecent(r.Path)
	return o.sources.enter(d)
}
