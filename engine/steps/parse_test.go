package steps

import (
	"strings"
	"testing"

	"decant/engine/rel"
)

// partsOf returns a text's parts with | between them.
func partsOf(matcher rel.Matcher, text string) string {
	bounds, ok := matcher.Match(nil, []byte(text))
	if !ok {
		return "no match"
	}
	var parts []string
	for i := 0; i < len(bounds); i += 2 {
		parts = append(parts, text[max(bounds[i], 0):max(bounds[i+1], 0)])
	}
	return strings.Join(parts, "|")
}

func TestTemplates(t *testing.T) {
	for _, c := range [][3]string{
		{`{a} {b}`, `x y z`, `x|y z`},
		{`{a} {b} [{c}]`, `INFO   main  [x[1]]`, `INFO|main|x[1]`},
		{`"{a}" {b}`, `"say \" 1" 2`, `say \" 1|2`},
		{`"{a}" {b}`, `"dir\\" 2`, `dir\\|2`},
		{`"{a}"`, `"x" "y"`, `no match`},
		{`"{a}"`, `"x\`, `no match`},
		{`"{a} {b}"`, `"GET /"`, `GET|/`},
		{`{{{a}}},{},{b}`, `{1},2,`, `1|`},
		{`<{a}>>`, `<>`, `no match`},
		{`{a}→{b}`, `甲→乙`, `甲|乙`},
		{`{a}`, `{{`, `{{`},
		{`{a}{b}`, ``, `template has nothing before {b}`},
		{`{a`, ``, `template has a lone {`},
		{`{} x`, ``, `template names no column`},
	} {
		template, _, err := compileTemplate(c[0])
		if err != nil {
			if !strings.HasPrefix(err.Error(), c[2]) {
				t.Errorf("%s: %v", c[0], err)
			}
		} else if got := partsOf(template, c[1]); got != c[2] {
			t.Errorf("%s on %s gives %s, not %s", c[0], c[1], got, c[2])
		}
	}
}

func TestTheMenuProposesParseOnLogs(t *testing.T) {
	const common, parts = `::1 - bo [03/Mar/2025:10:00:01 +0100] "GET /\"a HTTP/1.1" 304 -`, `::1|-|bo|03/Mar/2025:10:00:01 +0100|GET /\"a HTTP/1.1|304|-`
	for line, want := range map[string]string{
		common:                                 parts,
		common + ` "-" "a, \"b\""`:             parts + `|-|a, \"b\"`,
		common + ` "-" "curl" "10.0.0.1" 0.02`: parts + `|-|curl|"10.0.0.1" 0.02`,
		`Mar  3 10:00:01 web sshd[12]: a: b`:   `Mar  3 10:00:01|web|sshd|12|a: b`,
		`GET /a HTTP/2.0`:                      `GET|/a|HTTP/2.0`,
	} {
		found := Suggest(View{Columns: rel.Schema{{Name: "line", Type: rel.Of(rel.Text)}}, Rows: [][]string{{line}}})
		if len(found) == 0 || found[0].Step != "parse" {
			t.Fatalf("%s gets %v", line, found)
		}
		var matcher rel.Matcher
		matcher, _, err := compileTemplate(found[0].Fields.Get("template").Text())
		if pattern := found[0].Fields.Get("pattern"); pattern != nil {
			matcher, _, err = compileGroups(pattern.Text())
		}
		if err != nil {
			t.Fatal(err)
		}
		if got := partsOf(matcher, line); got != want {
			t.Errorf("%s gives %s", line, got)
		}
	}
}
