package rel

import (
	"fmt"
	"slices"
)

// Edit changes, deletes and keeps single rows, which it finds by their cells in its input.
// It gives no row until it has found every one.
type Edit struct {
	Unary
	Changes []Change
	Delete  []Selector
	// Keep, unless it is empty, lists the only rows to give.
	Keep []Selector
}

// Selector finds the rows that have some cells, spelt just so. Exactly Count rows have to.
type Selector struct {
	// Columns is in ascending order. Cells has the text for each; nil is null.
	Columns []int
	Cells   []*string
	Count   int
	// Nth picks one of those rows, counted from 1. With 0 it picks them all.
	Nth int
}

// Change gives a column a new cell in the selected rows, where it has to hold Was. nil is null.
type Change struct {
	Selector
	Column     int
	Was, Value *string
}

// Selectors returns those of Changes, Delete and Keep, in that order.
func (e *Edit) Selectors() []Selector {
	selectors := make([]Selector, len(e.Changes))
	for i, change := range e.Changes {
		selectors[i] = change.Selector
	}
	return slices.Concat(selectors, e.Delete, e.Keep)
}

// Changed returns the columns that get a new cell, in ascending order.
func (e *Edit) Changed() (columns []int) {
	for _, change := range e.Changes {
		columns = append(columns, change.Column)
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// Needs implements Node. Every entry is checked, also where nothing reads its column.
func (e *Edit) Needs(out []Use) [][]Use {
	needs := slices.Clone(out)
	for _, column := range e.Changed() {
		needs[column] = UseCell
	}
	for _, selector := range e.Selectors() {
		for _, column := range selector.Columns {
			needs[column] |= UseCell
		}
	}
	return [][]Use{needs}
}

func (e *Edit) String() string {
	return fmt.Sprintf("edit: change %d, delete %d, keep %d", len(e.Changes), len(e.Delete), len(e.Keep))
}
