package steps

import (
	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "derive", Rank: 11,
		Summary: "Add or replace a column with a formula",
		Aliases: []string{"custom column", "mutate", "calculator", "formula", "compute", "计算列", "公式", "新增列"},
		New:     func() Step { return &deriveStep{} },
		Propose: func(view View) *spec.Value {
			return spec.Mapping("name", freeName(view.Columns, "new"), "formula", formula.Name(view.Columns[view.Column].Name))
		},
		Example: Example{
			Input:  "qty,unit price\n3,0.10\n2,12.50\n",
			Fields: `{name: total, formula: 'qty * "unit price"'}`,
			Output: "qty,unit price,total\n3,0.10,0.3\n2,12.50,25\n",
		},
	})
}

type deriveStep struct {
	Name    string       `spec:"required" help:"The column to add; one that has this name is replaced"`
	Formula spec.Formula `spec:"required" help:"A SQL expression, such as qty * price"`
}

func (s *deriveStep) Build(env Env, in rel.Node) (rel.Node, error) {
	expr, err := env.Formula(s.Formula, in.Schema())
	if err != nil {
		return nil, err
	}
	return withColumn(in, rel.Field{Name: s.Name, Expr: expr}), nil
}
