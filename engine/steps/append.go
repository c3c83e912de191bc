package steps

import (
	"fmt"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "append", Rank: 15,
		Summary: "Add the rows of another source below these",
		Details: "Columns line up by their exact names. One that only one side has is null in the other's rows, and a note names it. " +
			"Repeated rows are kept; distinct removes them.",
		Aliases: []string{"union", "union all", "concat", "bind_rows", "cat", "append streams", "追加", "合并行", "纵向合并"},
		New:     func() Step { return &appendStep{} },
		Says:    withSideNamed(says("Append {with}")),
		Propose: func(View) *spec.Value { return spec.Mapping() },
		Example: Example{
			Input:  "shop,qty\nA,5\n",
			Files:  map[string]string{"february.csv": "qty,shop,note\n7,B,late\n"},
			Fields: `{with: {file: february.csv}}`,
			Output: "shop,qty,note\nA,5,\nB,7,late\n",
		},
	})
}

type appendStep struct {
	With spec.Source `label:"Add rows from" spec:"required" help:"The rows to add: a source, which may have steps of its own"`
}

func (s *appendStep) Build(env Env, in rel.Node) (rel.Node, error) {
	other, err := env.Open(s.With)
	if err != nil {
		return nil, err
	}
	union := rel.NewUnion(in, other)
	var notes []string
	noteLacking := func(rows string, side rel.Schema) {
		var names []string
		for i, at := range side.Indexes(union.Schema()) {
			if at < 0 {
				names = append(names, diag.Quote(union.Schema()[i].Name))
			}
		}
		if names != nil && len(side) > 0 {
			notes = append(notes, fmt.Sprintf("%s lack %s, left null there: %s", rows, diag.Count(len(names), "column"), diag.List(names)))
		}
	}
	noteLacking("the first rows", in.Schema())
	noteLacking("the appended rows", other.Schema())
	return withNotes(union, notes), nil
}
