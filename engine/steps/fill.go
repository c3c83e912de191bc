package steps

import (
	"strings"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "fill", Rank: 26,
		Summary: "Fill nulls from the row above or below, or with a value",
		Details: "With neither direction nor value, it fills down. With both, the value goes where nothing was found to copy. " +
			"A cell with nothing to fill it stays as it is. by forms groups as in group.",
		Aliases: []string{"fill down", "fillna", "ffill", "bfill", "if null", "default value", "merged cells", "填充", "向下填充", "空值"},
		New:     func() Step { return &fillStep{} },
		Says:    says("Fill {columns} with {value}", "Fill {columns}[ {direction}]"),
		Propose: func(view View) *spec.Value { return proposeColumns(view).With("direction", spec.Of("down")) },
		Example: Example{
			Input:  "region,city\n华南,深圳\n,广州\n华北,北京\n",
			Fields: `{columns: [region], direction: down}`,
			Output: "region,city\n华南,深圳\n华南,广州\n华北,北京\n",
		},
	})
}

type fillStep struct {
	Columns   spec.Columns `spec:"required" help:"The columns to fill"`
	Direction string       `label:"Copy cells" choices:"down|up" means:"down=from the one above|up=from the one below" help:"Copy the nearest cell above (down) or below (up)"`
	Value     *string      `label:"Or put in" help:"What to put in"`
	By        spec.Columns `label:"Within each" form:"more" help:"Copy only among rows that have the same cells in these columns"`
	Empty     bool         `label:"Empty text too" form:"more" help:"Fill empty text too"`
}

func (s *fillStep) Build(env Env, in rel.Node) (rel.Node, error) {
	columns, err := s.Columns.In(in.Schema())
	if err != nil {
		return nil, err
	}
	by, err := s.By.In(in.Schema())
	if err != nil {
		return nil, err
	}
	if s.Empty && s.Value == nil {
		return s.copyOverEmpty(in, columns, by), nil
	}
	if s.Empty {
		in = emptyToNull(in, columns)
	}
	if s.Direction != "" || s.Value == nil {
		in = s.copyNearest(in, columns, by)
	} else if len(by) > 0 {
		return nil, diag.Usagef("by goes with direction")
	}
	if s.Value == nil {
		return in, nil
	}
	schema := in.Schema()
	return editCells(env, in, columns, func(cell rel.Expr) rel.Expr {
		return scalar.Default(cell, formatFor(schema[cell.(rel.Cell).Index].Type, *s.Value))
	})
}

// formatFor writes a recipe's value as the column would: 0.5 becomes 0,5 among decimal commas.
func formatFor(t rel.Type, value string) string {
	var number cells.Number
	if t.Spelling == rel.DecimalComma && number.Parse([]byte(value), '.') && !number.Grouped {
		return strings.Replace(value, ".", ",", 1)
	}
	return value
}

func emptyToNull(in rel.Node, columns []int) rel.Node {
	return &rel.Recode{Unary: rel.Over(in), Columns: columns, Values: map[string]*string{"": nil}}
}

// copyOverEmpty fills copies of the columns, so that empty text stays where nothing is found to copy.
func (s *fillStep) copyOverEmpty(in rel.Node, columns, by []int) rel.Node {
	schema := in.Schema()
	in = pick(in, append(schema.All(), columns...))
	copies := in.Schema().All()[len(schema):]
	fields, types := schema.Refs(schema.All()), map[int]rel.Type{}
	for i, at := range columns {
		fields[at].Expr = scalar.Coalesce(rel.Cell{Index: copies[i]}, rel.Cell{Index: at, ByType: true})
		types[at] = schema[at].Type
	}
	return withTypes(rel.NewProject(s.copyNearest(emptyToNull(in, copies), copies, by), fields), types)
}

// copyNearest fills each null with the nearest cell above or below it.
func (s *fillStep) copyNearest(in rel.Node, columns, by []int) rel.Node {
	schema := in.Schema()
	op := rel.FillDown
	if s.Direction == "up" {
		op = rel.FillUp
	}
	keyed, keys := withKeys(in, by)
	window := &rel.Window{Unary: rel.Over(keyed), Partition: keys}
	order, width := schema.All(), len(keyed.Schema())
	for i, at := range columns {
		window.Added = append(window.Added, rel.WindowColumn{Name: schema[at].Name, Op: op, Arg: schema.Ref(at)})
		order[at] = width + i
	}
	return pick(window, order)
}
