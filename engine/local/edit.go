package local

import (
	"fmt"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/store"
)

// editor runs a rel.Edit. An entry is an index into its selectors.
type editor struct {
	run
	node      *rel.Edit
	schema    rel.Schema
	selectors []rel.Selector
	selection *selection
	// faults holds, for each change, the first reason why it could not be made.
	faults []*diag.Error
}

type editScratch struct {
	gathered
	hits  []hit
	picks []pickedRow
	kept  []bool
}

type pickedRow struct{ row, entry int }

func (r run) edit(node *rel.Edit) (engine.Stream, error) {
	in, err := r.withPositions().open(node.Input)
	if err != nil {
		return in, err
	}
	e := &editor{run: r, node: node, schema: node.Schema(), selectors: node.Selectors(), faults: make([]*diag.Error, len(node.Changes))}
	e.selection = newSelection(e.selectors)
	stages := engine.Stages[editScratch]{Prepare: e.find, Step: e.choose, Finish: e.apply}
	// The rows are held, so that no later limit can end the reading before all entries are checked.
	held := store.NewTable(len(e.schema))
	err = held.Append(r.ctx, stages.Over(in, node.Needs(r.uses[node])[0]))
	if err != nil || r.isPartial() {
		return held.Rows(), err
	}
	return held.Rows(), diag.InStep(e.check(), r.Log.Step())
}

func (e *editor) find(b *engine.Batch, s *editScratch) error {
	s.hits = e.selection.find(s.hits[:0], b)
	return nil
}

// choose settles which entries apply to which rows.
func (e *editor) choose(b *engine.Batch, s *editScratch) error {
	s.picks = s.picks[:0]
	changed := map[[2]int]bool{} // by row and column
	for _, hit := range s.hits {
		for _, entry := range slices.Concat(hit.count(b.Position(hit.row))) {
			if entry >= len(e.node.Changes) {
				s.picks = append(s.picks, pickedRow{hit.row, entry})
				continue
			}
			cell := [2]int{hit.row, e.node.Changes[entry].Column}
			fault := e.refusal(entry, b, hit.row, changed[cell])
			if fault == nil {
				s.picks, changed[cell] = append(s.picks, pickedRow{hit.row, entry}), true
			} else if e.faults[entry] == nil {
				e.faults[entry] = fault
			}
		}
	}
	return nil
}

// refusal returns why a change cannot be made in a row, or nil. To was, null and empty text are both an empty cell.
func (e *editor) refusal(entry int, b *engine.Batch, row int, changed bool) *diag.Error {
	change := e.node.Changes[entry]
	column := b.Columns[change.Column]
	text := string(column.Bytes(row))
	if text == textOrEmpty(change.Was) && !changed {
		return nil
	}
	place := e.Log.Place(b.Position(row))
	if changed {
		return place.Errorf("%s: another entry changes the same cell", e.describe(entry)).Hintf("remove one of the two")
	}
	return place.Errorf("%s: it holds %s, not %s", e.describe(entry), quoteOrNothing(text), quoteOrNothing(textOrEmpty(change.Was))).
		Hintf("if the correction is still needed, set was to what the cell holds now; otherwise remove the entry")
}

func quoteOrNothing(text string) string {
	if text == "" {
		return "an empty cell"
	}
	return diag.Quote(text)
}

func (e *editor) apply(b *engine.Batch, s *editScratch, emit engine.Emit) error {
	keepsAll := len(e.node.Keep) == 0
	if len(s.picks) == 0 && keepsAll {
		return emit(b)
	}
	out, copied := b.With(), map[int]bool{}
	s.kept = engine.Resize(s.kept, b.Rows)
	for row := range s.kept {
		s.kept[row] = keepsAll
	}
	var deleted []int
	for _, picked := range s.picks {
		switch {
		case picked.entry < len(e.node.Changes):
			change := e.node.Changes[picked.entry]
			column := &out.Columns[change.Column]
			if !copied[change.Column] {
				column.Data, column.Cells, copied[change.Column] = slices.Clip(column.Data), slices.Clone(column.Cells), true
			}
			setCell(column, picked.row, change.Value)
		case picked.entry < len(e.node.Changes)+len(e.node.Delete):
			deleted = append(deleted, picked.row)
		default:
			s.kept[picked.row] = true
		}
	}
	for _, row := range deleted {
		s.kept[row] = false
	}
	s.rows = s.rows[:0]
	for row, kept := range s.kept {
		if kept {
			s.rows = append(s.rows, int32(row))
		}
	}
	return s.emitRows(out, emit)
}

func setCell(column *engine.Vector, row int, text *string) {
	column.Cells[row] = 0
	if text != nil {
		column.Cells[row] = engine.NewCell(len(column.Data), len(*text), engine.Bare)
		column.Data = append(column.Data, *text...)
	}
}

// check returns the fault of the first entry that has one, once all rows have been seen.
func (e *editor) check() error {
	var faults []*diag.Error
	for entry, selector := range e.selectors {
		if e.selection.matches[entry].seen != selector.Count {
			faults = append(faults, e.miscount(entry))
		} else if entry < len(e.faults) && e.faults[entry] != nil {
			faults = append(faults, e.faults[entry])
		}
	}
	if faults == nil {
		return nil
	}
	if len(faults) > 1 {
		return faults[0].Hintf("%s of the step's entries fail", diag.Number(len(faults)))
	}
	return faults[0]
}

func (e *editor) miscount(entry int) *diag.Error {
	rows, wanted := e.selection.matches[entry], e.selectors[entry].Count
	if rows.seen == 0 {
		return diag.Errorf("%s: there is no such row", e.describe(entry)).
			Hintf("spell the cells under row as the step's input does, or remove the entry")
	}
	fault := e.Log.Place(rows.latest).Errorf("%s: found %s, not %s", e.describe(entry), diag.Count(rows.seen, "such row"), diag.Number(wanted))
	if wanted == 1 {
		return fault.Hintf("name more columns under row, or pick one as in nth: 1, of: %d", rows.seen)
	}
	return fault.Hintf("see which row is meant now, and set nth and of")
}

func (e *editor) describe(entry int) string {
	where := describeSelector(e.selectors[entry], e.schema)
	switch {
	case entry < len(e.node.Changes):
		return fmt.Sprintf("cannot change %q where %s", e.schema[e.node.Changes[entry].Column].Name, where)
	case entry < len(e.node.Changes)+len(e.node.Delete):
		return "cannot delete the row where " + where
	}
	return "cannot keep the row where " + where
}

func textOrEmpty(cell *string) string {
	if cell == nil {
		return ""
	}
	return *cell
}
