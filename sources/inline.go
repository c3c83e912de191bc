package sources

import (
	"context"
	"slices"

	"go.yaml.in/yaml/v3"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	Sources.register(Kind[Source]{Key: "inline", Summary: "Rows written in the recipe", New: func() Source { return &inlineSource{} }})
}

type inlineSource struct {
	Inline spec.Tree `spec:"required" help:"A list of rows, each a mapping of column to value; null without quotes is null"`
	Typing
}

type inlineRows struct {
	names []string
	rows  []map[string]string
}

func (s *inlineSource) Open(_ context.Context, env Env) (*Input, error) {
	table := &inlineRows{}
	for _, item := range spec.Items(s.Inline.Node) {
		if item.Kind != yaml.MappingNode {
			return nil, spec.At(item, diag.Usagef("an inline row is a mapping, as in {id: 1, name: Lin}"))
		}
		row := map[string]string{}
		for key, value := range spec.Pairs(item) {
			if !slices.Contains(table.names, key.Value) {
				table.names = append(table.names, key.Value)
			}
			text, err := env.Params.Text(value.Value)
			if err != nil {
				return nil, err
			} else if value.Kind != yaml.ScalarNode {
				return nil, spec.At(value, diag.Usagef("an inline cell is one value; put JSON in quotes"))
			} else if value.ShortTag() != "!!null" {
				row[key.Value] = text
			}
		}
		table.rows = append(table.rows, row)
	}
	return &Input{Name: table.String(), Close: func() {}, Plan: func(_ context.Context, sampler infer.Sampler) (rel.Node, error) {
		return s.Plan(sampler, rel.Scan{Source: table, Columns: rel.Untyped(table.names)}, cells.PointLikely)
	}}, nil
}

func (*inlineRows) String() string { return "inline" }

func (t *inlineRows) Rows(context.Context, engine.Pass, []rel.Use) (engine.Stream, error) {
	out, row := engine.NewBuilder(len(t.names)), make([]engine.Cell, len(t.names))
	for n, values := range t.rows {
		for i, name := range t.names {
			row[i] = 0
			if text, ok := values[name]; ok {
				row[i] = out.AddString(text, engine.Bare)
			}
		}
		out.AddRow(row, engine.Origin(t.String())+engine.Position(n+1))
	}
	return engine.Morsels(out.Morsel()), nil
}
