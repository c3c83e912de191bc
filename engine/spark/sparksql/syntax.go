package sparksql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine/rel"
	"decant/engine/sqlgen"
	"decant/internal/lazy"
)

// where returns the rows of in for which a condition holds.
func (s *spark) where(in *sqlgen.Relation, condition string) *sqlgen.Relation {
	_, out := s.Over(in, " WHERE "+condition)
	return out
}

var (
	placeholder = lazy.Regexp(`@[1-9]`)
	// cheap matches SQL that costs nothing to write twice: a name, or a constant.
	cheap = lazy.Regexp(`^(\w+|r?'.*'|(CAST\()+(\w+|'[^']*')( AS [\w(),]+\))+)$`)
)

// fill puts arguments for @1, @2 and so on. One that is needed twice is worked out once,
// or nested calls would double in size at each level.
func (s *spark) fill(template string, args ...string) string {
	args = slices.Clone(args)
	var before, after string
	for i, arg := range args {
		if strings.Count(template, "@"+strconv.Itoa(i+1)) > 1 && !cheap().MatchString(arg) {
			args[i] = s.NewName("v")
			before += "transform(array(" + arg + "), " + args[i] + " -> "
			after += ")[0]"
		}
	}
	return before + placeholder().ReplaceAllStringFunc(template, func(at string) string { return args[at[1]-'1'] }) + after
}

// let returns body's SQL, which may use value any number of times. Spark has no LET, so a lambda gives the value a name.
func (s *spark) let(value string, body func(name string) string) string {
	if cheap().MatchString(value) {
		return body(value)
	}
	name := s.NewName("v")
	return "transform(array(" + value + "), " + name + " -> " + body(name) + ")[0]"
}

// bind adds a CTE over in that selects one more expression, and returns its name. It changes in to be that CTE.
func (s *spark) bind(in *sqlgen.Relation, sql string) string {
	c, out := s.Over(in, "")
	*in = *out
	return s.Add(c, sql)
}

// Text implements Dialect.
func (*spark) Text(text string) string {
	if strings.Contains(text, `\`) && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '\'' }) {
		return "r'" + text + "'"
	}
	var escaped strings.Builder
	for _, r := range text {
		switch {
		case r < ' ':
			fmt.Fprintf(&escaped, `\u%04x`, r)
		case r == '\'' || r == '\\':
			escaped.WriteString(`\` + string(r))
		default:
			escaped.WriteRune(r)
		}
	}
	return "'" + escaped.String() + "'"
}

// Identifier quotes a name or a path for Spark.
func Identifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func (s *spark) texts(texts []string) string {
	constants := make([]string, len(texts))
	for i, text := range texts {
		constants[i] = s.Text(text)
	}
	return strings.Join(constants, ", ")
}

// TypeName implements Dialect.
func (s *spark) TypeName(t rel.Type) string {
	if t.Kind.IsText() || t.Kind == rel.Unknown || t.Kind == rel.Other {
		return "STRING"
	}
	return s.Standard.TypeName(t)
}

// text casts a value to a string, which also gives a bare NULL its type.
func text(sql string) string { return sqlgen.Cast(sql, "STRING", false) }
