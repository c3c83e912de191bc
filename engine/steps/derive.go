package steps

import (
	"maps"
	"slices"

	"decant/engine/diag"
	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "derive", Rank: 11,
		Summary: "Add or replace a column with a formula",
		Details: "With columns instead of name, the formula replaces each of them and calls it cell. Any other name in it reads the step's input.",
		Aliases: []string{"custom column", "mutate", "calculator", "formula", "compute", "计算列", "公式", "新增列"},
		New:     func() Step { return &deriveStep{} },
		Says:    says("Set {columns} to {formula}", "{name} = {formula}"),
		Propose: func(view View) *spec.Value {
			return spec.Mapping("name", freeName(view.Columns, "new"), "formula", formula.Name(view.Columns[view.Column].Name))
		},
		Example: Example{
			Input:  "qty,unit price\n3,0.10\n2,12.50\n",
			Fields: `{name: total, formula: 'qty * "unit price"'}`,
			Output: "qty,unit price,total\n3,0.10,0.3\n2,12.50,25\n",
		},
	})
}

type deriveStep struct {
	Name    string       `label:"New column" help:"The column to add; one that has this name is replaced"`
	Formula spec.Formula `spec:"required" help:"A SQL expression, such as qty * price"`
	Columns spec.Columns `label:"Or change columns" form:"more" help:"Instead of name, columns to replace: the formula calls each cell, as in cell / 1000"`
}

func (s *deriveStep) Build(env Env, in rel.Node) (rel.Node, error) {
	switch {
	case s.Name != "" && len(s.Columns) > 0:
		return nil, diag.Usagef("name adds one column, and columns replaces several").Hintf("leave one of the two out")
	case len(s.Columns) > 0:
		return s.replaceEach(env, in)
	case s.Name == "":
		return nil, diag.Usagef("name is missing: the column to add").Hintf("or give columns, to replace several")
	}
	expr, err := env.Formula(s.Formula, in.Schema())
	if err != nil {
		return nil, err
	}
	return withColumn(in, rel.Field{Name: s.Name, Expr: expr}), nil
}

func (s *deriveStep) replaceEach(env Env, in rel.Node) (rel.Node, error) {
	schema := in.Schema()
	columns, err := s.Columns.In(schema)
	if err != nil {
		return nil, err
	}
	exprs, err := env.FormulaForEach(s.Formula, schema, columns)
	if err != nil {
		return nil, err
	}
	fields := schema.Refs(schema.All())
	for i, at := range columns {
		fields[at].Expr = exprs[i]
	}
	out := rel.NewProject(in, fields)
	out.Alike = alikeColumns(schema, columns, exprs)
	return out, nil
}

// alikeColumns returns the sets for rel.Project.Alike, or nil if there are too few columns to gain by them.
func alikeColumns(schema rel.Schema, columns []int, exprs []rel.Expr) (sets [][]int) {
	const fewest = 16
	if len(columns) < fewest {
		return nil
	}
	// A column that the formula also reads by its name needs a set of its own.
	named := make([]rel.Use, len(schema))
	for i, at := range columns {
		if _, passed := exprs[i].(rel.Ref); passed {
			return nil
		}
		before := named[at]
		rel.Reads(named, exprs[i])
		named[at] = before
	}
	byType := map[rel.Type][]int{}
	for _, at := range columns {
		if named[at] != 0 {
			sets = append(sets, []int{at})
		} else {
			byType[schema[at].Type] = append(byType[schema[at].Type], at)
		}
	}
	sets = slices.AppendSeq(sets, maps.Values(byType))
	slices.SortFunc(sets, slices.Compare)
	return sets
}
