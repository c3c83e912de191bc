package kettle

import (
	"slices"
	"strings"

	"decant/engine/spec"
	"decant/internal/lazy"
	"decant/sessions/recipe"
)

// spliced finds a variable in SQL that stands for a list, a name or a part of a name.
var spliced = lazy.Regexp(`(?i)(\b(from|join|by|select)\s+|\bin\s*\(\s*|[\w."` + "`" + `])\$\{|\}[\w."` + "`" + `]`)

var quotedSQL = lazy.Regexp(`'[^']*'`)

// shapesQuery reports whether a variable is a piece of the SQL, and not one value. Outside quotes, only a number is a value.
func (s *step) shapesQuery(sql string) bool {
	unquoted := quotedSQL().ReplaceAllString(sql, "''")
	unquoted = expand(unquoted, unchanged, func(name string) string { return "${" + name + "}" })
	return spliced().MatchString(unquoted) || slices.ContainsFunc(reference().FindAllStringSubmatch(unquoted, -1), func(parts []string) bool {
		value := strings.TrimSpace(s.defaults[parts[1]])
		return value != "" && !anyNumber().MatchString(value)
	})
}

// pasted returns a query with the defaults in place of the variables outside quotes. Those inside stay parameters.
func (s *step) pasted(sql string) string {
	var out strings.Builder
	from := 0
	for _, match := range quotedSQL().FindAllStringIndex(sql, -1) {
		out.WriteString(spec.Plain(s.resolve(sql[from:match[0]])) + s.recipeText(sql[match[0]:match[1]]))
		from = match[1]
	}
	return out.String() + spec.Plain(s.resolve(sql[from:]))
}

func tableInput(s *step) {
	s.refuseSet(s.element, "lookup", "sql_from_file")
	if s.from != nil {
		s.refuse("a query that takes values from the rows before it cannot be carried over")
	}
	written := strings.TrimSpace(strings.ReplaceAll(s.get("sql"), "\r\n", "\n"))
	query := spec.Plain(written)
	if s.on("variables_active") {
		if s.shapesQuery(written) {
			query = s.pasted(written) // A recipe's parameter can only be a value.
		} else {
			query = s.recipeText(written)
		}
	}
	if spec.HasReference(query) {
		s.note("its variables are bound as values, and not pasted into the SQL")
	}
	s.start(recipe.Source{Fields: s.connection().With("query", spec.Scalar(query))})
	s.open = true
	s.limit("limit")
}

// databaseTable returns the fields that lead to the table which the step names, in tags that start with a prefix.
func (s *step) databaseTable(prefix string) *spec.Value {
	table := s.recipeText(s.get(prefix + "table"))
	if schema := s.get(prefix + "schema"); schema != "" {
		table = s.recipeText(schema) + "." + table
	}
	return s.connection().With("table", spec.Scalar(table))
}

func tableOutput(s *step) {
	output := s.databaseTable("")
	specified := s.on("specify_fields")
	onlyWithRows := s.on("only_when_have_rows")
	switch {
	case !s.on("truncate"):
		output = output.With("mode", spec.Scalar("append"))
	case onlyWithRows:
		output = output.With("mode", spec.Scalar("replace"))
		s.note("with no rows to write, the table stays as it is and the run fails")
	default:
		output = output.With("mode", spec.Scalar("replace")).With("allow_empty", spec.Of(true))
	}
	if s.target != nil {
		return
	}
	s.output = recipe.NewOutput(output)
	if specified {
		s.pick(s.columnsAt("fields/field/stream_name"), s.ofEachField("column_name"))
	}
}
