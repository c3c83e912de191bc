package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sessions/profile"
	"decant/tui/dialogs"
)

var errBrokenStep = errors.New("mend or delete the step marked ✗ first")

// atCursor binds a one-key step to the column under the cursor.
func (s *stepEditor) atCursor(run func(column rel.Column) tea.Cmd) func() tea.Cmd {
	return s.onChosen(func(rel.Schema) tea.Cmd { return run(s.grid.Result.Columns[s.grid.Column]) })
}

// onChosen binds a one-key step to the marked columns, or else to the one under the cursor.
func (s *stepEditor) onChosen(run func(columns rel.Schema) tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd {
		if failed, broken := s.editor.preview.failure(); broken && failed.Stage <= s.editor.stage {
			return s.ui.complain(errBrokenStep)
		}
		if !s.grid.HasColumns() {
			return s.ui.complain(errors.New("there is no column yet"))
		}
		return run(s.grid.Result.Columns.Pick(s.grid.ChosenColumns()))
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

// sortBy adds a sort. If the selected step sorts by just these columns, it sets that step's direction instead.
func (s *stepEditor) sortBy(descending bool) func(rel.Schema) tea.Cmd {
	return func(columns rel.Schema) tea.Cmd {
		var keys []*spec.Value
		for _, name := range spec.PlainNames(columns) {
			if descending {
				keys = append(keys, spec.Mapping("column", name, "descending", true))
			} else {
				keys = append(keys, spec.Scalar(name))
			}
		}
		fields := s.editor.selectedFields("sort")
		names := func(key *spec.Value, name string) bool { return cmp.Or(key.Text(), key.Get("column").Text()) == name }
		if slices.EqualFunc(fields.Get("by").Items(), spec.PlainNames(columns), names) {
			return s.update(fields.With("by", spec.Of(keys)))
		}
		return s.insert("sort", spec.Mapping("by", keys))
	}
}

// dropColumns adds to the selected step if that drops columns.
func (s *stepEditor) dropColumns(columns rel.Schema) tea.Cmd {
	names := spec.Of(spec.PlainNames(columns))
	if fields := s.editor.selectedFields("drop"); fields != nil {
		return s.update(fields.With("columns", spec.List(slices.Concat(fields.Get("columns").Items(), names.Items())...)))
	}
	return s.insert("drop", spec.Mapping("columns", names))
}

// renameColumns asks for each column's new name.
func (s *stepEditor) renameColumns(columns rel.Schema) tea.Cmd {
	if len(columns) == 0 {
		return nil
	}
	old := columns[0].Name
	prompt := dialogs.NewPrompt("Rename "+old, "its new name", func(name string) tea.Cmd {
		return tea.Batch(s.rename(old, name), s.renameColumns(columns[1:]))
	})
	return s.ui.open(prompt.Proposing(old))
}

// rename adds to the selected step if that only renames columns from a list.
func (s *stepEditor) rename(old, name string) tea.Cmd {
	if name == old {
		return nil
	}
	old, name = spec.Plain(old), spec.Plain(name)
	fields := s.editor.selectedFields("rename")
	renames := fields.Get("columns")
	if renames == nil || fields.Len() > 1 {
		return s.insert("rename", spec.Mapping("columns", spec.Mapping(old, name)))
	}
	for original, given := range renames.Pairs() {
		if given.Text() == old {
			old = original
			break
		}
	}
	return s.update(fields.With("columns", renames.With(old, spec.Scalar(name))))
}

// filterBy keeps or leaves out the rows that agree with the cursor's row in some columns.
func (s *stepEditor) filterBy(keep bool) func(rel.Schema) tea.Cmd {
	return func(columns rel.Schema) tea.Cmd {
		if !s.grid.Loaded(s.grid.Row) {
			return s.ui.complain(errors.New("there is no value under the cursor"))
		}
		var tests []string
		for _, column := range columns {
			cell, null := s.grid.Cell(s.grid.Row, s.grid.Result.Columns.Index(column.Name))
			tests = append(tests, formula.OneOf(column, []spec.Cell{{Text: string(cell), Null: null}}, keep))
		}
		if keep {
			return s.filter(strings.Join(tests, " and "))
		}
		return s.filter(strings.Join(tests, " or "))
	}
}

func (s *stepEditor) filter(where string) tea.Cmd {
	return s.insert("filter", spec.Mapping("where", where))
}

// mergeLookAlikes offers the look-alike values of each column that has any, one column after another.
func (s *stepEditor) mergeLookAlikes(columns rel.Schema) tea.Cmd {
	e := s.editor
	r, table, session := e.recipe(), e.selected().head(), e.session
	rest := columns // The first of them is the one whose look-alikes were found.
	find := func(ctx context.Context) ([]profile.Variants, error) {
		rows, err := session.Final(ctx, r, table)
		if err != nil {
			return nil, err
		}
		if !rows.Exact {
			return nil, diag.Errorf("look-alikes are found among all rows, and only a part has been read").Hintf(readAllHint)
		}
		for ; len(rest) > 0; rest = rest[1:] {
			at := rows.Columns.Index(rest[0].Name)
			if at < 0 {
				continue
			}
			groups, err := rows.LookAlikes(ctx, at)
			if err != nil || len(groups) > 0 {
				return groups, err
			}
		}
		return nil, nil
	}
	merge := func(replacements *spec.Value) tea.Cmd {
		var merged tea.Cmd
		switch {
		case replacements.Len() > 0:
			merged = s.insert("replace", spec.Mapping("columns", spec.PlainNames(rest[:1]), "values", replacements))
		case len(rest) == 1:
			return s.ui.complain(errors.New("tick a cluster with space"))
		default:
			s.ui.closeDialogs()
		}
		if len(rest) == 1 {
			return merged
		}
		return tea.Batch(merged, s.mergeLookAlikes(rest[1:]))
	}
	return awaitValue(s.ui, "looking at all rows…", find, func(groups []profile.Variants) tea.Cmd {
		if len(groups) == 0 {
			return s.ui.tell("no values of " + someNames(columns.Names(), s.ui.width/2) + " look alike")
		}
		return s.ui.open(dialogs.NewMerge(rest[0].Name, groups, merge))
	})
}
