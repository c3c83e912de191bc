package scalar

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
)

// JSONOf gives a column's cells as JSON text, numbers spelt as they were read where JSON allows it.
func JSONOf(schema rel.Schema, column int) rel.Expr {
	t := schema[column].Type
	keptAsText := cells.KeptAsText(t) || t.Amounts // a step has no note for a sign that it drops
	j := jsonColumn{
		typ:         t,
		byValue:     t.Trusted() && !keptAsText && (t.Kind.IsNumber() || t.Kind == rel.Boolean),
		keepsNumber: t.Kind.IsNumber() && t.Spelling != rel.DecimalComma && !keptAsText,
	}
	args := []rel.Expr{rel.Cell{Index: column, ByType: true}}
	if j.byValue {
		args = append(args, rel.Value{Index: column, T: t})
	}
	return &Call{args: args, formula: j.formula(column), run: func(out *Column, args []Column, _ *time.Location) error {
		return out.writeText(len(args[0].Cells), func(out []byte, row int) ([]byte, bool) { return j.append(out, args, row), true })
	}}
}

// jsonColumn says how a column's cells become JSON. One that came from JSON goes back as it was, whatever the rest of its column is.
type jsonColumn struct {
	typ rel.Type
	// keepsNumber has a cell that is a JSON number stand as it is, and byValue has the others written as values and not as strings.
	keepsNumber, byValue bool
}

func (j jsonColumn) append(out []byte, args []Column, row int) []byte {
	form, text := args[0].Cells[row].Form(), args[0].Bytes(row)
	switch {
	case form == engine.Null:
	case form == engine.Quoted:
		return appendString(out, text)
	case form == engine.Literal, j.typ.Kind == rel.JSON && isJSON(text), j.keepsNumber && isJSONNumber(text):
		return append(out, text...)
	case !j.byValue:
		return appendString(out, text)
	case !args[1].Values[row].IsNull():
		return args[1].Values[row].Append(out, j.typ, nil)
	}
	return append(out, "null"...)
}

func (j jsonColumn) formula(column int) rel.Expr {
	cell := rel.Cell{Index: column, ByType: true}
	var asString rel.Expr = rel.Convert{Arg: rel.Apply("to_json", rel.JSON, cell), T: rel.Of(rel.Text)}
	text := asString
	if j.byValue {
		text = rel.Format{Arg: rel.Value{Index: column, T: j.typ}}
	}
	if j.typ.Kind == rel.JSON {
		text = rel.If(rel.Apply("json_valid", rel.Boolean, cell), cell, text)
	} else if j.keepsNumber {
		const jsonNumber = `^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`
		text = rel.If(rel.Apply("regexp_matches", rel.Boolean, cell, rel.TextOf(jsonNumber)), cell, text)
	}
	quoted := rel.Quoted{Index: column}
	return textFormula("coalesce", rel.If(isNull(quoted), text, rel.If(quoted, asString, cell)), "null")
}

func isJSON(text []byte) bool {
	return jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true))
}

// isJSONNumber reports whether a text is a number of JSON's with no space around it.
func isJSONNumber(text []byte) bool {
	isDigit := func(c byte) bool { return '0' <= c && c <= '9' }
	return len(text) > 0 && (text[0] == '-' || isDigit(text[0])) && isDigit(text[len(text)-1]) && jsontext.Value(text).IsValid()
}

// appendString quotes a text as to_json() does, which unlike jsontext writes hexadecimal digits in capitals.
func appendString(out, text []byte) []byte {
	const escaped, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	out = append(out, '"')
	for _, c := range text {
		if c >= ' ' && c != '"' && c != '\\' {
			out = append(out, c)
		} else if at := strings.IndexByte(escaped, c); at >= 0 {
			out = append(out, '\\', letters[at])
		} else {
			out = fmt.Appendf(out, `\u%04X`, c)
		}
	}
	return append(out, '"')
}

// ObjectOf gives some columns, at least one, as a JSON object.
func ObjectOf(schema rel.Schema, columns []int) rel.Expr {
	var keys []string
	var members, parts []rel.Expr
	lead := "{"
	for i, at := range columns {
		key, _ := jsontext.AppendQuote([]byte(lead), schema[at].Name) // It cannot fail, since names are UTF-8.
		keys, members = append(keys, string(key)+":"), append(members, JSONOf(schema, at))
		parts, lead = append(parts, rel.TextOf(keys[i]), members[i]), ","
	}
	// It is put together as text, since SQL's JSON functions reformat numbers.
	formula := rel.Apply("concat", rel.JSON, append(parts, rel.TextOf("}"))...)
	return &Call{args: members, formula: formula, run: func(out *Column, args []Column, _ *time.Location) error {
		return out.writeText(len(args[0].Cells), func(out []byte, row int) ([]byte, bool) {
			for i, key := range keys {
				out = append(append(out, key...), args[i].Bytes(row)...)
			}
			return append(out, '}'), true
		})
	}}
}
