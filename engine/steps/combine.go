package steps

import (
	"slices"

	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "combine", Rank: 23,
		Summary: "Join the text of several columns into one",
		Details: "Nulls are skipped, and the result is null if all are. The new column is text, and stands where the first of them stood.",
		Aliases: []string{"merge columns", "unite", "concatenate", "concat fields", "textjoin", "合并列", "拼接"},
		New:     func() Step { return &combineStep{} },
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
	Name        string       `spec:"required" help:"The new column"`
	Separator   string       `default:" " help:"What goes between the cells; by default a space"`
	KeepColumns bool         `help:"Keep the joined columns too, and add the new one at the end"`
}

func (s *combineStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	positions, err := s.Columns.In(in.Schema())
	if err != nil {
		return nil, err
	}
	var texts []rel.Expr
	for _, at := range positions {
		texts = append(texts, rel.Cell{Index: at})
	}
	allNull := rel.Apply("is null", rel.Boolean, rel.Apply("coalesce", rel.Text, texts...))
	joined := rel.Apply("concat_ws", rel.Text, slices.Insert(slices.Clone(texts), 0, rel.TextOf(s.Separator))...)
	if s.KeepColumns {
		positions = nil
	}
	return insteadOf(in, positions, rel.Field{Name: s.Name, Expr: rel.If(allNull, rel.Null, joined)}), nil
}

// insteadOf returns in without some columns, and with a new one where the first of them stood, or else at the end.
func insteadOf(in rel.Node, positions []int, field rel.Field) rel.Node {
	schema := in.Schema()
	at := slices.Min(append([]int{len(schema)}, positions...))
	return rel.NewProject(in, slices.Insert(schema.Refs(schema.Except(positions...)), at, field))
}

// proposeCombine takes the cursor's column and its neighbour.
func proposeCombine(view View) *spec.Value {
	first := max(0, min(view.Column, len(view.Columns)-2))
	var columns []string
	for _, column := range view.Columns[first:min(first+2, len(view.Columns))] {
		columns = append(columns, spec.Plain(column.Name))
	}
	return spec.Mapping("columns", columns, "name", freeName(view.Columns, "combined"))
}
