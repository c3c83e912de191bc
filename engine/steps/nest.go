package steps

import (
	"slices"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "nest", Rank: 28,
		Summary: "Fold each group's rows into a JSON list",
		Details: "Each row becomes an object, with numbers spelt as they were read. Groups are formed as in group. " +
			"extract undoes it, and a JSON output writes the list in place.",
		Aliases: []string{"to json", "json output", "collect", "implode", "json_agg", "嵌套", "生成JSON"},
		New:     func() Step { return &nestStep{} },
		Says:    says("Nest[ {columns}][ by {by}]"),
		Propose: func(view View) *spec.Value {
			if len(view.Columns) == 1 {
				return spec.Mapping("name", "rows")
			}
			return spec.Mapping("by", []string{view.Name()}, "name", freeName(view.Columns, "rows"))
		},
		Example: Example{
			Input:  "id,sku,n\n1,a,2\n1,b,\n",
			Fields: `{by: [id], name: lines}`,
			Output: "id,lines\n1,\"[{\"\"sku\"\":\"\"a\"\",\"\"n\"\":2},{\"\"sku\"\":\"\"b\"\",\"\"n\"\":null}]\"\n",
		},
	})
}

type nestStep struct {
	By      spec.Columns `label:"One row for each" help:"The columns whose cells make a group; by default all that are not nested"`
	Columns spec.Columns `label:"Columns to nest" help:"The columns that go into the objects; by default all that are not in by"`
	Name    string       `label:"New column" default:"rows" help:"The new column"`
	Object  bool         `label:"One object a row" form:"more" help:"Make no groups: each row keeps its one object"`
}

func (s *nestStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	schema := in.Schema()
	by, err := s.By.In(schema)
	if err != nil {
		return nil, err
	}
	nested := schema.Except(by...)
	if len(s.Columns) > 0 {
		nested, err = s.Columns.In(schema)
		if err != nil {
			return nil, err
		}
	}
	switch {
	case len(nested) == 0:
		return nil, diag.Usagef("no column is left to nest")
	case s.Object:
		inBy := func(at int) bool { return slices.Contains(by, at) }
		replaced := slices.DeleteFunc(slices.Clone(nested), inBy)
		return replaceColumns(in, replaced, rel.Field{Name: s.Name, Expr: scalar.ObjectOf(schema, nested)}), nil
	case len(by) == 0:
		by = schema.Except(nested...)
	}
	list := rel.Agg{Name: s.Name, Op: rel.List, Arg: scalar.ObjectOf(schema, nested)}
	return groupBy(in, by, nil, []rel.Agg{list}), nil
}
