package tui

import (
	"context"
	"errors"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sessions"
	"decant/sessions/result"
	"decant/tui/dialogs"
)

// The edit step, and its lists.
const (
	editStep                           = "edit"
	editedCells, deletedRows, keptRows = "cells", "delete", "keep"
)

// editCell asks for the new text of the cell under the cursor.
func (s *stepEditor) editCell(column rel.Column) tea.Cmd {
	const emptyText = `""`
	if !s.grid.Loaded(s.grid.Row) {
		return s.ui.complain(errors.New("there is no cell under the cursor"))
	}
	rows, row, at := s.grid.Cursor()
	cell, null := s.grid.Cell(row, at)
	old := string(cell)
	if old == "" && !null {
		old = emptyText
	}
	prompt := dialogs.NewPrompt("Edit "+column.Name, `nothing is null, and "" is empty text`, func(text string) tea.Cmd {
		if text == old {
			return nil
		}
		value := spec.Cell{Text: text, Null: text == ""}
		if text == emptyText {
			value.Text = ""
		}
		return s.editRows(rows, []int64{row}, at, func(fields *spec.Value, keys []result.RowKey, accept acceptFields) tea.Cmd {
			previewing := accept(withCell(fields, rows.Columns, keys[0], at, value))
			s.editor.preview.typed = typedCell{s.editor.stage, at, cells.Trim([]byte(value.Text))}
			return previewing
		})
	})
	prompt.TakesEmpty = true
	return s.ui.open(prompt.Proposing(old))
}

// typedCell is the text that an edit step was just given for a cell.
type typedCell struct {
	stage, column int
	text          []byte
}

// checkTyped warns of a typed cell that a later step would stop at. The edit stands, since a word among numbers may be meant.
// It waits for all rows of the step, because an edit types its column again.
func (s *stepEditor) checkTyped(o sessions.Outcome) tea.Cmd {
	typed := s.editor.preview.typed
	if len(typed.text) == 0 || typed.stage != o.Stage || o.Result == nil || !o.Result.Exact {
		return nil
	}
	column := o.Result.Columns[typed.column]
	reader := cells.NewReader(column.Type, time.UTC)
	if column.Type.Doubtful() || reader.Valid(typed.text) {
		return nil
	}
	invalid := cells.InvalidValue(diag.Place{}, column, typed.text)
	invalid.Hint = "E edits it again"
	return s.ui.complain(invalid)
}

// pickRows deletes or keeps the marked rows, or else the one under the cursor.
func (s *stepEditor) pickRows(list string) func() tea.Cmd {
	return s.atCursor(func(rel.Column) tea.Cmd {
		rows, numbers := s.grid.Result, s.grid.MarkedRows()
		if rows.Len() == 0 {
			return s.ui.complain(errors.New("there is no row under the cursor"))
		}
		if numbers == nil {
			numbers = []int64{s.grid.Row}
		}
		return s.editRows(rows, numbers, -1, func(fields *spec.Value, keys []result.RowKey, accept acceptFields) tea.Cmd {
			if above, _ := slices.BinarySearch(numbers, s.grid.Row); list == deletedRows {
				s.grid.Move(-int64(above), 0) // The cursor stays on its row.
			}
			entries := fields.Get(list).Items()
			for _, key := range keys {
				entries = append(entries, rowEntry(rows.Columns, key).OnOneLine())
			}
			return accept(fields.With(list, fields.Get(list).WithItems(entries)))
		})
	})
}

// orMarkedRows gives a key that filters by value to the marked rows, while there are any.
func (s *stepEditor) orMarkedRows(list string, byValue func() tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd {
		if s.grid.MarkedRows() != nil {
			return s.pickRows(list)()
		}
		return byValue()
	}
}

// acceptFields puts an edit step with these fields into the recipe.
type acceptFields func(fields *spec.Value) tea.Cmd

// editRows finds the keys of some rows, and has change add them to an edit step: the selected one if it can grow, and else a new one.
func (s *stepEditor) editRows(
	rows *result.Result, numbers []int64, spare int, change func(fields *spec.Value, keys []result.RowKey, accept acceptFields) tea.Cmd,
) tea.Cmd {
	fields, input := s.editor.selectedFields(editStep), s.editor.preview.result(s.editor.stage-1)
	if input == nil || input.Exact != rows.Exact || fields.Get(keptRows) != nil {
		fields = nil
	}
	identify := func(ctx context.Context) ([]result.RowKey, error) {
		if fields != nil {
			before, err := rowsBefore(ctx, fields, input, rows, numbers)
			if err != nil {
				return nil, err
			}
			if before != nil {
				return input.Identify(ctx, before, spare)
			}
			fields = nil
		}
		return rows.Identify(ctx, numbers, spare)
	}
	return awaitValue(s.ui, "looking for what tells the rows apart…", identify, func(keys []result.RowKey) tea.Cmd {
		if fields == nil {
			return change(spec.Mapping(), keys, func(made *spec.Value) tea.Cmd { return s.insert(editStep, made) })
		}
		return change(fields, keys, s.update)
	})
}

// rowsBefore returns the numbers that some rows had before an edit step, or nil if the cells that it left alone do not tell.
func rowsBefore(ctx context.Context, edit *spec.Value, input, output *result.Result, numbers []int64) ([]int64, error) {
	if edit.Get(deletedRows) == nil {
		return numbers, nil
	}
	var edited []int
	for _, entry := range edit.Get(editedCells).Items() {
		edited = append(edited, slices.Index(spec.PlainNames(input.Columns), entry.Get("column").Text()))
	}
	if slices.Contains(edited, -1) {
		return nil, nil
	}
	return input.Origins(ctx, output, numbers, input.Columns.Except(edited...))
}

// rowEntry returns the entry of an edit step that finds a row.
func rowEntry(columns rel.Schema, key result.RowKey) *spec.Value {
	var pairs []any
	for _, column := range key.Columns {
		pairs = append(pairs, spec.Plain(columns[column].Name), key.Row.Cell(column).Value())
	}
	if key.Of > 1 {
		return spec.Mapping("row", spec.Mapping(pairs...), "nth", key.Nth, "of", key.Of)
	}
	return spec.Mapping("row", spec.Mapping(pairs...))
}

// withCell returns an edit step that also sets one cell. An earlier entry for that cell makes way.
func withCell(fields *spec.Value, columns rel.Schema, key result.RowKey, column int, value spec.Cell) *spec.Value {
	entry := rowEntry(columns, key).With("column", spec.Scalar(spec.Plain(columns[column].Name)))
	entries := slices.DeleteFunc(fields.Get(editedCells).Items(), func(other *spec.Value) bool {
		return other.Only("row", "nth", "of", "column").Fingerprint() == entry.Fingerprint()
	})
	entry = entry.With("was", key.Row.Cell(column).Value()).With("value", value.Value())
	return fields.With(editedCells, fields.Get(editedCells).WithItems(append(entries, entry.OnOneLine())))
}
