// Package inline is the source whose rows are written in the recipe.
package inline

import (
	"context"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources"
)

func init() {
	sources.Sources.Register(sources.Kind[sources.Source]{
		Key: name, Summary: "Rows written in the recipe", New: func() sources.Source { return &Source{} },
	})
}

// Source is the fields of an inline source.
type Source struct {
	Inline spec.Tree `spec:"required" help:"A list of rows, each a mapping of column to value; null without quotes is null"`
	infer.Typing
}

// Table is the rows of an inline source. It is an engine.Source.
type Table struct {
	origin engine.Origin
	names  []string
	rows   []map[string]string
}

const name = "inline"

// Columns returns the columns, which have no types yet.
func (t *Table) Columns() rel.Schema { return rel.Untyped(t.names) }

// Cells returns the rows, in which nil is null.
func (t *Table) Cells() [][]*string {
	rows := make([][]*string, len(t.rows))
	for i, values := range t.rows {
		rows[i] = make([]*string, len(t.names))
		for at, column := range t.names {
			if text, ok := values[column]; ok {
				rows[i][at] = &text
			}
		}
	}
	return rows
}

// Table returns the rows, with the parameters in them resolved.
func (s *Source) Table(env sources.Env) (*Table, error) {
	table := &Table{origin: env.Origins.Named(name)}
	for _, item := range s.Inline.Items() {
		if !item.IsMapping() {
			return nil, spec.At(item, diag.Usagef("an inline row is a mapping, as in {id: 1, name: Lin}"))
		}
		row := map[string]string{}
		for key, value := range item.Pairs() {
			if !slices.Contains(table.names, key) {
				table.names = append(table.names, key)
			}
			text, err := env.Params.Text(value.Text())
			if err != nil {
				return nil, err
			}
			if !value.IsScalar() {
				return nil, spec.At(value, diag.Usagef("an inline cell is one value").Hintf("put JSON in quotes"))
			}
			if !value.IsNull() {
				row[key] = text
			}
		}
		table.rows = append(table.rows, row)
	}
	return table, nil
}

// Open implements sources.Source.
func (s *Source) Open(_ context.Context, env sources.Env) (*sources.Input, error) {
	table, err := s.Table(env)
	if err != nil {
		return nil, err
	}
	plan := func(_ context.Context, sampler infer.Sampler) (rel.Node, error) {
		return s.Plan(sampler, engine.Scan{Source: table, Columns: table.Columns(), Stated: true}, rel.PointLikely)
	}
	return &sources.Input{Name: name, Plan: plan, Close: func() {}}, nil
}

func (*Table) String() string { return name }

// Rows implements engine.Source.
func (t *Table) Rows(context.Context, engine.Pass, []rel.Use) (engine.Stream, error) {
	out := engine.NewBuilder(len(t.names))
	row := make([]engine.Cell, len(t.names))
	for n, values := range t.rows {
		for i, column := range t.names {
			row[i] = 0
			if text, ok := values[column]; ok {
				row[i] = out.AddString(text, engine.Bare)
			}
		}
		out.AddRow(row, t.origin.At(n+1))
	}
	return engine.Morsels(out.Morsel()), nil
}
