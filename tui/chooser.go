package tui

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions/kettle"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/database"
	"decant/sources/file"
	"decant/tui/dialogs"
	"decant/tui/form"
)

// sourceChooser has the dialogs that lead to a source: the browser, a source's form, and a database's tables.
// It changes no recipe.
type sourceChooser struct {
	ui     *ui
	editor *editor
	writes *writeQueue
}

// useSource is given the source that the user has chosen, with its paths as the open recipe has to write them.
type useSource func(source recipe.Source) tea.Cmd

// writtenSource is the fields that the workbench looks at in any kind of source, with their references unresolved.
type writtenSource struct {
	File, Member    string
	Sheet           []string
	Database, Query string
}

func asWritten(source recipe.Source) writtenSource {
	return spec.AsWritten[writtenSource](source.Fields)
}

// needsTable reports whether a source names a database, and nothing to read from it.
func needsTable(source recipe.Source) bool { return source.Location(spec.Params{}).NeedsPart }

// browse lists the places to read from: some leading entries, servers, and files.
func (c *sourceChooser) browse(title string, leading []dialogs.Entry, use useSource) tea.Cmd {
	connect := func(source recipe.Source) tea.Cmd { return c.connect(source, use) }
	entries := slices.Concat(leading, savedConnections(c.ui, connect), []dialogs.Entry{
		{
			Name: "database", About: "MySQL, MariaDB, PostgreSQL or SQLite", Aliases: []string{"mysql", "数据库"},
			Choose: func() tea.Cmd { return c.askConnection(recipe.Source{Fields: spec.Mapping()}, use) },
		},
		{
			Name: "url", About: "An HTTP service, or a file on the web", Aliases: []string{"http", "api", "网址"},
			Choose: func() tea.Cmd {
				return c.askFields(recipe.Source{Fields: spec.Mapping("url", spec.Blank())}, "url", nil, use)
			},
		},
	})
	return c.ui.open(dialogs.NewBrowser(title, entries, isOpenable, func(place string) tea.Cmd { return c.choose(place, use) }))
}

// isOpenable reports whether a file's name says that the workbench can open it.
func isOpenable(path string) bool {
	_, isDatabase := database.FileOf(path)
	return isDatabase || file.IsData(path) || recipe.IsPath(path) || kettle.IsPath(path)
}

func savedConnections(u *ui, use useSource) (entries []dialogs.Entry) {
	saved, err := database.Saved()
	if err != nil {
		return []dialogs.Entry{{Name: "saved connections", About: err.Error(), Choose: func() tea.Cmd { return u.complain(err) }}}
	}
	for _, named := range saved {
		entries = append(entries, dialogs.Entry{Name: named.Name, About: named.URL, Choose: func() tea.Cmd {
			return use(recipe.Source{Fields: spec.Mapping("database", named.Name)})
		}})
	}
	return entries
}

// choose uses the source at a path or address, after asking for its table if it is a database.
func (c *sourceChooser) choose(place string, use useSource) tea.Cmd {
	if _, err := os.Stat(place); errors.Is(err, fs.ErrNotExist) && !strings.Contains(place, "://") && !content.IsGlob(place) {
		return c.ui.complain(diag.Errorf("there is no file %s", place))
	}
	source := recipe.Source{Fields: sources.Named(place)}
	if c.editor.isOpen() { // The path is relative to the working folder, and the recipe may be in another.
		source = recipe.New(source).MovedTo(filepath.Join(c.editor.recipe().Folder, "recipe.yaml")).Main().Source
	}
	if needsTable(source) {
		return c.connect(source, use)
	}
	return use(source)
}

// askFields opens the form for a source's fields, at the named one. The previewer may be nil.
func (c *sourceChooser) askFields(source recipe.Source, focus string, previewer dialogs.Previewer, use useSource) tea.Cmd {
	kind, err := source.Kind()
	if err != nil {
		return c.ui.complain(err)
	}
	inputs := form.NewNarrowed(kind.Fields(), source.Fields, kind.FieldsFor)
	inputs.Complete = form.Files(c.editor.recipeFor(source).Folder)
	inputs.Reveal(focus)
	f := &dialogs.Form{Title: "source: " + kind.Summary, Inputs: inputs, Previewer: previewer, Accept: func(values *spec.Value) tea.Cmd {
		edited := recipe.Source{Fields: values}
		if err := recipe.CheckSource(edited); err != nil {
			return c.ui.complain(err)
		}
		return use(edited)
	}}
	if kind.Fields().Field(pagingField) != nil {
		f.Extra = inURL
	}
	return c.ui.openForm(f)
}

