package steps

import (
	"slices"
	"strings"

	"decant/engine/spec"
	"decant/internal/lazy"
)

// Label says what a step does, given its fields as they are written, which may be incomplete.
func (k *Kind) Label(fields *spec.Value) string {
	if k.Says != nil {
		if label := k.Says(fields); label != "" {
			return label
		}
	}
	return spec.InWords(k.Name)
}

var (
	labelField    = lazy.Regexp(`\{[^{}]*\}`)
	labelOptional = lazy.Regexp(`\[[^\[\]]*\]|[^\[\]]+`)
)

// says returns a Kind.Says that takes the first phrase whose fields all have values. In a phrase, {name} is a field's value,
// and {name=a|b} is nothing, but needs the field to have one of those values. A part in [brackets] is left out if it lacks a field.
func says(phrases ...string) func(*spec.Value) string {
	return func(fields *spec.Value) string {
		for _, phrase := range phrases {
			if label, whole := fillPhrase(phrase, fields); whole {
				return label
			}
		}
		return ""
	}
}

func fillPhrase(phrase string, fields *spec.Value) (label string, whole bool) {
	for _, part := range labelOptional().FindAllString(phrase, -1) {
		lacking := false
		filled := labelField().ReplaceAllStringFunc(strings.Trim(part, "[]"), func(reference string) string {
			name, values, isTest := strings.Cut(strings.Trim(reference, "{}"), "=")
			text := gist(fields.Get(name))
			if isTest {
				lacking = lacking || !slices.Contains(strings.Split(values, "|"), text)
				return ""
			}
			lacking = lacking || text == ""
			return text
		})
		if !lacking {
			label += filled
		} else if part[0] != '[' {
			return "", false
		}
	}
	return label, true
}

// gist returns the text that best tells a value, on one line: a list's items, or a mapping's first value.
func gist(value *spec.Value) string {
	for _, first := range value.Pairs() {
		return gist(first)
	}
	if value.IsList() {
		return listed(value, gist)
	}
	text := value.Text()
	if text != "" && strings.TrimSpace(text) == "" {
		return "“" + text + "”"
	}
	return strings.Join(strings.Fields(text), " ")
}

// listed tells each item of a list, with commas between them. No label has room for more than a few.
func listed(list *spec.Value, tell func(*spec.Value) string) string {
	const most = 20
	var told []string
	for i, item := range list.Items() {
		if i == most {
			told = append(told, "…")
			break
		}
		if text := tell(item); text != "" {
			told = append(told, text)
		}
	}
	return strings.Join(told, ", ")
}
