package driver

import (
	"regexp"
	"strings"
	"sync"
)

// Syntax is what it takes to find the place of a parameter in a query.
type Syntax struct {
	// Tokens comes from the function Tokens.
	Tokens func() *regexp.Regexp
	// Unquote returns what quoted text stands for.
	Unquote func(token string) string
	// Placeholder returns the SQL for the nth argument, counted from 1.
	Placeholder func(n int) string
	// TypedLiterals maps each word that may lead quoted text, as in DATE '2025-01-02', to the type that it stands for.
	TypedLiterals map[string]string
	// WantsNumber reports whether a number that follows some SQL is bound as a number.
	// Otherwise it is bound as text, which the server reads as its place needs.
	WantsNumber func(before string) bool
	// Operand is a format that gives a number in arithmetic its own digits, from its placeholder and its scale. It may be empty.
	Operand string
}

// Hole stands for a parameter while a query is taken apart.
const Hole = "\x00"

// Tokens joins a dialect's patterns for a line comment, a quoted name and quoted text. The result matches each
// in a group called comment, name or text, and a lone Hole in no group. It is compiled when first needed.
func Tokens(comment, name, text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)(?P<comment>/\*.*?\*/|` + comment + `)|(?P<name>` + name + `)|(?P<text>` + text + `)|\x00`)
	})
}

// Unquote reads quoted text in which the quote is doubled. Escapes holds more pairs of an escape and its meaning.
func Unquote(token string, escapes ...string) string {
	quote := token[:1]
	return strings.NewReplacer(append([]string{quote + quote, quote}, escapes...)...).Replace(token[1 : len(token)-1])
}

// BackslashEscapes returns the pairs for Unquote that MySQL and PostgreSQL share, followed by more.
func BackslashEscapes(more ...string) []string {
	return append([]string{`\n`, "\n", `\r`, "\r", `\t`, "\t", `\b`, "\b", `\\`, `\`, `\'`, `'`, `\"`, `"`}, more...)
}
