package steps

import (
	"slices"

	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "extract", Rank: 21,
		Summary: "Open a column of JSON into columns and rows",
		Details: "With neither fields nor rows, each cell is a record, or a list of records, and every key becomes a column. " +
			"Such a key whose name is taken is named column.key. The new columns stand where the opened one stood.",
		Aliases: []string{"json", "jsonpath", "flatten", "unnest", "expand", "json input", "解析JSON", "展开"},
		New:     func() Step { return &extractStep{} },
		Says:    says("Extract from {column}"),
		Propose: proposeExtract,
		Example: Example{
			Input:  "id,lines\n1,\"[{\"\"sku\"\":\"\"a\"\",\"\"n\"\":2},{\"\"sku\"\":\"\"b\"\"}]\"\n2,[]\n",
			Fields: `{column: lines, fields: {sku: "$[*].sku", n: "$[*].n"}}`,
			Output: "id,sku,n\n1,a,2\n1,b,\n2,,\n",
		},
	})
}

type extractStep struct {
	Column spec.Column `label:"JSON column" spec:"required" help:"The column that holds JSON"`
	infer.JSON
	KeepEmpty  bool `label:"Keep empty lists" default:"true" form:"more" help:"A parent whose list is empty or missing keeps one row of nulls"`
	KeepColumn bool `label:"Keep the original" form:"more" help:"Keep the opened column too"`
}

func (s *extractStep) Build(env Env, in rel.Node) (rel.Node, error) {
	schema := in.Schema()
	column, err := s.Column.In(schema)
	if err != nil {
		return nil, err
	}
	found, err := s.Plan(env, s.KeepEmpty, func(x infer.Extraction) rel.Node {
		return &rel.Extract{Unary: rel.Over(in), Column: column, Paths: x.Paths, Columns: rel.Untyped(x.Names)}
	})
	if err != nil {
		return nil, err
	}
	keep, at := schema.Except(column), column
	if s.KeepColumn {
		keep, at = schema.All(), column+1
	}
	kept := schema.Pick(keep)
	if len(s.Fields) == 0 { // The names come from the data, so one that is taken is changed rather than refused.
		for i, name := range found.Names {
			if kept.Index(name) >= 0 {
				found.Names[i] = string(s.Column) + "." + name
			}
		}
		found.Names = rel.FreeNames(append(kept.Names(), found.Names...))[len(kept):]
	}
	return infer.NewTypes(env, &rel.Extract{
		Unary: rel.Over(in), Column: column, Paths: found.Paths, Keep: keep, At: at, Provisional: found.Provisional,
		Columns: slices.Insert(kept, at, rel.Untyped(found.Names)...),
	}, at, len(found.Names))
}
