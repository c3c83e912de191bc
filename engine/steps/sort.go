package steps

import (
	"decant/engine/collation"
	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "sort", Rank: 12,
		Summary: "Order the rows",
		Details: "Rows that tie keep their order, and nulls come last unless nulls_first is set. " +
			"Text is ordered by Unicode code point, unless collate is set. With natural, A2 comes before A10, and a before B. " +
			"With a language, text is in the order of its dictionaries: zh is by pinyin. Both may be given, as in zh natural. " +
			"Numbers, times and months such as Jan 2025 are ordered by value in any case.",
		Aliases: []string{"order by", "arrange", "natural order", "alphabetical", "pinyin", "排序", "拼音排序"},
		New:     func() Step { return &sortStep{} },
		Says:    saysSort,
		Propose: func(view View) *spec.Value { return spec.Mapping("by", []string{view.Name()}) },
		Example: Example{
			Input:  "name,qty\na,9\nb,\nc,10\n",
			Fields: `{by: [{column: qty, descending: true}]}`,
			Output: "name,qty\nc,10\na,9\nb,\n",
		},
	})
}

type sortStep struct {
	By []sortKey `label:"Sort by" spec:"required" help:"The columns to order by, the most important first"`
}

type sortKey struct {
	Column     spec.Column `spec:"required,short" help:"The column"`
	Descending bool        `label:"Largest first" help:"Largest first"`
	NullsFirst bool        `form:"more" help:"Nulls come first"`
	IgnoreCase bool        `form:"more" help:"Order text without regard to capitals"`
	Collate    string      `label:"Text order" form:"more" help:"The order of text: natural (A2 before A10), or a language such as de or zh (pinyin)"`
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
			built, err := key.build(schema, at)
			if err != nil {
				return nil, err
			}
			keys = append(keys, built)
		}
	}
	return keys, nil
}

func (k sortKey) build(schema rel.Schema, column int) (key rel.SortKey, err error) {
	key = rel.SortKey{Descending: k.Descending, NullsFirst: k.NullsFirst}
	key.Collation, err = collation.Parse(k.Collate)
	if err != nil {
		return key, err
	}
	if t := schema[column].Type; key.Collation.Natural && t.Kind.IsNumber() && t.HasInvalid { // such as 2, 10 and 10a
		key.Expr = rel.Cell{Index: column, ByType: true}
	} else {
		key.Expr, err = formula.ValueOf(schema, column)
		if err != nil {
			return key, err
		}
	}
	switch {
	case !key.Expr.Type().Kind.IsText():
		key.Collation = rel.Collation{}
	case schema[column].Type.Spelling == rel.Months:
		key.Collation = rel.Collation{Months: true}
	case k.IgnoreCase:
		key.Expr = scalar.Lower(key.Expr)
	}
	return key, nil
}
