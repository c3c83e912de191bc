package steps

import (
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "distinct", Rank: 16,
		Summary: "Remove repeated rows",
		Details: "Of the rows whose cells in the given columns are the same, the first is kept, whole and in its place. " +
			"Cells are compared as in group, so 2025/3/4 repeats 2025-03-04 and 1,000 repeats 1000, but 1 and 1.0 differ; null is the same as null.",
		Aliases: []string{"unique", "dedupe", "remove duplicates", "drop_duplicates", "uniq", "unique rows", "去重", "删除重复项", "去除重复记录"},
		New:     func() Step { return &distinctStep{} },
		Says:    says("Drop repeats of {columns}", "Drop repeated rows"),
		Propose: func(View) *spec.Value { return spec.Mapping() },
		Example: Example{
			Input:  "email,seen\nlin@example.com,May\nada@example.com,May\nlin@example.com,June\n",
			Fields: `{columns: [email]}`,
			Output: "email,seen\nlin@example.com,May\nada@example.com,May\n",
		},
	})
}

type distinctStep struct {
	Columns spec.Columns `label:"Rows alike in" help:"The columns that make two rows the same; by default all"`
}

func (s *distinctStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	all := in.Schema().All()
	keys, err := s.Columns.In(in.Schema())
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		keys = all
	}
	counted, occurrence := countKeys(withKeys(in, keys))
	return pick(&rel.Filter{Unary: rel.Over(counted), Where: scalar.IsFirst(occurrence)}, all), nil
}
