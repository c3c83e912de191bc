package tui

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sessions/profile"
	"decant/tui/dialogs"
)

// atCursor binds a one-key step to the column under the cursor.
func (s *stepEditor) atCursor(run func(column rel.Column) tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd {
		if failed, broken := s.editor.preview.failure(); broken && failed.Stage <= s.editor.stage {
			return s.ui.complain(errors.New("mend or delete the step marked ✗ first"))
		}
		if !s.grid.HasColumns() {
			return s.ui.complain(errors.New("there is no column yet"))
		}
		return run(s.grid.Result.Columns[s.grid.Column])
	}
}

// insert adds a step after the selected one, with no form.
func (s *stepEditor) insert(kind string, fields *spec.Value) tea.Cmd {
	return s.editor.accept(s.editor.draftAt(s.editor.selected().followedBy(kind, fields)))
}

// update gives the selected step other fields, with no form.
func (s *stepEditor) update(fields *spec.Value) tea.Cmd {
	return s.editor.accept(s.editor.draftAt(s.editor.selected().withFields(fields)))
}

// sortBy adds a sort. If the selected step sorts by just this column, it sets that step's direction instead.
func (s *stepEditor) sortBy(descending bool) func(rel.Column) tea.Cmd {
	return func(column rel.Column) tea.Cmd {
		name := spec.Plain(column.Name)
		key := spec.Scalar(name)
		if descending {
			key = spec.Mapping("column", name, "descending", true)
		}
		fields := spec.Mapping("by", spec.List(key))
		keys := s.editor.selectedFields("sort").Get("by").Items()
		if len(keys) == 1 && (keys[0].Text() == name || keys[0].Get("column").Text() == name) {
			return s.update(fields)
		}
		return s.insert("sort", fields)
	}
}

// dropColumn adds to the selected step if that drops columns.
func (s *stepEditor) dropColumn(column rel.Column) tea.Cmd {
	name := spec.Scalar(spec.Plain(column.Name))
	if fields := s.editor.selectedFields("drop"); fields != nil {
		return s.update(fields.With("columns", spec.List(append(fields.Get("columns").Items(), name)...)))
	}
	return s.insert("drop", spec.Mapping("columns", spec.List(name)))
}

// renameColumn opens a rename step's form, with the focus on the new name.
func (s *stepEditor) renameColumn(column rel.Column) tea.Cmd {
	name := spec.Plain(column.Name)
	return s.add("rename", spec.Mapping("columns", spec.Mapping(name, name)), 1)
}

func (s *stepEditor) filterBy(keep bool) func(rel.Column) tea.Cmd {
	return func(column rel.Column) tea.Cmd {
		if !s.grid.Loaded(s.grid.Row) {
			return s.ui.complain(errors.New("there is no value under the cursor"))
		}
		cell, null := s.grid.Cell(s.grid.Row, s.grid.Column)
		return s.insert("filter", spec.Mapping("where", condition(column, string(cell), null, keep)))
	}
}

// keepValue adds the filter for a value that was chosen in a column's profile.
func (s *stepEditor) keepValue(column rel.Column, value profile.Frequency) tea.Cmd {
	return s.insert("filter", spec.Mapping("where", condition(column, value.Text, value.Null, true)))
}

// condition returns the formula that keeps the rows with a value, or all others. Null is one of the others.
func condition(column rel.Column, cell string, null, keep bool) string {
	name := formula.Name(column.Name)
	left, right := name, formula.Literal(column, cell)
	// Cells are compared as text if the column may hold invalid values, or if 1,500 could be read in two ways.
	if !column.Type.Trusted() || column.Type.Spelling == rel.DecimalComma {
		left, right = "cast("+name+" as text)", formula.Text(cell)
	}
	switch {
	case null && keep:
		return name + " is null"
	case null:
		return name + " is not null"
	case keep:
		return left + " = " + right
	}
	return left + " <> " + right + " or " + name + " is null"
}

func (s *stepEditor) mergeLookAlikes(column rel.Column) tea.Cmd {
	e := s.editor
	r, table, session := e.recipe(), e.selected().head(), e.session
	find := func(ctx context.Context) ([]profile.Variants, error) {
		rows, err := session.Final(ctx, r, table)
		if err != nil || rows.Columns.Index(column.Name) < 0 {
			return nil, err
		}
		if !rows.Exact {
			return nil, diag.Errorf("look-alikes are found among all rows, and only a part has been read").Hintf(readAllHint)
		}
		return rows.LookAlikes(ctx, rows.Columns.Index(column.Name))
	}
	merge := func(replacements *spec.Value) tea.Cmd {
		if replacements.Len() == 0 {
			return s.ui.complain(errors.New("tick a cluster with space"))
		}
		return s.insert("replace", spec.Mapping("columns", []string{spec.Plain(column.Name)}, "values", replacements))
	}
	return awaitValue(s.ui, "looking at all rows…", find, func(groups []profile.Variants) tea.Cmd {
		if len(groups) == 0 {
			return s.ui.tell("no values of " + column.Name + " look alike")
		}
		return s.ui.open(dialogs.NewMerge(column.Name, groups, merge))
	})
}
