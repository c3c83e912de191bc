package tui

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sessions/workspace"
	"decant/sources"
	"decant/tui/dialogs"
	"decant/tui/form"
)

// tableEditor has the actions on a recipe's tables, each of which is a tab.
type tableEditor struct {
	ui      *ui
	editor  *editor
	sources *sourceEditor
}

const nameField = "name"

// cycle goes to another tab, round the ends.
func (t *tableEditor) cycle(by int) tea.Cmd {
	names := t.editor.tabs()
	if names == nil {
		return t.ui.tell("this is the only table; b branches one from this step, and T opens another source")
	}
	return t.show(names[(slices.Index(names, t.editor.name)+by+len(names))%len(names)])
}

func (t *tableEditor) show(name string) tea.Cmd {
	t.editor.turnTo(name)
	return t.editor.show()
}

// askNames opens a form of names. One that is left empty takes its field's default.
func (t *tableEditor) askNames(title string, fields []spec.Field, accept func(names []string) tea.Cmd) tea.Cmd {
	inputs := form.New(&spec.Field{Shape: spec.RecordShape, Fields: fields}, nil)
	return t.ui.openForm(&dialogs.Form{Title: title, Inputs: inputs, Accept: func(values *spec.Value) tea.Cmd {
		var names []string
		for _, field := range fields {
			names = append(names, cmp.Or(strings.TrimSpace(values.Get(field.Name).Text()), field.Default))
		}
		return accept(names)
	}})
}

// branch starts a table on the rows of the selected stage.
// Only a whole table can be read, so if steps follow, the stages up to this one first become a table of their own.
func (t *tableEditor) branch() tea.Cmd {
	e := t.editor
	r, table := e.recipe(), e.table()
	fields := []spec.Field{{Name: nameField, Default: r.FreeName("branch"), Help: "The new table's name"}}
	const title = "Branch a new table from this step"
	start := func(r *recipe.Recipe, name, parent string) tea.Cmd {
		return t.add(r, recipe.Table{Name: name, Source: recipe.SourceFrom(parent)})
	}
	parent, readsTable := table.Source.From()
	switch {
	case e.stage == len(table.Steps):
		return t.askNames(title, fields, func(names []string) tea.Cmd { return start(r, names[0], table.Name) })
	case e.stage == 0 && readsTable:
		return t.askNames(title, fields, func(names []string) tea.Cmd { return start(r, names[0], parent) })
	}
	fields = append(fields, spec.Field{
		Name: "shared", Default: r.FreeName("base"), Help: "The steps up to here move to a table of this name, which both read",
	})
	return t.askNames(title, fields, func(names []string) tea.Cmd {
		split, err := r.Split(table, e.stage, names[1])
		if err != nil {
			return t.ui.complain(err)
		}
		return start(split, names[0], names[1])
	})
}

// open lets the user choose a source, and makes it a table that is named after it.
func (t *tableEditor) open() tea.Cmd {
	e := t.editor
	use := func(source recipe.Source) tea.Cmd {
		if path := asWritten(source).File; recipe.IsPath(path) {
			source = recipe.Source{Fields: spec.Mapping(recipe.RecipeKey, path)}
		}
		r := e.recipe()
		name := r.FreeName(cmp.Or(workspace.SourceTitle(r, source, e.set), "table"))
		return t.add(r, recipe.Table{Name: name, Source: source})
	}
	return t.sources.chooser.browse("Open another source as a table", t.sources.siblings(bare(e.table().Source), use), use)
}

// bare returns a source without what is stated about its table, which would not fit another in the same file or database.
func bare(source recipe.Source) recipe.Source {
	return recipe.Source{Fields: source.Fields.Only(sources.FileKey, "format", "member", sheetField, "database", passwordField)}
}

// add accepts a version of the recipe with one more table, and shows that.
func (t *tableEditor) add(r *recipe.Recipe, table recipe.Table) tea.Cmd {
	r, err := r.WithNewTable(table)
	if err == nil {
		err = recipe.CheckSource(table.Source)
	}
	if err != nil {
		return t.ui.complain(err)
	}
	t.ui.closeDialogs()
	t.ui.tell("added the table " + table.Name + "; # renames it, and X deletes it")
	return t.editor.commitOn(table.Name, r)
}

func (t *tableEditor) rename() tea.Cmd {
	e := t.editor
	if e.name == recipe.MainTable {
		return t.ui.complain(diag.Errorf("the first table is always named %s", e.name).Hintf("its output or sheet may have any name"))
	}
	fields := []spec.Field{{Name: nameField, Default: e.name, Help: "The tables and outputs that read it follow"}}
	return t.askNames("Rename the table "+e.name, fields, func(names []string) tea.Cmd {
		if names[0] == e.name {
			t.ui.closeDialogs()
			return nil
		}
		r, err := e.recipe().Renamed(e.name, names[0])
		if err != nil {
			return t.ui.complain(err)
		}
		t.ui.closeDialogs()
		e.name = names[0]
		return e.commitOn(e.name, r)
	})
}

func (t *tableEditor) delete() tea.Cmd {
	e := t.editor
	if e.name == recipe.MainTable {
		return t.ui.complain(diag.Errorf("every recipe has the table %s", e.name).Hintf("o gives it another source"))
	}
	r, err := e.recipe().WithoutTable(e.name)
	if err != nil {
		return t.ui.complain(err)
	}
	t.ui.tell("deleted the table " + e.name + "; u brings it back")
	names := e.tabs()
	return e.commitOn(names[slices.Index(names, e.name)-1], r)
}

// tableEntries lists the other tables as sources for the one under edit.
// Those that would lead back to it are apart, and only say why they cannot be read.
func (s *sourceEditor) tableEntries(use useSource) (readable, circular []dialogs.Entry) {
	owner := s.editor.outermost()
	r := owner.recipe()
	_, upstream := r.Needed(owner.name)
	tables := r.Tables()
	// A table that this one reads already is the least likely to be wanted.
	slices.SortStableFunc(tables, func(a, b recipe.Table) int { return min(upstream[a.Name], 1) - min(upstream[b.Name], 1) })
	for _, table := range tables {
		_, reads := r.Needed(table.Name)
		switch {
		case table.Name == owner.name:
		case reads[owner.name] > 0:
			refusal := diag.Errorf("%s is made from this table", table.Name).Hintf("branch a new table with b, which can read both")
			circular = append(circular, dialogs.Entry{
				Name: table.Name, About: "Open table, but made from this one", Choose: func() tea.Cmd { return s.ui.complain(refusal) },
			})
		default:
			readable = append(readable, dialogs.Entry{
				Name: table.Name, About: "Open table: " + sourceName(r, table.Source, s.editor.set) + ", " + diag.Count(len(table.Steps), "step"),
				Choose: func() tea.Cmd { return use(recipe.SourceFrom(table.Name)) },
			})
		}
	}
	return readable, circular
}
