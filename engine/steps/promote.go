package steps

import (
	"fmt"
	"math"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "promote", Rank: 43,
		Summary: "Make a row the header",
		Details: "Rows above it are left out, and a blank or repeated name gets a free suffix, each with a note. " +
			"The columns get their types from the rows below.",
		Aliases: []string{"use first row as headers", "header", "row to names", "提升标题", "表头", "首行作为标题"},
		New:     func() Step { return &promoteStep{} },
		Says:    says("Take names from row {row}", "Take names from row 1"),
		Propose: func(view View) *spec.Value {
			full := slices.IndexFunc(view.Rows, func(row []string) bool { return !slices.Contains(row, "") })
			return spec.Mapping("row", max(full, 0)+1)
		},
		Example: Example{
			Input:  "a,b\n姓名,数量\nLin,3\n",
			Fields: `{row: 1}`,
			Output: "姓名,数量\nLin,3\n",
		},
	})
}

type promoteStep struct {
	Row int `label:"Names are in row" default:"1" help:"The row that holds the names, counted from 1"`
}

func (s *promoteStep) Build(env Env, in rel.Node) (rel.Node, error) {
	if s.Row < 1 {
		return nil, diag.Usagef("row is counted from 1")
	}
	var names []string
	err := env.Rows(&rel.Limit{Unary: rel.Over(in), Offset: int64(s.Row - 1), Count: 1}, func(b *engine.Batch) error {
		for _, column := range b.Columns {
			names = append(names, string(column.Bytes(0)))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if names == nil {
		return nil, diag.Usagef("the input has no row %s", diag.Number(s.Row))
	}
	names, notes := headerNames(names)
	if s.Row > 1 {
		notes = append(notes, "left out "+diag.Count(s.Row-1, "row")+" above the header")
	}
	all := in.Schema().All()
	fields := in.Schema().Refs(all)
	for i := range fields {
		fields[i].Name = names[i]
	}
	below := &rel.Limit{Unary: rel.Over(in), Offset: int64(s.Row), Count: math.MaxInt64}
	return typeNewColumns(env, in, &rel.Note{Unary: rel.Over(rel.NewProject(below, fields)), Notes: notes}, all)
}

// headerNames turns cells into column names that are neither blank nor repeated, with a note if any had to change.
func headerNames(cells []string) (names, notes []string) {
	names = rel.FreeNames(cells)
	var changed []string
	for i, name := range names {
		if name != cells[i] {
			changed = append(changed, diag.Quote(name))
		}
	}
	if changed != nil {
		notes = []string{fmt.Sprintf("blank or repeated names became %s", diag.List(changed))}
	}
	return names, notes
}
