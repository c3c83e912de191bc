package steps

import (
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "drop", Rank: 31,
		Summary: "Remove some columns",
		Aliases: []string{"remove columns", "delete columns", "删除列", "移除字段"},
		New:     func() Step { return &dropStep{} },
		Propose: proposeColumns,
		Example: Example{
			Input:  "id,name,tmp_a,tmp_b\n7,Lin,x,y\n",
			Fields: `{columns: ["tmp_*"]}`,
			Output: "id,name\n7,Lin\n",
		},
	})
}

type dropStep struct {
	Columns spec.Columns `spec:"required" help:"The columns to remove: names or * patterns"`
}

func (s *dropStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	columns, err := s.Columns.In(in.Schema())
	if err != nil {
		return nil, err
	}
	if len(columns) == len(in.Schema()) {
		return nil, diag.Usagef("no column would be left")
	}
	return pick(in, in.Schema().Except(columns...)), nil
}
