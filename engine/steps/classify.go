package steps

import (
	"slices"

	"decant/engine/cells"
	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "classify", Rank: 18,
		Summary: "Add a column whose value comes from the first rule that holds",
		Details: "The rules are tried in order, and one whose condition is null does not hold. Values are kept as written, so 007 stays 007; " +
			"null without quotes is null. The column is of numbers or dates if all the values are, and otherwise text.",
		Aliases: []string{"conditional column", "case when", "band", "bucket", "bin", "categorise", "number range", "条件列", "分档", "分类", "分箱"},
		New:     func() Step { return &classifyStep{} },
		Says:    says("Classify as {name}"),
		Propose: proposeClassify,
		Example: Example{
			Input:  "shop,sales\nA,40\nB,700\nC,2500\n",
			Fields: "name: size\nrules:\n  - {where: sales < 100, value: small}\n  - {where: sales < 1000, value: medium}\notherwise: large",
			Output: "shop,sales,size\nA,40,small\nB,700,medium\nC,2500,large\n",
		},
	})
}

type classifyStep struct {
	Name      string      `label:"New column" spec:"required" help:"The column to add; one that has this name is replaced"`
	Rules     []classRule `spec:"required" help:"The rules, in the order in which they are tried"`
	Otherwise *spec.Cell  `help:"The value where no rule holds; by default null"`
}

type classRule struct {
	Where spec.Formula `label:"Where" spec:"required" help:"A condition, such as qty < 10"`
	Value spec.Cell    `label:"The value is" spec:"required" help:"The value where it holds: plain text, not a formula"`
}

func (s *classifyStep) Build(env Env, in rel.Node) (rel.Node, error) {
	var values []string
	constant := func(cell *spec.Cell) rel.Expr {
		if cell == nil || cell.Null {
			return rel.Null
		}
		values = append(values, cell.Text)
		return rel.TextOf(cell.Text)
	}
	choice := rel.Case{Else: constant(s.Otherwise), T: rel.Of(rel.Text)}
	for _, rule := range s.Rules {
		where, err := env.Condition(rule.Where, in.Schema())
		if err != nil {
			return nil, err
		}
		choice.When, choice.Then = append(choice.When, where), append(choice.Then, constant(&rule.Value))
	}
	out := withColumn(in, rel.Field{Name: s.Name, Expr: choice})
	// The type comes from all the values, so it does not depend on which rules the rows happen to meet.
	t := cells.TypeOf(values...)
	if !t.Trusted() || t.Kind.IsText() && t.Spelling != rel.Padded {
		return out, nil
	}
	columns := slices.Clone(out.Schema())
	columns[columns.Index(s.Name)].Type = t
	return withSchema(out, columns), nil
}

// proposeClassify parts the rows at the cursor's cell.
func proposeClassify(view View) *spec.Value {
	column := view.Columns[view.Column]
	where, value, otherwise := formula.Equals(column, view.Cell), "yes", "no"
	if kind := column.Type.Kind; view.Cell != "" && (kind.IsNumber() || kind.IsTime()) {
		where, value, otherwise = formula.Name(column.Name)+" < "+formula.Bound(column, view.Cell), "low", "high"
	}
	rules := spec.List(spec.Mapping("where", where, "value", value))
	return spec.Mapping("name", freeName(view.Columns, "class"), "rules", rules, "otherwise", otherwise)
}
