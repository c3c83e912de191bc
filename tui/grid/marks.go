package grid

import (
	"maps"
	"slices"
)

// marks is what the user has picked for the next action.
type marks struct {
	rows    map[int64]bool // of the result that is shown
	columns []string       // by name, in the order of their marking
	held    bool
}

// MarkRow marks the cursor's row, or clears its mark.
func (g *Grid) MarkRow() {
	if g.marks.rows[g.Row] {
		delete(g.marks.rows, g.Row)
		return
	}
	if g.marks.rows == nil {
		g.marks.rows = map[int64]bool{}
	}
	g.marks.rows[g.Row] = true
}

// ExtendMarks moves the cursor by a row, and marks both rows. Going back onto a marked row clears the one that was left.
func (g *Grid) ExtendMarks(by int64) {
	from := g.Row
	g.Move(by, 0)
	if g.marks.rows == nil {
		g.marks.rows = map[int64]bool{}
	}
	if g.Row != from && g.marks.rows[g.Row] && g.marks.rows[from] {
		delete(g.marks.rows, from)
	} else {
		g.marks.rows[from], g.marks.rows[g.Row] = true, true
	}
}

// MarkedRows returns the marked rows in order. Their marks go when another result is shown.
func (g *Grid) MarkedRows() []int64 { return slices.Sorted(maps.Keys(g.marks.rows)) }

// MarkColumn marks the cursor's column, or clears its mark.
func (g *Grid) MarkColumn() {
	name := g.Result.Columns[g.Column].Name
	if at := slices.Index(g.marks.columns, name); at >= 0 {
		g.marks.columns = slices.Delete(g.marks.columns, at, at+1)
	} else {
		g.marks.columns = append(g.marks.columns, name)
	}
}

// MarkOnward marks the columns from the cursor's to the last, or clears them if they are all marked.
func (g *Grid) MarkOnward() {
	names := g.Result.Columns[g.Column:].Names()
	onward := make(map[string]bool, len(names))
	for _, name := range names {
		onward[name] = true
	}
	before := len(g.marks.columns)
	g.marks.columns = slices.DeleteFunc(g.marks.columns, func(name string) bool { return onward[name] })
	if before-len(g.marks.columns) < len(names) {
		g.marks.columns = append(g.marks.columns, names...)
	}
}

// MarkedColumns returns the result's marked columns, in the order of their marking.
func (g *Grid) MarkedColumns() []int { return g.positions(g.marks.columns) }

// ChosenColumns returns the marked columns, or else the cursor's.
func (g *Grid) ChosenColumns() []int {
	if marked := g.MarkedColumns(); marked != nil {
		return marked
	}
	return []int{g.Column}
}

// HoldMarks keeps the marks through the next edit.
func (g *Grid) HoldMarks() { g.marks.held = true }

// UseMarks takes the marks off after an edit, unless they were held for it.
func (g *Grid) UseMarks() {
	if !g.marks.held {
		g.ClearMarks()
	}
	g.marks.held = false
}

// ClearMarks takes all marks off.
func (g *Grid) ClearMarks() { g.marks = marks{} }
