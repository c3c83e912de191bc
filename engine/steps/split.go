package steps

import (
	"regexp"
	"slices"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "split", Rank: 22,
		Summary: "Cut a column's text into columns or rows",
		Details: "The parts stand where the column stood, and get their types from their cells. An empty or missing part is null, " +
			"and with rows a null cell keeps its row. Cells with more parts than there are names are counted in a note.",
		Aliases: []string{
			"text to columns", "separate", "explode", "split fields", "split field to rows", "tokenize",
			"分列", "拆分", "列拆分为多行",
		},
		New:     func() Step { return &splitStep{} },
		Says:    says("Split {column} into rows{rows=true|yes}", "Split {column}[ into {into}]"),
		Propose: proposeSplit,
		Example: Example{
			Input:  "id,place\n1,广东/深圳\n2,北京\n",
			Fields: `{column: place, separator: /, into: [province, city]}`,
			Output: "id,province,city\n1,广东,深圳\n2,北京,\n",
		},
	})
}

type splitStep struct {
	Column     spec.Column `spec:"required" help:"The column to cut"`
	Separator  string      `label:"Cut at" help:"The text between parts"`
	Pattern    string      `label:"Regular expression" form:"more" help:"A regular expression for what stands between parts, instead of separator"`
	Into       []string    `label:"New columns" help:"A new column for each part; with rows, one name, by default the column's own"`
	Rows       bool        `label:"Into rows instead" help:"Give each part a row of its own"`
	Position   string      `label:"Number the parts as" when:"rows=true|yes" help:"With rows, a new column that numbers each cell's parts from 1"`
	Extra      rel.Surplus `label:"Extra parts" default:"keep" choices:"keep|drop|fail" means:"keep=in the last column|drop=leave them out|fail=stop the run" form:"more" help:"What becomes of parts beyond the names; keep leaves them in the last column"`
	Trim       bool        `label:"Trim the parts" form:"more" help:"Take spaces off both ends of each part"`
	KeepColumn bool        `label:"Keep the original" form:"more" help:"Keep the column that is cut too"`
}

func (s *splitStep) Build(env Env, in rel.Node) (rel.Node, error) {
	schema := in.Schema()
	column, err := s.Column.In(schema)
	if err != nil {
		return nil, err
	}
	split := &rel.Split{Unary: rel.Over(in), Column: column, Separator: s.Separator, Rows: s.Rows, Surplus: s.Extra}
	split.Pattern, err = s.pattern()
	if err != nil {
		return nil, err
	}
	split.Into, err = s.names(schema)
	if err != nil {
		return nil, err
	}
	if s.Trim {
		split.Trim = scalar.Spaces
	}
	return placeParts(env, in, split, column, s.KeepColumn)
}

// placeParts types the columns that cut adds to those of in, and puts them in the place of a column or, with keep, after it.
func placeParts(env Env, in, cut rel.Node, column int, keep bool) (rel.Node, error) {
	schema, all := in.Schema(), cut.Schema().All()
	parts := all[len(schema):]
	if err := checkColumns(cut.Schema().Pick(parts)); err != nil {
		return nil, err
	}
	order, at := schema.Except(column), column
	if keep {
		order, at = schema.All(), column+1
	}
	return typeNewColumns(env, in, pick(cut, slices.Insert(order, at, parts...)), all[at:at+len(parts)])
}

func (s *splitStep) pattern() (*regexp.Regexp, error) {
	if (s.Separator == "") == (s.Pattern == "") {
		return nil, diag.Usagef("give either separator or pattern").Hintf(`a space is written " "`)
	}
	if s.Pattern == "" {
		return nil, nil
	}
	pattern, err := regexp.Compile(s.Pattern)
	if err != nil {
		return nil, diag.About(s.Pattern, "pattern: %w", err)
	}
	if pattern.MatchString("") {
		return nil, diag.About(s.Pattern, "pattern matches empty text, so it would cut between all characters").
			Hintf("for plain text, give separator")
	}
	return pattern, nil
}

func (s *splitStep) names(schema rel.Schema) ([]string, error) {
	names := s.Into
	switch {
	case !s.Rows && len(names) == 0:
		return nil, diag.Usagef("give into, with a name for each part, or rows: true")
	case !s.Rows && s.Position != "":
		return nil, diag.About(s.Position, "position goes with rows: true")
	case s.Rows && len(names) > 1:
		return nil, diag.Usagef("with rows, into is one name")
	case len(names) == 0 && s.KeepColumn:
		names = []string{freeName(schema, string(s.Column))}
	case len(names) == 0:
		names = []string{string(s.Column)}
	}
	if s.Position != "" {
		names = append(names, s.Position)
	}
	return names, nil
}
