package web

import (
	"cmp"
	"html"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"decant/engine/diag"
	"decant/engine/spec"
)

// Body is what a request carries, with its media type.
type Body struct{ Text, Type string }

const (
	jsonType = "application/json"
	formType = "application/x-www-form-urlencoded"
)

// IsJSON reports whether the body is JSON.
func (b Body) IsJSON() bool { return strings.Contains(b.Type, "json") }

// IsForm reports whether the body is written like a query string.
func (b Body) IsForm() bool { return strings.HasPrefix(b.Type, formType) }

var formStart = regexp.MustCompile(`^[\w.\[\]%-]+=`)

// NewBody returns the body that a recipe's text, mapping or list stands for, with each parameter as a value in it.
func NewBody(node *spec.Value, headers spec.Map[string], params spec.Params) (body Body, err error) {
	if node.IsEmpty() {
		return body, nil
	}
	for _, header := range headers {
		if strings.EqualFold(header.Key, "Content-Type") {
			body.Type = strings.ToLower(header.Value)
		}
	}
	switch {
	case node.IsScalar():
		body.Type = cmp.Or(body.Type, guessType(node.Text(), params))
		body.Text, err = params.Expand(node.Text(), func(param spec.Param) string { return body.escape(node.Text(), param) })
	case body.IsForm():
		body.Text, err = formOf(node, params)
	default:
		body.Type = jsonType
		body.Text, err = jsonOf(node, params)
	}
	if err == nil && body.IsJSON() && !strings.Contains(body.Type, "ndjson") && !jsontext.Value(body.Text).IsValid() {
		err = diag.Usagef("the body is not valid JSON").Hintf("for other text, give a Content-Type header")
	}
	return body, spec.At(node, err)
}

// guessType returns the media type that a body's text looks like.
func guessType(template string, params spec.Params) string {
	text, _ := params.Text(template) // The caller expands it too, and reports the error.
	text = strings.TrimSpace(text)
	switch {
	case strings.HasPrefix(text, "{") || strings.HasPrefix(text, "["):
		return jsonType
	case strings.HasPrefix(text, "<"):
		return "application/xml"
	case formStart.MatchString(text):
		return formType
	}
	return "text/plain; charset=utf-8"
}

var (
	closedStrings = regexp.MustCompile(`^(?:[^"]|"(?:\\.|[^"\\])*")*`)
	jsonLiteral   = regexp.MustCompile(`^(?:-?(?:0|[1-9]\d*)(?:\.\d+)?|true|false|null)$`)
)

// escape writes a parameter for its place in a template.
func (b Body) escape(template string, param spec.Param) string {
	switch {
	case spec.IsReference(template): // The parameter is the whole body, so it is sent as it is.
	case b.IsJSON() && endsInsideString(template[:param.Offset]):
		quoted := QuoteJSON(param.Value)
		return quoted[1 : len(quoted)-1]
	case b.IsJSON():
		return jsonValue(param.Value)
	case b.IsForm():
		return Escape(param.Value)
	case strings.Contains(b.Type, "xml"):
		return html.EscapeString(param.Value)
	}
	return param.Value
}

// endsInsideString reports whether the start of a JSON text leaves a string open.
func endsInsideString(start string) bool { return len(closedStrings.FindString(start)) < len(start) }

// QuoteJSON returns text as a JSON string.
func QuoteJSON(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // It cannot fail, since a recipe is UTF-8.
	return string(quoted)
}

// jsonValue writes unquoted text as JSON. Text that is not a JSON literal, such as 007, becomes a string.
func jsonValue(text string) string {
	if jsonLiteral.MatchString(text) {
		return text
	}
	return QuoteJSON(text)
}

func jsonOf(node *spec.Value, params spec.Params) (string, error) {
	if node.IsEmpty() {
		return "null", nil
	}
	if node.IsScalar() {
		text, err := params.Text(node.Text())
		if node.IsPlain() {
			return jsonValue(text), err
		}
		return QuoteJSON(text), err
	}
	var members []string
	if node.IsList() {
		for _, item := range node.Items() {
			text, err := jsonOf(item, params)
			if err != nil {
				return "", err
			}
			members = append(members, text)
		}
		return "[" + strings.Join(members, ",") + "]", nil
	}
	for key, value := range node.Pairs() {
		text, err := jsonOf(value, params)
		if err != nil {
			return "", err
		}
		members = append(members, QuoteJSON(key)+":"+text)
	}
	return "{" + strings.Join(members, ",") + "}", nil
}

func formOf(node *spec.Value, params spec.Params) (string, error) {
	var form struct{ Body spec.Map[[]string] }
	err := spec.Decode(spec.Mapping("body", node), &form, params)
	var pairs []string
	for _, field := range form.Body {
		for _, value := range field.Value {
			pairs = append(pairs, Escape(field.Key)+"="+Escape(value))
		}
	}
	return strings.Join(pairs, "&"), err
}
