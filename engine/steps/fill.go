package steps

import (
	"strings"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "fill", Rank: 26,
		Summary: "Fill nulls from the row above or below, or with a value",
		Details: "With neither direction nor value, it fills down. With both, the value goes where nothing was found to copy. " +
			"by forms groups as in group.",
		Aliases: []string{"fill down", "fillna", "ffill", "bfill", "if null", "default value", "merged cells", "填充", "向下填充", "空值"},
		New:     func() Step { return &fillStep{} },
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
	Direction string       `choices:"down|up" help:"Copy the nearest cell above (down) or below (up)"`
	Value     *string      `help:"What to put in"`
	By        spec.Columns `help:"Copy only among rows that have the same cells in these columns"`
	Empty     bool         `help:"Fill empty text too"`
}

func (s *fillStep) Build(env Env, in rel.Node) (rel.Node, error) {
	columns, err := s.Columns.In(in.Schema())
	if err != nil {
		return nil, err
	}
	if s.Empty {
		in = &rel.Recode{Unary: rel.Over(in), Columns: columns, Values: map[string]*string{"": nil}}
	}
	if s.Direction != "" || s.Value == nil {
		in, err = s.copyNearest(in, columns)
	} else if len(s.By) > 0 {
		err = diag.Usagef("by goes with direction")
	}
	if err != nil || s.Value == nil {
		return in, err
	}
	return editCells(env, in, columns, func(cell rel.Expr) rel.Expr {
		return callText("coalesce", cell, formatFor(in.Schema()[cell.(rel.Cell).Index].Type, *s.Value))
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

// copyNearest fills each null with the nearest cell above or below it.
func (s *fillStep) copyNearest(in rel.Node, columns []int) (rel.Node, error) {
	schema := in.Schema()
	by, err := s.By.In(schema)
	if err != nil {
		return nil, err
	}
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
	return pick(window, order), nil
}
