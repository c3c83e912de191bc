package steps

import (
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "rename", Rank: 32,
		Summary: "Give columns new names",
		Aliases: []string{"label", "alias", "重命名", "改名"},
		New:     func() Step { return &renameStep{} },
		Propose: func(view View) *spec.Value { return spec.Mapping("columns", spec.Mapping(view.Name(), view.Name())) },
		Example: Example{
			Input:  "id,nm\n7,Lin\n",
			Fields: `{columns: {nm: 姓名}}`,
			Output: "id,姓名\n7,Lin\n",
		},
	})
}

type renameStep struct {
	Columns spec.Renames `spec:"required" help:"The new name for each old one"`
}

func (s *renameStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	fields := in.Schema().Refs(in.Schema().All())
	for _, entry := range s.Columns {
		at, err := spec.Column(entry.Key).In(in.Schema())
		if err != nil {
			return nil, err
		}
		fields[at].Name = entry.Value
	}
	return rel.NewProject(in, fields), nil
}
