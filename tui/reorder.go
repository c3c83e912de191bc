package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sessions/recipe"
)

// allOthers is the pattern that stands for the columns which a select has not named.
const allOthers = "*"

// moveColumns moves some columns one place to the left or right. All moves in a row share one select step.
func (s *stepEditor) moveColumns(by int) func(rel.Schema) tea.Cmd {
	return func(columns rel.Schema) tea.Cmd {
		before := spec.PlainNames(s.grid.Result.Columns)
		moving := spec.PlainNames(columns)
		order := shifted(before, moving, by)
		if slices.Equal(order, before) {
			return nil
		}
		s.grid.HoldMarks() // The columns may have further to go.
		return s.reorder(before, order)
	}
}

// reorder gives the columns another order, in the selected step if that only lists columns.
func (s *stepEditor) reorder(before, order []string) tea.Cmd {
	var listed []string
	for _, item := range s.editor.selectedFields("select").Get("columns").Items() {
		listed = append(listed, item.Text())
	}
	input := s.editor.preview.result(s.editor.stage - 1)
	switch {
	case slices.Equal(listed, before):
		return s.update(spec.Mapping("columns", order))
	case input == nil || !slices.Equal(listed, selection(spec.PlainNames(input.Columns), before)):
		return s.insert("select", spec.Mapping("columns", selection(before, order)))
	case slices.Equal(order, spec.PlainNames(input.Columns)):
		return s.changeList(func(list []recipe.Step, at int) ([]recipe.Step, int) { return slices.Delete(list, at, at+1), at })
	}
	return s.update(spec.Mapping("columns", selection(spec.PlainNames(input.Columns), order)))
}

// shifted returns an order in which some names have passed their neighbours on one side, as far as they can.
func shifted(order, moving []string, by int) []string {
	moves := make(map[string]bool, len(moving))
	for _, name := range moving {
		moves[name] = true
	}
	order = slices.Clone(order)
	if by > 0 {
		slices.Reverse(order)
		defer slices.Reverse(order)
	}
	for i := 1; i < len(order); i++ {
		if moves[order[i]] && !moves[order[i-1]] {
			order[i-1], order[i] = order[i], order[i-1]
		}
	}
	return order
}

// selection returns the shortest list for a select that turns one order into another. It keeps any column that comes later.
func selection(from, to []string) []string {
	if slices.Contains(from, allOthers) {
		return to
	}
	// The longest end of the new order that is in the old order needs no names.
	named := len(to)
	for _, name := range slices.Backward(from) {
		if named > 0 && to[named-1] == name {
			named--
		}
	}
	return append(slices.Clone(to[:named]), allOthers)
}