// askConnection asks how to reach a database.
func (c *sourceChooser) askConnection(source recipe.Source, use useSource) tea.Cmd {
	return c.ui.openForm(&dialogs.Form{
		Title:  "Connect to a database: enter tests the connection",
		Inputs: form.New(spec.Describe(&database.Connection{}), source.Fields),
		Accept: func(values *spec.Value) tea.Cmd { return c.connect(recipe.Source{Fields: values}, use) },
	})
}

const passwordField = "password"

// connect tests a connection, and then offers its tables.
func (c *sourceChooser) connect(source recipe.Source, use useSource) tea.Cmd {
	r, session := c.editor.recipeFor(source), c.editor.session
	var tables []string
	return c.ui.await("connecting…", func(ctx context.Context) (err error) {
		tables, err = session.Tables(ctx, r, source)
		return err
	}, func(err error) tea.Cmd {
		if err == nil {
			return c.chooseTable(source, tables, use)
		}
		needed, refused := errors.AsType[*database.PasswordNeeded](err)
		asking, inForm := c.ui.dialogs.Top().(*dialogs.Form)
		switch {
		case refused && inForm: // That form has an input for the password.
			asking.Inputs.Focus(passwordField)
		case refused:
			return c.askPassword(needed, func(password *spec.Value) tea.Cmd {
				return c.connect(recipe.Source{Fields: source.Fields.With(passwordField, password)}, use)
			})
		case c.ui.dialogs.Top() == nil:
			c.askConnection(source, use)
		}
		return c.ui.complain(err)
	})
}

// askPassword asks for the password that a server wants. It is held in memory alone.
func (c *sourceChooser) askPassword(needed *database.PasswordNeeded, use func(password *spec.Value) tea.Cmd) tea.Cmd {
	record := &spec.Field{Shape: spec.RecordShape, Fields: []spec.Field{
		{Name: passwordField, Shape: spec.SecretShape, Help: "Never saved; a replay takes it from " + needed.Address.PasswordVariable()},
	}}
	return c.ui.openForm(&dialogs.Form{
		Title: "Password for " + needed.Address.String(), Inputs: form.New(record, nil),
		Accept: func(values *spec.Value) tea.Cmd {
			return use(spec.Scalar(spec.Plain(values.Get(passwordField).Text())))
		},
	})
}

func (c *sourceChooser) chooseTable(source recipe.Source, tables []string, use useSource) tea.Cmd {
	var entries []dialogs.Entry
	for _, table := range tables {
		entries = append(entries, dialogs.Entry{Name: table, Choose: func() tea.Cmd { return use(source.WithText("table", table)) }})
	}
	entries = append(entries, dialogs.Entry{Name: "a query…", About: "Type a SELECT", Choose: func() tea.Cmd {
		return c.askFields(source, "query", nil, use)
	}})
	// A saved connection's name has neither a dot nor a colon.
	if address := asWritten(source).Database; !spec.HasReference(address) && strings.ContainsAny(address, ".:") {
		save := func(name string) tea.Cmd { return c.saveConnection(name, address) }
		entries = append(entries, dialogs.Entry{
			Name: "save this connection…", About: "Under a name, without its password",
			Choose: func() tea.Cmd {
				return c.ui.open(dialogs.NewPrompt("Save the connection as", "a name, such as shop", save))
			},
		})
	}
	return c.ui.open(dialogs.NewPicker("Connected: "+diag.Count(len(tables), "table"), entries))
}

func (c *sourceChooser) saveConnection(name, address string) tea.Cmd {
	if path, isFile := database.FileOf(address); isFile && !filepath.IsAbs(path) && c.editor.isOpen() {
		address = database.FileURL(filepath.Join(c.editor.recipe().Folder, path))
	}
	var questions []string
	saved, _ := database.Saved() // If the file cannot be read, saving says so.
	for _, old := range saved {
		if old.Name == name {
			questions = append(questions, name+" stands for "+old.URL+". Replace it?")
		}
	}
	return c.ui.confirm(questions, func() tea.Cmd {
		wait := c.writes.add(func() error { return database.Save(name, address) })
		return c.ui.awaitDisk("saving…", wait, func() tea.Cmd {
			return c.ui.tell("saved; the start screen lists it, and a recipe may say database: " + name)
		})
	})
}
