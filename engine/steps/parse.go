package steps

import (
	"regexp"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "parse", Rank: 22,
		Summary: "Take a column's text apart by a template, as for a log",
		Details: "A template has to match the whole cell. Each `{name}` takes the text up to what follows it in the template, " +
			"`{}` passes over a part, and `{{` and `}}` are plain braces. A space beside a part also matches several. " +
			"A part in double quotes may hold `\\\"`, which stays as it is written. A pattern may match anywhere in the cell. " +
			"The parts stand where the column stood, and get their types from their cells. An empty part is null, " +
			"and so are all parts of an empty cell. The menu fills this step in for access logs and syslog.",
		Aliases: []string{"log", "regex", "grok", "dissect", "regex evaluation", "capture groups", "解析", "日志", "正则"},
		New:     func() Step { return &parseStep{} },
		Says:    says("Parse {column}"),
		Propose: proposeParse,
		Example: Example{
			Input:  "line\n192.0.2.1 [03/Mar/2025:10:00:01 +0100] GET /a\n",
			Fields: `{column: line, template: '{ip} [{time}] {rest}'}`,
			Output: "ip,time,rest\n192.0.2.1,03/Mar/2025:10:00:01 +0100,GET /a\n",
		},
	})
}

type parseStep struct {
	Column     spec.Column `spec:"required" help:"The column to take apart"`
	Template   string      `label:"Cells look like" help:"The text with a {name} for each new column, as in {ip} [{time}] {rest}"`
	Pattern    string      `label:"Regular expression" form:"more" help:"A regular expression with a (?P<name>…) for each new column, instead of template"`
	Nulls      []string    `label:"Parts that are null" form:"more" help:"Parts that mean null, such as -"`
	OnError    rel.OnError `label:"If it does not match" default:"fail" choices:"fail|blank|reject" means:"fail=stop the run|blank=leave the parts empty|reject=set the row aside" help:"For a cell that does not match: stop the run, make its parts null, or reject its row"`
	KeepColumn bool        `label:"Keep the original" form:"more" help:"Keep the column that is taken apart too"`
}

func (s *parseStep) Build(env Env, in rel.Node) (rel.Node, error) {
	column, err := s.Column.In(in.Schema())
	if err != nil {
		return nil, err
	}
	parse := &rel.Parse{Unary: rel.Over(in), Column: column, Nulls: s.Nulls, OnError: s.OnError}
	switch {
	case (s.Template == "") == (s.Pattern == ""):
		return nil, diag.Usagef("give either template or pattern").Hintf("a template is like '{ip} [{time}] {rest}'")
	case s.Template != "":
		parse.Matcher, parse.Into, err = compileTemplate(s.Template)
	default:
		parse.Matcher, parse.Into, err = compileGroups(s.Pattern)
	}
	if err != nil {
		return nil, err
	}
	return placeParts(env, in, parse, column, s.KeepColumn)
}

// groups matches by a regular expression, whose named groups are the parts.
type groups struct {
	pattern *regexp.Regexp
	named   []int
}

func compileGroups(text string) (_ *groups, names []string, err error) {
	g := &groups{}
	g.pattern, err = regexp.Compile(text)
	if err != nil {
		return nil, nil, diag.About(text, "pattern: %w", err)
	}
	for i, name := range g.pattern.SubexpNames() {
		if name != "" {
			g.named, names = append(g.named, i), append(names, name)
		}
	}
	if names == nil {
		return nil, nil, diag.About(text, "pattern has no named group").Hintf(`name each new column, as in (?P<status>\d+)`)
	}
	return g, names, nil
}

// Match implements rel.Matcher.
func (g *groups) Match(bounds []int, text []byte) ([]int, bool) {
	found := g.pattern.FindSubmatchIndex(text)
	if found == nil {
		return bounds, false
	}
	for _, group := range g.named {
		bounds = append(bounds, found[2*group], found[2*group+1])
	}
	return bounds, true
}
