package steps

import (
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "combine", Rank: 23,
		Summary: "Join the text of several columns into one",
		Details: "Nulls are skipped, and the result is null if all are. The new column is text, and stands where the first of them stood.",
		Aliases: []string{"merge columns", "unite", "concatenate", "concat fields", "textjoin", "合并列", "拼接"},
		New:     func() Step { return &combineStep{} },
		Says:    says("Combine {columns}[ into {name}]"),
		Propose: proposeCombine,
		Example: Example{
			Input:  "id,given,family\n1,Ada,Lovelace\n2,Lin,\n",
			Fields: `{columns: [given, family], name: name}`,
			Output: "id,name\n1,Ada Lovelace\n2,Lin\n",
		},
	})
}

type combineStep struct {
	Columns     spec.Columns `spec:"required" help:"The columns to join, in order"`
	Name        string       `label:"New column" spec:"required" help:"The new column"`
	Separator   string       `label:"With between" default:" " help:"What goes between the cells; by default a space"`
	KeepColumns bool         `label:"Keep the originals" form:"more" help:"Keep the joined columns too, and add the new one at the end"`
}

func (s *combineStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	columns, err := s.Columns.In(in.Schema())
	if err != nil {
		return nil, err
	}
	joined := scalar.Join(s.Separator, cellsOf(columns)...)
	if s.KeepColumns {
		columns = nil
	}
	return replaceColumns(in, columns, rel.Field{Name: s.Name, Expr: joined}), nil
}
