package encode

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
)

// JSONArray is the layout of one array of objects, each on a line.
func JSONArray(schema rel.Schema, lineEnd string) Layout {
	return Layout{Head: []byte("["), Tail: []byte(lineEnd + "]" + lineEnd), Rows: objects(schema, ","+lineEnd, ""), Lead: len(",")}
}

// JSONLines is the layout of one object on each line.
func JSONLines(schema rel.Schema, lineEnd string) Layout {
	return Layout{Rows: objects(schema, "", lineEnd)}
}

func objects(schema rel.Schema, before, after string) func([]byte, *engine.Batch, int) ([]byte, error) {
	names := make([][]byte, len(schema))
	for i, column := range schema {
		if i > 0 {
			names[i] = []byte(",")
		}
		names[i] = append(appendString(names[i], []byte(column.Name)), ':')
	}
	return func(out []byte, b *engine.Batch, _ int) ([]byte, error) {
		out = out[:0]
		for row := range b.Rows {
			out = append(append(out, before...), '{')
			for i := range b.Columns {
				column := &b.Columns[i]
				out = AppendJSON(append(out, names[i]...), column.Bytes(row), column.Cells[row].Form(), schema[i].Type)
			}
			out = append(append(out, '}'), after...)
		}
		return out, nil
	}
}

// AppendJSON appends a cell as a JSON value. One that came from JSON goes back as
// it was; another is read by its column's type, and is a string if it does not fit.
func AppendJSON(out, text []byte, form engine.Form, t rel.Type) []byte {
	switch {
	case form == engine.Null:
		return append(out, "null"...)
	case form == engine.Literal:
		return append(out, text...)
	case form == engine.Quoted || t.Doubtful():
	case t.Kind.IsNumber():
		var number cells.Number
		if number.Parse(cells.Trim(text), cells.DecimalMark(t.Spelling)) && !number.Padded {
			return number.AppendPlain(out)
		}
	case t.Kind == rel.Boolean:
		if value, ok := cells.ParseBool(cells.Trim(text)); ok {
			return strconv.AppendBool(out, value)
		}
	case t.Kind == rel.JSON:
		if compact, err := jsontext.AppendFormat(out, text, jsontext.PreserveRawStrings(true), jsontext.AllowDuplicateNames(true)); err == nil {
			return compact
		}
	}
	return appendString(out, text)
}

func appendString(out, text []byte) []byte {
	out, _ = jsontext.AppendQuote(out, text) // sources refuse what is not UTF-8
	return out
}
