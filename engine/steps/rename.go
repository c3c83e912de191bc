package steps

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
	"decant/internal/lazy"
)

func init() {
	register(Kind{
		Name: "rename", Rank: 32,
		Summary: "Give columns new names",
		Details: "find and then style apply to every column to which columns gives no new name. " +
			"Where they would give two columns one name, the later gets a free suffix, with a note; a column that has the name already keeps it.",
		Aliases: []string{"label", "alias", "重命名", "改名"},
		New:     func() Step { return &renameStep{} },
		Says:    saysRename,
		Propose: func(view View) *spec.Value { return spec.Mapping("columns", spec.Mapping(view.Name(), view.Name())) },
		Example: Example{
			Input:  "id,nm\n7,Lin\n",
			Fields: `{columns: {nm: 姓名}}`,
			Output: "id,姓名\n7,Lin\n",
		},
	})
}

type renameStep struct {
	Columns spec.Renames `label:"Rename" help:"The new name for each old one"`
	Style   string       `label:"All names to" choices:"snake|lower|upper" help:"How to write all names; snake makes unit_price of Unit Price"`
	Find    string       `label:"In names, find" help:"Text to look for in all names"`
	With    string       `label:"Replace with" when:"find" help:"What takes its place; by default nothing"`
	Regex   bool         `label:"Regular expression" when:"find" help:"find is a regular expression, and \\1 or $1 in with is its first group"`
}

func (s *renameStep) Build(_ Env, in rel.Node) (rel.Node, error) {
	switch {
	case s.Find == "" && (s.With != "" || s.Regex):
		return nil, diag.Usagef("with and regex go with find")
	case len(s.Columns) == 0 && s.Style == "" && s.Find == "":
		return nil, diag.Usagef("give columns, style or find")
	}
	schema := in.Schema()
	fields := schema.Refs(schema.All())
	for _, entry := range s.Columns {
		at, err := spec.Column(entry.Key).In(schema)
		if err != nil {
			return nil, err
		}
		fields[at].Name = entry.Value
	}
	if s.Style == "" && s.Find == "" {
		return rel.NewProject(in, fields), nil
	}
	notes, err := s.applyRule(schema, fields)
	if err != nil {
		return nil, err
	}
	return withNotes(rel.NewProject(in, fields), notes), nil
}

// applyRule renames the fields that still have their column's name.
func (s *renameStep) applyRule(schema rel.Schema, fields []rel.Field) (notes []string, err error) {
	rule, err := s.rule()
	if err != nil {
		return nil, err
	}
	var settled, proposed []string
	var renamed []int
	for i, field := range fields {
		name := field.Name
		if name == schema[i].Name {
			name = rule(name)
		}
		switch name {
		case field.Name:
			settled = append(settled, name)
		case "":
			return nil, diag.About(s.Find, "nothing would be left of the name %q", field.Name).Hintf("give it a name under columns")
		default:
			proposed, renamed = append(proposed, name), append(renamed, i)
		}
	}
	var suffixed []string
	for i, name := range rel.FreeNames(append(settled, proposed...))[len(settled):] {
		fields[renamed[i]].Name = name
		if name != proposed[i] {
			suffixed = append(suffixed, diag.Quote(schema[renamed[i]].Name)+" became "+diag.Quote(name))
		}
	}
	if suffixed != nil {
		notes = []string{"to keep the names apart, " + diag.List(suffixed)}
	}
	return notes, nil
}

func (s *renameStep) rule() (func(string) string, error) {
	style := map[string]func(string) string{"": strings.Clone, "snake": snakeCase, "lower": strings.ToLower, "upper": strings.ToUpper}[s.Style]
	if s.Find == "" {
		return style, nil
	}
	pattern, with, err := search{Find: s.Find, With: s.With, Regex: s.Regex}.compile()
	if err != nil {
		return nil, err
	}
	template := scalar.Template(with)
	return func(name string) string { return style(pattern.ReplaceAllString(name, template)) }, nil
}

var (
	nameWord = lazy.Regexp(`[\p{L}\p{M}\p{N}]+`)
	// A percent sign is spelt out, since it is often all that tells a rate from an amount.
	nameSigns = strings.NewReplacer("'", "", "’", "", "%", " percent ")
)

// snakeCase returns a name's words in small letters, joined by underscores. A name with no word stays as it is.
func snakeCase(name string) string {
	var snake []rune
	for _, word := range nameWord().FindAllString(nameSigns.Replace(norm.NFKC.String(name)), -1) {
		letters := []rune(word)
		for i, r := range letters {
			if snake != nil && (i == 0 || startsWord(letters, i)) {
				snake = append(snake, '_')
			}
			snake = append(snake, unicode.ToLower(r))
		}
	}
	if snake == nil {
		return name
	}
	return string(snake)
}

// startsWord reports whether a letter other than the first starts a word, as in unitPrice, HTTPStatus and Q1Sales but not B2B or IDs.
func startsWord(letters []rune, at int) bool {
	isLower := func(at int) bool { return at < len(letters) && unicode.IsLower(letters[at]) }
	if !unicode.IsUpper(letters[at]) {
		return false
	}
	endsPlural := unicode.IsUpper(letters[at-1]) && isLower(at+1) && letters[at+1] == 's' && !isLower(at+2)
	return isLower(at-1) || isLower(at+1) && !endsPlural
}
