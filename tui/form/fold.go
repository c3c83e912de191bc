package form

import (
	"slices"

	"decant/engine/spec"
)

// This file decides which parts, and which columns of a table, are on show. None that has a value or the focus is hidden.

// applies reports whether a part has a use, given what the others hold.
func (f *Form) applies(p *part) bool {
	if f.applying.Field(p.path[0]) == nil {
		return false
	}
	when := p.field.Form.When
	path := append(slices.Clone(p.path[:len(p.path)-1]), when)
	return when == "" || slices.ContainsFunc(f.parts, func(other *part) bool {
		return slices.Equal(other.path, path) && p.field.Form.Applies(other.rows[0][0].textOrDefault())
	})
}

func (f *Form) shows(p *part) bool {
	return p == f.focus.part || !p.isBlank() || f.applies(p) && (f.unfolded || !p.folded)
}

func (f *Form) shownParts() []*part {
	return slices.DeleteFunc(slices.Clone(f.parts), func(p *part) bool { return !f.shows(p) })
}

// columnApplies is applies for a column of a table, which has a use if it has one in any row.
func (p *part) columnApplies(column *spec.Field) bool {
	other := slices.IndexFunc(p.columns, func(other *spec.Field) bool { return other.Name == column.Form.When })
	return other < 0 || slices.ContainsFunc(p.rows, func(row []*cell) bool { return column.Form.Applies(row[other].textOrDefault()) })
}

// shownColumns returns the positions of a part's columns that are on show.
func (f *Form) shownColumns(p *part) (shown []int) {
	for i, column := range p.columns {
		inUse := slices.ContainsFunc(p.rows, func(row []*cell) bool { return row[i] == f.focus || filled(row[i]) })
		if !p.isTable() || inUse || p.columnApplies(column) && (f.unfolded || !column.Form.More) {
			shown = append(shown, i)
		}
	}
	return shown
}

// shownRows returns a part's rows with only the cells that are on show.
func (f *Form) shownRows(p *part) [][]*cell {
	columns := f.shownColumns(p)
	rows := make([][]*cell, len(p.rows))
	for i, row := range p.rows {
		for _, column := range columns {
			rows[i] = append(rows[i], row[column])
		}
	}
	return rows
}

// foldedLabels returns the labels of what unfolding would show.
func (f *Form) foldedLabels() (labels []string) {
	for _, p := range f.parts {
		if !f.shows(p) {
			if f.applies(p) && !f.builds(p) {
				labels = append(labels, p.label())
			}
			continue
		}
		shown := f.shownColumns(p)
		for i, column := range p.columns {
			if !slices.Contains(shown, i) && p.columnApplies(column) && !slices.Contains(labels, columnLabel(column)) {
				labels = append(labels, columnLabel(column))
			}
		}
	}
	return labels
}
