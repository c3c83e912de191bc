package local

import (
	"fmt"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// selection finds the rows of many selectors, with one lookup a row for each set of columns that they name.
type selection struct {
	indexes []*selectorIndex
	matches []*matching // for each selector
}

type selectorIndex struct {
	columns []int
	byKey   map[string]*matching
}

// matching is the rows that have certain cells.
type matching struct {
	byNth  map[int][]int // the selectors that ask for them
	seen   int
	latest engine.Position
}

// hit is a row of a batch that is among some matching rows.
type hit struct {
	row int
	*matching
}

func newSelection(selectors []rel.Selector) *selection {
	s := &selection{}
	byColumns := map[string]*selectorIndex{}
	for i, selector := range selectors {
		name := fmt.Sprint(selector.Columns)
		index := byColumns[name]
		if index == nil {
			index = &selectorIndex{columns: selector.Columns, byKey: map[string]*matching{}}
			byColumns[name], s.indexes = index, append(s.indexes, index)
		}
		wanted := make([]engine.Vector, len(selector.Cells))
		for n, text := range selector.Cells {
			wanted[n].Cells = make([]engine.Cell, 1)
			setCell(&wanted[n], 0, text)
		}
		key := engine.AppendTexts(nil, wanted, 0)
		rows := index.byKey[string(key)]
		if rows == nil {
			rows = &matching{byNth: map[int][]int{}}
			index.byKey[string(key)] = rows
		}
		rows.byNth[selector.Nth] = append(rows.byNth[selector.Nth], i)
		s.matches = append(s.matches, rows)
	}
	return s
}

// find appends the hits of a batch, in the order of its rows. It may run on all cores.
func (s *selection) find(hits []hit, b *engine.Batch) []hit {
	var key []byte
	for row := range b.Rows {
		for _, index := range s.indexes {
			key = key[:0]
			for _, at := range index.columns {
				key = engine.AppendTexts(key, b.Columns[at:at+1], row)
			}
			if rows := index.byKey[string(key)]; rows != nil {
				hits = append(hits, hit{row, rows})
			}
		}
	}
	return hits
}

// count counts one more row, and returns the selectors that pick it. Rows have to come in order.
func (m *matching) count(at engine.Position) (all, nth []int) {
	m.seen++
	m.latest = at
	return m.byNth[0], m.byNth[m.seen]
}

// describeSelector returns text such as: id is "7" and note is null.
func describeSelector(selector rel.Selector, schema rel.Schema) string {
	const shown = 6
	var parts []string
	for i, column := range selector.Columns[:min(shown, len(selector.Columns))] {
		parts = append(parts, schema[column].Name+" is "+quoteCell(selector.Cells[i]))
	}
	if more := len(selector.Columns) - shown; more > 0 {
		parts = append(parts, "so on for "+diag.Count(more, "more column"))
	}
	return strings.Join(parts, " and ")
}

func quoteCell(cell *string) string {
	if cell == nil {
		return "null"
	}
	return diag.Quote(*cell)
}
