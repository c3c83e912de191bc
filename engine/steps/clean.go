package steps

import (
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "clean", Rank: 25,
		Summary: "Tidy text: spaces, capitals and full-width characters",
		Details: "Tabs, line breaks, no-break spaces and the ideographic space all count as spaces. " +
			"The columns then get their types from their cells again, as after replace.",
		Aliases: []string{"trim", "strip", "uppercase", "lowercase", "proper", "squish", "string operations", "去空格", "清洗", "大小写", "全角转半角"},
		New:     func() Step { return &cleanStep{} },
		Says:    says("Clean {columns}"),
		Propose: proposeClean,
		Example: Example{
			Input:  "name,phone\n\" ada   LOVELACE \",１３８－００１３\n",
			Fields: `{columns: [name, phone], collapse: true, case: title, half_width: true}`,
			Output: "name,phone\nAda Lovelace,138-0013\n",
		},
	})
}

type cleanStep struct {
	Columns     spec.Columns `spec:"required" help:"The columns to tidy"`
	Trim        bool         `label:"Trim the ends" default:"true" help:"Take spaces off both ends"`
	Collapse    bool         `label:"Single spaces" help:"Turn each run of spaces into one plain space"`
	Case        string       `label:"Letter case" choices:"upper|lower|title" help:"Change the letters' case; title gives each word a capital"`
	HalfWidth   bool         `label:"Narrow wide letters" form:"more" help:"Turn full-width letters, digits, signs and spaces into plain ones"`
	EmptyToNull bool         `label:"Empty text to null" form:"more" help:"Text that ends up empty becomes null"`
}

func (s *cleanStep) Build(env Env, in rel.Node) (rel.Node, error) {
	columns, err := s.Columns.In(in.Schema())
	if err != nil {
		return nil, err
	}
	return editCells(env, in, columns, s.clean)
}

func (s *cleanStep) clean(text rel.Expr) rel.Expr {
	if s.HalfWidth {
		text = scalar.HalfWidth(text)
	}
	if s.Collapse {
		text = scalar.Collapse(text)
	}
	if s.Trim {
		text = scalar.Trim(text)
	}
	switch s.Case {
	case "upper":
		text = scalar.Upper(text)
	case "lower":
		text = scalar.Lower(text)
	case "title":
		text = scalar.Title(text)
	}
	if s.EmptyToNull {
		text = scalar.NullIfEmpty(text)
	}
	return text
}
