package extract

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"decant/engine/diag"
	"decant/internal/lazy"
)

// maxPathBytes bounds a path, and with it the depth of the parser's recursion.
const maxPathBytes = 4096

type segment struct {
	descend   bool
	dotted    bool // written .* and not [*]
	selectors []selector
}

// selector is one of RFC 9535's. For a filter, test decides.
type selector struct {
	spec.Selector
	text string
	test *filter
}

// single returns the segment's name or index, if that is all it has.
func (s segment) single() (spec.Selector, bool) {
	if len(s.selectors) == 1 {
		switch step := s.selectors[0].Selector.(type) {
		case spec.Name, spec.Index:
			return step, true
		}
	}
	return nil, false
}

func (s segment) canonical() string {
	texts := make([]string, len(s.selectors))
	for i, selector := range s.selectors {
		texts[i] = selector.text
	}
	if s.descend {
		return "..[" + strings.Join(texts, ",") + "]"
	}
	return "[" + strings.Join(texts, ",") + "]"
}

func (s segment) shown() string {
	step, _ := s.single()
	name, isName := step.(spec.Name)
	if !isName {
		return s.canonical()
	}
	if s.descend {
		return ".." + strings.TrimPrefix(Member(string(name)), ".")
	}
	return Member(string(name))
}

var plainName = lazy.Regexp(`^[\p{L}_][\p{L}\p{N}_]*$`)

// Member returns the segment that leads to the member with the given name.
func Member(name string) string {
	if plainName().MatchString(name) {
		return "." + name
	}
	return "['" + Escape(name, '\'') + "']"
}

// Escape writes text for use between the given quotes in a path.
func Escape(text string, quote rune) string {
	var escaped strings.Builder
	for _, r := range text {
		switch {
		case r < ' ':
			fmt.Fprintf(&escaped, `\u%04x`, r)
		case r == quote || r == '\\':
			escaped.WriteString(`\` + string(r))
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// parse reads a path as RFC 9535. A filter that the RFC has no syntax for is
// compiled as a script, and a stand-in takes its place for the RFC's parser.
func parse(text string) ([]segment, error) {
	if len(text) > maxPathBytes {
		return nil, diag.Errorf("it is longer than the limit of %d bytes", maxPathBytes)
	}
	scripts := map[string]selector{}
	path, err := jsonpath.Parse(text)
	if err != nil {
		text, err = replaceScripts(text, scripts)
		if err != nil {
			return nil, err
		}
		path, err = jsonpath.Parse(text)
		if err != nil {
			return nil, syntaxHint(text, err)
		}
	}
	var segments []segment
	dotted := dottedWildcards(text)
	for _, parsed := range path.Query().Segments() {
		next := segment{descend: parsed.IsDescendant()}
		for _, one := range parsed.Selectors() {
			made := selector{Selector: one, text: one.String()}
			if one == spec.Wildcard() && len(dotted) > 0 {
				next.dotted, dotted = dotted[0], dotted[1:]
			}
			if script, ok := scripts[made.text]; ok {
				made.text, made.test = script.text, script.test
			} else if rfc, ok := one.(*spec.FilterSelector); ok {
				made.test, err = standardFilter(rfc)
				if err != nil {
					return nil, err
				}
			}
			next.selectors = append(next.selectors, made)
		}
		segments = append(segments, next)
	}
	return segments, nil
}

// dottedWildcards tells for each wildcard outside filters whether it follows a dot, which the parser does not keep.
func dottedWildcards(text string) (dotted []bool) {
	depth, before := 0, ""
	for _, word := range lexeme().FindAllString(text, -1) {
		switch {
		case word == "[":
			depth++
		case word == "]":
			depth--
		case word == "*" && (depth == 0 || depth == 1 && before != "."):
			dotted = append(dotted, depth == 0)
		}
		before = word
	}
	return dotted
}

func syntaxHint(text string, err error) error {
	if !strings.HasPrefix(text, "$") {
		return errors.New("a path starts with $, as in $.items[*].name")
	}
	return diag.Errorf("%s", strings.TrimPrefix(err.Error(), "jsonpath: ")).
		Hintf("a name with spaces or signs goes in brackets, as in $['unit price']")
}

const quotedText = `"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`

// lexeme matches the parts of a path or filter, so that nothing inside quotes is taken for syntax.
var lexeme = lazy.Regexp(quotedText +
	`|=~\s*/(?:\\.|[^/\\])*/i?` +
	`|[@$](?:\.[\p{L}_][\p{L}\p{N}_]*|\[\s*(?:-?\d+|` + quotedText + `)\s*\])*` +
	`|\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|[\p{L}_][\p{L}\p{N}_]*|=~|\S`)

func replaceScripts(text string, scripts map[string]selector) (string, error) {
	var out strings.Builder
	copied, depth := 0, 0
	body := -1 // where the open filter's text starts
	for _, at := range lexeme().FindAllStringIndex(text, -1) {
		switch word := text[at[0]:at[1]]; {
		case word == "[":
			depth++
		case word == "?" && depth == 1 && body < 0:
			body = at[1]
		case word == "]":
			depth--
			if depth > 0 || body < 0 {
				continue
			}
			source := text[body:at[0]]
			if _, err := jsonpath.Parse("$[?" + source + "]"); err != nil && isScript(source) {
				test, err := scriptFilter(source)
				if err != nil {
					return "", diag.Errorf("filter %s: %w", source, err)
				}
				standIn := `@["script filter ` + strconv.Itoa(len(scripts)) + `"]`
				scripts["?"+standIn] = selector{text: "?" + source, test: test}
				out.WriteString(text[copied:body] + standIn)
				copied = at[0]
			}
			body = -1
		}
	}
	return out.String() + text[copied:], nil
}
