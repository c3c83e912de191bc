package steps

import (
	"regexp"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
	"decant/internal/lazy"
)

func init() {
	register(Kind{
		Name: "replace", Rank: 24,
		Summary: "Replace text inside cells, or swap whole cells",
		Details: "find is replaced wherever it stands in a cell. " +
			"values and nulls match whole cells, each once, so two values may trade places. " +
			`The columns then get their types from their cells again: "$5" without the "$" is a number. ` +
			`Digits that were text, by types or as JSON strings, stay text. A note tells how many cells changed.`,
		Aliases: []string{"substitute", "find and replace", "recode", "value mapper", "replace in string", "gsub", "null if", "替换", "值映射"},
		New:     func() Step { return &replaceStep{} },
		Says:    says("Replace {find}[ with {with}] in {columns}", "Blank {nulls} in {columns}", "Replace values in {columns}"),
		Propose: func(view View) *spec.Value {
			if view.Cell == "" {
				return spec.Mapping("columns", []string{view.Name()}, "find", " ", "with", " ")
			}
			return spec.Mapping("columns", []string{view.Name()}, "find", spec.Plain(view.Cell), "with", spec.Plain(view.Cell))
		},
		Example: Example{
			Input:  "item,price\ntea,5元\nrice,12.50元\n",
			Fields: `{columns: [price], find: 元, with: ""}`,
			Output: "item,price\ntea,5\nrice,12.50\n",
		},
	})
}

type replaceStep struct {
	Columns    spec.Columns     `label:"In columns" spec:"required" help:"The columns to change"`
	Find       string           `help:"The text to look for"`
	With       string           `label:"Replace with" help:"What takes its place; by default nothing"`
	Regex      bool             `label:"Regular expression" form:"more" help:"find is a regular expression, and \\1 or $1 in with is its first group"`
	IgnoreCase bool             `form:"more" help:"find matches capitals and small letters alike"`
	Values     spec.Map[string] `label:"Whole cells" form:"more" help:"A new cell for each old one, instead of find"`
	Nulls      []string         `label:"Turn to null" form:"more" help:"Cells that become null, instead of find"`
}

func (s *replaceStep) Build(env Env, in rel.Node) (rel.Node, error) {
	columns, err := s.Columns.In(in.Schema())
	if err != nil {
		return nil, err
	}
	wholeCells := len(s.Values)+len(s.Nulls) > 0
	switch {
	case wholeCells && (s.Find != "" || s.With != "" || s.Regex || s.IgnoreCase):
		return nil, diag.Usagef("values and nulls match whole cells, and go instead of find, with, regex and ignore_case")
	case wholeCells:
		return s.recode(env, in, columns)
	case s.Find == "":
		return nil, diag.Usagef("give find, values or nulls")
	}
	edit := func(cell rel.Expr) rel.Expr { return scalar.Replace(cell, s.Find, s.With) }
	if s.Regex || s.IgnoreCase {
		pattern, with, err := search{Find: s.Find, With: s.With, Regex: s.Regex, IgnoreCase: s.IgnoreCase}.compile()
		if err != nil {
			return nil, err
		}
		edit = func(cell rel.Expr) rel.Expr { return scalar.ReplaceMatches(cell, pattern, with) }
	}
	rule := markMayChange
	if strings.Contains(s.Find, ",") && strings.Contains(s.With, ".") {
		rule = markToPoint
	}
	return retypeEdited(env, in, edited(in, columns, func(cell rel.Expr) rel.Expr { return scalar.Counted(edit(cell)) }), columns, rule)
}

func (s *replaceStep) recode(env Env, in rel.Node, columns []int) (rel.Node, error) {
	values := make(map[string]*string, len(s.Values))
	for _, old := range s.Nulls {
		values[old] = nil
	}
	for _, entry := range s.Values {
		if _, twice := values[entry.Key]; twice {
			return nil, diag.About(entry.Key, "%q is listed twice", entry.Key)
		}
		values[entry.Key] = &entry.Value
	}
	return retypeEdited(env, in, &rel.Recode{Unary: rel.Over(in), Columns: columns, Values: values, Counted: true}, columns, markMayChange)
}

var withEscape = lazy.Regexp(`(?s)\\.?|\$\d`)

// search is text to look for, and what takes its place.
type search struct {
	Find, With        string
	Regex, IgnoreCase bool
}

// compile returns the pattern and its replacement as scalar.ReplaceMatches takes them.
func (s search) compile() (*regexp.Regexp, string, error) {
	pattern, with, err := s.rewrite()
	if err != nil {
		return nil, "", err
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, "", diag.About(s.Find, "find: %w", err)
	}
	return compiled, with, nil
}

func (s search) rewrite() (pattern, with string, err error) {
	if s.IgnoreCase {
		pattern = "(?i)"
	}
	if !s.Regex {
		return pattern + regexp.QuoteMeta(s.Find), strings.ReplaceAll(s.With, `\`, `\\`), nil
	}
	compiled, err := regexp.Compile(s.Find)
	if err != nil {
		return "", "", diag.About(s.Find, "find: %w", err)
	}
	plain := map[string]string{`\\`: `\\`, `\$`: "$", `\n`: "\n", `\t`: "\t"}
	with = withEscape().ReplaceAllStringFunc(s.With, func(escape string) string {
		if text, ok := plain[escape]; ok {
			return text
		}
		if len(escape) != 2 || escape[1] < '0' || escape[1] > '9' {
			err = diag.About(s.With, "with: %s means nothing", escape).Hintf("write \\\\ for a backslash")
		} else if int(escape[1]-'0') > compiled.NumSubexp() {
			err = diag.About(s.With, "with refers to %s, but find has %s", escape, diag.Count(compiled.NumSubexp(), "group")).
				Hintf("write \\$ for a dollar sign")
		}
		return `\` + escape[1:]
	})
	return pattern + s.Find, with, err
}
