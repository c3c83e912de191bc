package sandbox

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/sqlgen"
)

const maxQueryBytes = 1 << 20

// outline is what matters here of a query's syntax tree.
type outline struct {
	texts, params []string // its string constants and its parameters
}

// resolve returns the text of one SELECT with constants in the place of its parameters.
// DuckDB's parser tells whether each stands alone or inside quoted text. A second parse checks that no value was read as SQL.
func (db *DB) resolve(ctx context.Context, text string, params spec.Params) (string, error) {
	if len(text) > maxQueryBytes {
		return "", diag.Usagef("the query is longer than the limit of %d KB", maxQueryBytes>>10)
	}
	stem := sqlgen.FreeParameter(text)
	values := map[string]string{} // by marker
	marked, err := params.Expand(text, func(param spec.Param) string {
		marker := stem + strconv.Itoa(len(values)) + "_"
		values[marker] = param.Value
		return marker
	})
	if err != nil {
		return "", err
	}
	before, err := db.outline(ctx, marked, text)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(before.params, func(name string) bool { _, ours := values[name]; return !ours }) {
		return "", diag.About(text, "a parameter is written ${name}")
	}
	var plain, quoted, constants []string // pairs for a replacer
	for marker, value := range values {
		if slices.Contains(before.params, marker) {
			constants = append(constants, marker, constant(value))
		} else if slices.ContainsFunc(before.texts, func(text string) bool { return strings.Contains(text, marker) }) {
			plain = append(plain, marker, value)
			quoted = append(quoted, marker, strings.ReplaceAll(value, "'", "''"))
		}
	}
	if quoted != nil {
		for i, text := range before.texts {
			before.texts[i] = strings.NewReplacer(plain...).Replace(text)
		}
		after, err := db.outline(ctx, strings.NewReplacer(quoted...).Replace(marked), text)
		if err != nil || !slices.Equal(before.texts, after.texts) {
			return "", diag.About(text, "a parameter stands alone, or in text between plain single quotes")
		}
	}
	return strings.NewReplacer(append(quoted, constants...)...).Replace(marked), nil
}

// constant writes a value as a number if it is spelt as one. DuckDB reads text as whatever else its place needs.
func constant(value string) string {
	var number cells.Number
	if number.Parse([]byte(value), '.') && !number.Padded && !number.Grouped {
		return "(" + value + ")"
	}
	return " " + sqlgen.DuckDB{}.Text(value) + "/**/" // the comment keeps it from running on into a string on the next line
}

// outline parses sql, which has to be one SELECT. written is the recipe's text for it.
func (db *DB) outline(ctx context.Context, sql, written string) (o outline, err error) {
	serialize := "SELECT CAST(json_serialize_sql(" + sqlgen.DuckDB{}.Text(sql) + ", skip_empty := true, skip_null := true) AS VARCHAR)"
	rows, err := db.conn.Strings(ctx, serialize)
	if err != nil {
		return o, err
	}
	var parsed struct {
		Type       string `json:"error_type"`
		Message    string `json:"error_message"`
		Statements []any
	}
	err = json.Unmarshal([]byte(rows[0][0]), &parsed)
	switch {
	case err != nil:
		return o, diag.About(written, "the query cannot be read: %w", err)
	case parsed.Type == "parser":
		return o, diag.About(written, "%s", parsed.Message)
	case len(parsed.Statements) != 1 || strings.Contains(sql, "\x00"):
		return o, diag.About(written, "a query is one SELECT").Hintf("a PIVOT in it has to list its values with IN")
	}
	return o, o.add(parsed.Statements[0])
}

func (o *outline) add(node any) error {
	children, _ := node.([]any)
	if fields, ok := node.(map[string]any); ok {
		text := func(name string) string { value, _ := fields[name].(string); return value }
		switch function := strings.ToLower(text("function_name")); {
		case strings.HasPrefix(function, reserved):
			return diag.Usagef("no function %q", function)
		case text("class") == "PARAMETER":
			o.params = append(o.params, "$"+text("identifier"))
		case text("kind") == "STRING":
			o.texts = append(o.texts, text("text"))
		}
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			children = append(children, fields[name])
		}
	}
	for _, child := range children {
		if err := o.add(child); err != nil {
			return err
		}
	}
	return nil
}
