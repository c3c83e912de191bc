package steps

import (
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "select", Rank: 30,
		Summary: "Keep some columns, in the order given",
		Aliases: []string{"choose columns", "keep", "cut", "reorder", "project", "选择列", "字段选择"},
		New:     func() Step { return &selectStep{} },
		Says:    saysSelect,
		Propose: proposeColumns,
		Example: Example{
			Input:  "id,name,q1,q2\n7,Lin,3,4\n",
			Fields: `{columns: [name, "q*"]}`,
			Output: "name,q1,q2\nLin,3,4\n",
		},
	})
}

type selectStep struct {
	Columns spec.Columns `label:"Columns to keep" spec:"required" help:"The columns to keep: names or * patterns"`
}

func (s *selectStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	columns, err := s.Columns.In(in.Schema())
	if err != nil {
		return nil, err
	}
	return pick(in, columns), nil
}
