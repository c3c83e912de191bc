package steps

import (
	"cmp"
	"maps"
	"slices"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "edit", Rank: 29,
		Summary: "Correct single cells, or delete or keep single rows",
		Details: "Each entry finds its row by cells that are spelt exactly as in row, and the run fails unless just one row has them and holds was. " +
			"Among rows that are alike, nth: 2 with of: 3 picks the second, and fails unless there are three. " +
			"All entries look at the step's input, so none sees what another has changed. null without quotes is null. " +
			"Every entry is checked before the first row goes on, but a preview of the first rows is never stopped.",
		Aliases: []string{"correct", "fix cell", "set cell", "patch", "delete rows", "keep rows", "修改单元格", "更正", "删除行"},
		New:     func() Step { return &editStep{} },
		Says:    saysEdit,
		Whole:   func(*spec.Value) bool { return true },
		Example: Example{
			Input:  "id,qty\n7,5.00\n8,5.00\n9,test\n",
			Fields: "cells:\n  - {row: {id: 7}, column: qty, was: 5.00, value: 50.00}\ndelete:\n  - {row: {id: 9}}",
			Output: "id,qty\n7,50.00\n8,5.00\n",
		},
	})
}

type editStep struct {
	Cells  []cellEdit  `label:"Change cells" help:"The cells to correct"`
	Delete []rowChoice `label:"Delete rows" help:"The rows to leave out"`
	Keep   []rowChoice `label:"Keep only rows" help:"The only rows to keep"`
}

type rowChoice struct {
	Row spec.Row `spec:"required" help:"Cells that tell the row from all others, as in {id: 7}"`
	repeats
}

type repeats struct {
	Nth int `label:"Which match" form:"more" help:"Which of several matching rows is meant, counted from 1; by default all of them"`
	Of  int `label:"Matches" default:"1" form:"more" help:"How many rows have to match"`
}

type cellEdit struct {
	Row    spec.Row    `spec:"required" help:"Cells that tell the row from all others, as in {id: 7}"`
	Column spec.Column `spec:"required" help:"The column to change"`
	Was    spec.Cell   `help:"What the cell has to hold; by default nothing"`
	Value  spec.Cell   `label:"Becomes" spec:"required" help:"What it holds afterwards, or null"`
	repeats
}

func (s *editStep) Build(env Env, in rel.Node) (rel.Node, error) {
	if len(s.Cells)+len(s.Delete)+len(s.Keep) == 0 {
		return nil, diag.Usagef("give cells, delete or keep")
	}
	schema := in.Schema()
	node := &rel.Edit{Unary: rel.Over(in)}
	for _, cell := range s.Cells {
		selector, err := rowChoice{cell.Row, cell.repeats}.in(schema)
		if err != nil {
			return nil, err
		}
		column, err := cell.Column.In(schema)
		if err != nil {
			return nil, err
		}
		node.Changes = append(node.Changes, rel.Change{Selector: selector, Column: column, Was: cell.Was.Pointer(), Value: cell.Value.Pointer()})
	}
	var deleteErr, keepErr error
	node.Delete, deleteErr = selectors(s.Delete, schema)
	node.Keep, keepErr = selectors(s.Keep, schema)
	if err := cmp.Or(deleteErr, keepErr); err != nil {
		return nil, err
	}
	if len(node.Changes) == 0 {
		return node, nil
	}
	return retypeEdited(env, in, node, node.Changed(), markStays)
}

func selectors(choices []rowChoice, schema rel.Schema) (list []rel.Selector, err error) {
	for _, choice := range choices {
		selector, err := choice.in(schema)
		if err != nil {
			return nil, err
		}
		list = append(list, selector)
	}
	return list, nil
}

func (c rowChoice) in(schema rel.Schema) (rel.Selector, error) {
	if c.Of < 1 || c.Nth < 0 || c.Nth > c.Of {
		return rel.Selector{}, diag.Usagef("nth is a number from 1 to of, which says how many rows match").
			Hintf("the second of three rows is nth: 2, of: 3")
	}
	cells := make(map[int]*string, len(c.Row))
	for _, entry := range c.Row {
		column, err := spec.Column(entry.Key).In(schema)
		if err != nil {
			return rel.Selector{}, err
		}
		if _, twice := cells[column]; twice {
			return rel.Selector{}, diag.Usagef("row names column %q twice", schema[column].Name)
		}
		cells[column] = entry.Value.Pointer()
	}
	selector := rel.Selector{Columns: slices.Sorted(maps.Keys(cells)), Count: c.Of, Nth: c.Nth}
	for _, column := range selector.Columns {
		selector.Cells = append(selector.Cells, cells[column])
	}
	return selector, nil
}
