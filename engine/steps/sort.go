package steps

import (
	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "sort", Rank: 12,
		Summary: "Order the rows",
		Details: "Rows that tie keep their order, and nulls come last unless nulls_first is set. Text is ordered by Unicode code point.",
		Aliases: []string{"order by", "arrange", "排序"},
		New:     func() Step { return &sortStep{} },
		Propose: func(view View) *spec.Value { return spec.Mapping("by", []string{view.Name()}) },
		Example: Example{
			Input:  "name,qty\na,9\nb,\nc,10\n",
			Fields: `{by: [{column: qty, descending: true}]}`,
			Output: "name,qty\nc,10\na,9\nb,\n",
		},
	})
}

type sortStep struct {
	By []sortKey `spec:"required" help:"The columns to order by, the most important first"`
}

type sortKey struct {
	Column     spec.Column `spec:"required,short" help:"The column"`
	Descending bool        `help:"Largest first"`
	NullsFirst bool        `help:"Nulls come first"`
	IgnoreCase bool        `help:"Order text without regard to capitals"`
}

func (s *sortStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	keys, err := sortKeys(s.By, in.Schema())
	if err != nil {
		return nil, err
	}
	return &rel.Sort{Unary: rel.Over(in), Keys: keys}, nil
}

func sortKeys(by []sortKey, schema rel.Schema) ([]rel.SortKey, error) {
	var keys []rel.SortKey
	for _, key := range by {
		columns, err := spec.Columns{key.Column}.In(schema)
		if err != nil {
			return nil, err
		}
		for _, at := range columns {
			value, err := formula.ValueOf(schema, at)
			if err != nil {
				return nil, err
			}
			if key.IgnoreCase && value.Type().Kind.IsText() {
				value = scalar.Lower(value)
			}
			keys = append(keys, rel.SortKey{Expr: value, Descending: key.Descending, NullsFirst: key.NullsFirst})
		}
	}
	return keys, nil
}
