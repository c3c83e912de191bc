package tui

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/sessions/result"
	"decant/tui/dialogs"
	"decant/tui/grid"
	"decant/tui/theme"
)

// inspector shows rows that are no stage of the recipe, such as those behind a total. They take the place of the
// selected stage in the grid, and their list takes that of the steps. No key changes the recipe meanwhile.
type inspector struct {
	ui   *ui
	grid *grid.Grid
	// stack holds the open inspections, the one on the screen last.
	stack []*inspection
}

// inspection is some related sets of rows, of which one shows.
type inspection struct {
	title string
	// remark, if set, stands below the grid.
	remark string
	sets   []*rowSet
	at     int
	// scope, if set, holds keys that work beside those of every inspection.
	scope dialogs.Scope
	// closed, if set, is called when the user goes back from it.
	closed func() tea.Cmd

	// The cursor as it was before.
	row    int64
	column int
}

// rowSet is one entry of an inspection.
type rowSet struct {
	name  string
	count int64
	// load gives the rows, off the UI loop and when they are first shown. It is nil if rows is set.
	load func(ctx context.Context) (*result.Result, error)
	rows *result.Result
	// stressed, if set, picks the cells to mark. The cursor starts on the last of the first row.
	stressed func(row int64, column int) bool
	// lead is the number of columns that stay in view at the left.
	lead int
	// why, if set, returns the question of what made one of its cells.
	why func(title string, row int64, column int) question
}

func (i *inspector) top() *inspection {
	if len(i.stack) == 0 {
		return nil
	}
	return i.stack[len(i.stack)-1]
}

// shown returns the set in the grid, or nil if that shows a stage.
func (i *inspector) shown() *rowSet {
	if top := i.top(); top != nil {
		return top.sets[top.at]
	}
	return nil
}

// open shows an inspection, which has at least one set, over whatever shows now.
func (i *inspector) open(next *inspection) tea.Cmd {
	next.row, next.column = i.grid.Row, i.grid.Column
	return i.withRows(next.sets[next.at], func() { i.stack = append(i.stack, next) })
}

// move shows a neighbouring set.
func (i *inspector) move(by int) tea.Cmd {
	top := i.top()
	to := min(max(top.at+by, 0), len(top.sets)-1)
	if to == top.at {
		return nil
	}
	return i.withRows(top.sets[to], func() { top.at = to })
}

// withRows loads a set if need be, and then selects it.
func (i *inspector) withRows(set *rowSet, selectIt func()) tea.Cmd {
	show := func(rows *result.Result) tea.Cmd {
		set.rows = rows
		selectIt()
		i.grid.Show(rows)
		i.grid.GoTo(0, i.grid.Column)
		for column := range rows.Columns {
			if set.stressed != nil && rows.Len() > 0 && set.stressed(0, column) {
				i.grid.GoTo(0, column)
			}
		}
		return nil
	}
	if set.rows != nil {
		return show(set.rows)
	}
	return awaitValue(i.ui, "reading the rows…", set.load, show)
}

// close goes back to what showed before. stage is the selected stage's rows.
func (i *inspector) close(stage *result.Result) tea.Cmd {
	top := i.top()
	i.stack = i.stack[:len(i.stack)-1]
	if set := i.shown(); set != nil {
		stage = set.rows
	}
	i.grid.Show(stage)
	i.grid.GoTo(top.row, top.column)
	if top.closed != nil {
		return top.closed()
	}
	return nil
}

// listWidth returns the width that the list of sets needs.
func (in *inspection) listWidth() (width int) {
	const around, least = 4, 18 // The marker, and a space before the count.
	for _, set := range in.sets {
		width = max(width, theme.Width(set.name+diag.Number(set.count))+around)
	}
	return max(width, least)
}

// list draws the title and the sets, with the selected one in view.
func (in *inspection) list(width, height int) []string {
	lines := theme.Indent(theme.Wrap(in.title, width-1, theme.Strong), 1)
	lines = lines[:min(len(lines), max(height/3, 1))]
	top := theme.Window(0, in.at, len(in.sets), height-len(lines))
	for n, set := range in.sets[top:] {
		marker, style := "   ", theme.Plain
		if top+n == in.at {
			marker, style = theme.Accent.Render(" ▸ "), theme.Strong
		}
		count := diag.Number(set.count)
		lines = append(lines, theme.Spread(marker+style.Render(theme.Clip(set.name, width-4-len(count))), theme.Faint.Render(count), width))
	}
	return lines
}

// summary stands in the status line.
func (set *rowSet) summary() string {
	parts := []string{theme.Clip(set.name, 30), diag.Count(set.rows.Len(), "row")}
	if !set.rows.Exact {
		parts = append(parts, theme.Caution.Render("from the first rows"))
	}
	return strings.Join(parts, " · ")
}
