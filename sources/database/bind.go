package database

import (
	"regexp"
	"strings"
	"sync"

	"decant/engine/diag"
	"decant/engine/spec"
)

// syntax is what it takes to find the place of a parameter in a query.
type syntax struct {
	// tokens matches a comment, a quoted name or quoted text, each in the group of that name, or else a lone hole.
	tokens func() *regexp.Regexp
	// unquote returns what quoted text stands for.
	unquote func(token string) string
	// mark returns the placeholder of the nth argument.
	mark func(n int) string
	// typed holds the words that may lead quoted text, as in DATE '2025-01-02', with the types that they stand for.
	typed map[string]string
	// wantsNumber reports whether a number is bound as one after some SQL. Otherwise it is text, which the server reads as its place needs.
	wantsNumber func(before string) bool
}

// hole stands for a parameter while a query is taken apart.
const hole = "\x00"

func tokens(comment, name, text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)(?P<comment>/\*.*?\*/|` + comment + `)|(?P<name>` + name + `)|(?P<text>` + text + `)|\x00`)
	})
}

var (
	plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	lastWord    = regexp.MustCompile(`\w*\s*$`)
)

// bind returns a query with a placeholder for each parameter. Quoted text that holds parameters is bound whole.
func (s syntax) bind(query string, params spec.Params) (sql string, args []argument, err error) {
	if strings.Contains(query, hole) {
		return "", nil, diag.Usagef("the query holds a NUL character")
	}
	var values []string
	query, err = params.Expand(query, func(param spec.Param) string {
		values = append(values, param.Value)
		return hole
	})
	if err != nil || len(values) == 0 {
		return query, nil, err
	}
	pattern, done := s.tokens(), 0
	for _, match := range pattern.FindAllStringSubmatchIndex(query, -1) {
		is := func(group string) bool { return match[2*pattern.SubexpIndex(group)] >= 0 }
		token := query[match[0]:match[1]]
		own := values[:strings.Count(token, hole)]
		sql, done, values = sql+query[done:match[0]], match[1], values[len(own):]
		switch {
		case len(own) == 0 || is("comment"):
			sql += strings.ReplaceAll(token, hole, "")
		case is("name"):
			return "", nil, diag.Usagef("a parameter in a query is a value, and cannot be part of a name")
		case is("text"):
			args = append(args, argument{text: fill(s.unquote, token, own)})
			sql = s.appendText(sql, s.mark(len(args)))
		default:
			args = append(args, argument{text: own[0], number: plainNumber.MatchString(own[0]) && s.wantsNumber(sql)})
			sql += " " + s.mark(len(args)) + " "
		}
	}
	return sql + query[done:], args, nil
}

// fill returns what quoted text stands for, with values in its holes.
func fill(unquote func(string) string, token string, values []string) string {
	const kept = "\xff" // no text has it, while an escape may give a NUL
	parts := strings.Split(unquote(strings.ReplaceAll(token, hole, kept)), kept)
	for i, value := range values {
		parts[i] += value
	}
	return strings.Join(parts, "")
}

func (s syntax) appendText(sql, mark string) string {
	word := lastWord.FindString(sql)
	if to, ok := s.typed[strings.ToLower(strings.TrimSpace(word))]; ok {
		return strings.TrimSuffix(sql, word) + "CAST(" + mark + " AS " + to + ")"
	}
	return sql + " " + mark + " "
}

// unquoteWith reads text in which its quote is doubled, with more pairs of an escape and its meaning.
func unquoteWith(token string, escapes ...string) string {
	quote := token[:1]
	return strings.NewReplacer(append([]string{quote + quote, quote}, escapes...)...).Replace(token[1 : len(token)-1])
}

var backslashEscapes = []string{`\n`, "\n", `\r`, "\r", `\t`, "\t", `\b`, "\b", `\\`, `\`, `\'`, `'`, `\"`, `"`}
