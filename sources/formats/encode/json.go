package encode

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
)

// AppendJSON appends a cell as a JSON value. One that came from JSON goes back as
// it was; another is read by its column's type, and is a string if it does not fit.
func AppendJSON(out, text []byte, form engine.Form, t rel.Type) []byte {
	reader := cells.NewReader(t, nil)
	switch {
	case form == engine.Null:
		return append(out, "null"...)
	case form == engine.Literal:
		return append(out, text...)
	case form == engine.Quoted || cells.KeptAsText(t):
	case t.Kind.IsNumber():
		var number cells.Number
		if reader.Quantity(cells.Trim(text), &number) {
			return number.AppendPlain(out)
		}
	case t.Kind == rel.Boolean:
		if value, ok := reader.Bool(cells.Trim(text)); ok {
			return strconv.AppendBool(out, value)
		}
	case t.Kind == rel.JSON:
		compact, err := jsontext.AppendFormat(out, text, jsontext.PreserveRawStrings(true), jsontext.AllowDuplicateNames(true))
		if err == nil {
			return compact
		}
	}
	return appendString(out, text)
}

func appendString(out, text []byte) []byte {
	out, _ = jsontext.AppendQuote(out, text) // sources refuse what is not UTF-8
	return out
}
