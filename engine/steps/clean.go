package steps

import (
	"decant/engine/rel"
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
		Propose: proposeClean,
		Example: Example{
			Input:  "name,phone\n\" ada   LOVELACE \",１３８－００１３\n",
			Fields: `{columns: [name, phone], collapse: true, case: title, half_width: true}`,
			Output: "name,phone\nAda Lovelace,138-0013\n",
		},
	})
}

const (
	// spaces are Unicode's white space.
	spaces = " \t\n\v\f\r\u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000"
	// zeroWidth are invisible characters that often come with pasted text.
	zeroWidth = "\u200b\ufeff"
)

// fullWidth and halfWidth hold the two forms of the same characters, in the same order.
var fullWidth, halfWidth = func() (full, half string) {
	full, half = "\u3000￠￡￥￦", " ¢£¥₩"
	for r := '!'; r <= '~'; r++ {
		full += string(r - '!' + '！')
		half += string(r)
	}
	return full, half
}()

type cleanStep struct {
	Columns     spec.Columns `spec:"required" help:"The columns to tidy"`
	Trim        bool         `default:"true" help:"Take spaces off both ends"`
	Collapse    bool         `help:"Turn each run of spaces into one plain space"`
	Case        string       `choices:"upper|lower|title" help:"Change the letters' case; title gives each word a capital"`
	HalfWidth   bool         `help:"Turn full-width letters, digits, signs and spaces into plain ones"`
	EmptyToNull bool         `help:"Text that ends up empty becomes null"`
}

func (s *cleanStep) Build(env Env, in rel.Node) (rel.Node, error) {
	columns, err := s.Columns.In(in.Schema())
	if err != nil {
		return nil, err
	}
	return editCells(env, in, columns, s.clean)
}

func (s *cleanStep) clean(text rel.Expr) rel.Expr {
	if s.HalfWidth { // translate is slow, so it runs only on the cells that need it.
		needed := rel.Apply("regexp_matches", rel.Boolean, text, rel.TextOf("["+fullWidth+"]"))
		text = rel.If(needed, callText("translate", text, fullWidth, halfWidth), text)
	}
	if s.Collapse {
		text = callText("regexp_replace", text, "["+spaces+"]+", " ", "g")
	}
	if s.Trim { // With so many characters, trim is slow too.
		edge := "[" + spaces + zeroWidth + "]"
		needed := rel.Apply("regexp_matches", rel.Boolean, text, rel.TextOf("^"+edge+"|"+edge+"$"))
		text = rel.If(needed, callText("trim", text, spaces+zeroWidth), text)
	}
	if s.Case == "title" {
		text = callText("initcap", text)
	} else if s.Case != "" {
		text = callText(s.Case, text)
	}
	if s.EmptyToNull {
		text = callText("nullif", text, "")
	}
	return text
}
