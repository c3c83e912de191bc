package scalar

import (
	"bytes"
	"regexp"
	"strings"

	"decant/engine"
	"decant/engine/rel"
	"decant/internal/lazy"
)

// Replace puts with in the place of each find, which is not empty.
func Replace(text rel.Expr, find, with string) rel.Expr {
	sought := []byte(find)
	return edit(text, textFormula("replace", text, find, with), func(out, text []byte) []byte {
		for len(out) <= engine.MaxCellBytes {
			at := bytes.Index(text, sought)
			if at < 0 {
				break
			}
			out, text = append(append(out, text[:at]...), with...), text[at+len(sought):]
		}
		return append(out, text...)
	})
}

// ReplaceMatches puts with in the place of each match of a pattern. In with, \1 is a group and \\ a backslash.
func ReplaceMatches(text rel.Expr, pattern *regexp.Regexp, with string) rel.Expr {
	template := []byte(Template(with))
	return edit(text, textFormula("regexp_replace", text, pattern.String(), with, "g"), func(out, text []byte) []byte {
		done := 0
		for _, match := range pattern.FindAllSubmatchIndex(text, -1) {
			out, done = pattern.Expand(append(out, text[done:match[0]]...), template, text, match), match[1]
			if len(out) > engine.MaxCellBytes {
				break
			}
		}
		return append(out, text[done:]...)
	})
}

// Template returns what ReplaceMatches takes as with, in the syntax of package regexp.
func Template(with string) string {
	return rewriteSign().ReplaceAllStringFunc(with, func(sign string) string {
		switch sign {
		case `$`:
			return `$$`
		case `\\`:
			return `\`
		}
		return "${" + strings.TrimPrefix(sign, `\`) + "}"
	})
}

var rewriteSign = lazy.Regexp(`\\[\\\d]|\$`)
