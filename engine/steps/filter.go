package steps

import (
	"decant/engine/cells"
	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "filter", Rank: 10,
		Summary: "Keep the rows where a condition holds",
		Details: "A row where the condition is null is dropped, as in SQL.",
		Aliases: []string{"where", "select rows", "search", "过滤", "筛选"},
		New:     func() Step { return &filterStep{} },
		Says:    says("Keep {where}"),
		Propose: func(view View) *spec.Value {
			column := view.Columns[view.Column]
			if cells.DecimalMark(column.Type.Spelling) != '.' { // Its cells are no numbers that a formula could hold.
				return spec.Mapping("where", formula.OneOf(column, []spec.Cell{{Text: view.Cell, Null: view.Cell == ""}}, true))
			}
			return spec.Mapping("where", formula.Equals(column, view.Cell))
		},
		Example: Example{
			Input:  "city,qty\n北京,12\nOslo,3\nPune,40\n",
			Fields: `{where: qty > 10}`,
			Output: "city,qty\n北京,12\nPune,40\n",
		},
	})
}

type filterStep struct {
	Where spec.Formula `label:"Keep rows where" spec:"required" form:"condition" help:"A condition, such as qty > 10 and city = 'Oslo'"`
}

func (s *filterStep) Build(env Env, in rel.Node) (rel.Node, error) {
	where, err := env.Condition(s.Where, in.Schema())
	if err != nil {
		return nil, err
	}
	return &rel.Filter{Unary: rel.Over(in), Where: where}, nil
}
