package spec

import (
	"fmt"
	"iter"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Value is a part of a recipe as it is written: a scalar, a list or a mapping, with its line and comments.
// A scalar means its text, so 007 and 1.10 are never respelt. A Value never changes: an edit
// returns a new one. A nil Value is a part that is left out, and every method accepts it.
type Value struct {
	kind  yaml.Kind
	text  string
	parts []*Value // a list's items, or a mapping's keys and values in turn

	line     int // 0 if it was not read from a file
	style    yaml.Style
	tag      string
	comments comments
}

type comments struct{ head, line, foot string }

// Scalar returns the value that is read back as the given text.
func Scalar(text string) *Value {
	if text == "" {
		return Quoted(text)
	}
	return &Value{kind: yaml.ScalarNode, text: text}
}

// Quoted returns a scalar in quotes, which is text even where 12 or null would be something else.
func Quoted(text string) *Value {
	return &Value{kind: yaml.ScalarNode, text: text, style: yaml.DoubleQuotedStyle}
}

// Blank returns the value of a key that has nothing after its colon.
func Blank() *Value { return &Value{kind: yaml.ScalarNode} }

// List returns the list of the given items.
func List(items ...*Value) *Value { return &Value{kind: yaml.SequenceNode, parts: slices.Clone(items)} }

// Of returns the Value of a string, bool, int, []string, []*Value or *Value.
func Of(value any) *Value {
	switch value := value.(type) {
	case *Value:
		return value
	case string:
		return Scalar(value)
	case bool:
		return Scalar(strconv.FormatBool(value))
	case int:
		return Scalar(strconv.Itoa(value))
	case []*Value:
		return List(value...)
	case []string:
		list := List()
		for _, text := range value {
			list.parts = append(list.parts, Scalar(text))
		}
		return list
	}
	panic(fmt.Sprintf("spec: no value for %T", value))
}

// Mapping returns the mapping of the given keys and values, which alternate. Each is passed through Of.
func Mapping(pairs ...any) *Value {
	mapping := &Value{kind: yaml.MappingNode}
	for _, part := range pairs {
		mapping.parts = append(mapping.parts, Of(part))
	}
	return mapping
}

// IsScalar reports whether the value is one piece of text.
func (v *Value) IsScalar() bool { return v != nil && v.kind == yaml.ScalarNode }

// IsList reports whether the value is a list.
func (v *Value) IsList() bool { return v != nil && v.kind == yaml.SequenceNode }

// IsMapping reports whether the value is a mapping.
func (v *Value) IsMapping() bool { return v != nil && v.kind == yaml.MappingNode }

// IsEmpty reports whether the value is left out or blank.
func (v *Value) IsEmpty() bool { return v == nil || v.IsScalar() && v.text == "" && v.style == 0 }

// IsNull reports whether YAML reads the value as null: it is blank, or null or ~ without quotes.
func (v *Value) IsNull() bool { return v.IsScalar() && v.node().ShortTag() == "!!null" }

// IsPlain reports whether the value is a scalar without quotes or block marks.
func (v *Value) IsPlain() bool { return v.IsScalar() && v.style == 0 }

// Text returns a scalar's text, and nothing for any other value.
func (v *Value) Text() string {
	if v == nil {
		return ""
	}
	return v.text
}

// Line returns the value's line in its file, or 0.
func (v *Value) Line() int {
	if v == nil {
		return 0
	}
	return v.line
}

// Len returns the number of a list's items or a mapping's pairs.
func (v *Value) Len() int {
	switch {
	case v.IsList():
		return len(v.parts)
	case v.IsMapping():
		return len(v.parts) / 2
	}
	return 0
}

// Items returns the items of a list. Any other value that is not empty is a list of itself.
func (v *Value) Items() []*Value {
	switch {
	case v.IsEmpty():
		return nil
	case v.IsList():
		return slices.Clone(v.parts)
	}
	return []*Value{v}
}

// Pairs yields the keys and values of a mapping, and nothing for any other value.
func (v *Value) Pairs() iter.Seq2[string, *Value] {
	return func(yield func(string, *Value) bool) {
		for i := 0; v.IsMapping() && i < len(v.parts); i += 2 {
			if !yield(v.parts[i].text, v.parts[i+1]) {
				return
			}
		}
	}
}

// index returns where a mapping's key stands among its parts, or -1.
func (v *Value) index(key string) int {
	for i := 0; v.IsMapping() && i < len(v.parts); i += 2 {
		if v.parts[i].text == key {
			return i
		}
	}
	return -1
}

// Get returns a mapping's value for a key, or nil.
func (v *Value) Get(key string) *Value {
	if at := v.index(key); at >= 0 {
		return v.parts[at+1]
	}
	return nil
}

// Key returns a mapping's key itself, for an error about it, or nil.
func (v *Value) Key(key string) *Value {
	if at := v.index(key); at >= 0 {
		return v.parts[at]
	}
	return nil
}

// All yields the value and everything inside it, keys too, in the order written.
func (v *Value) All() iter.Seq[*Value] {
	return func(yield func(*Value) bool) { v.walk(yield) }
}

func (v *Value) walk(yield func(*Value) bool) bool {
	return v == nil || yield(v) && !slices.ContainsFunc(v.parts, func(part *Value) bool { return !part.walk(yield) })
}

// Find returns the first scalar in the value that has the given text, or nil.
func (v *Value) Find(text string) *Value {
	for part := range v.All() {
		if part.IsScalar() && part.text == text {
			return part
		}
	}
	return nil
}

// Fingerprint returns text that is the same for two values just when they mean the same.
func (v *Value) Fingerprint() string { return string(v.appendFingerprint(nil)) }

func (v *Value) appendFingerprint(out []byte) []byte {
	if v.IsEmpty() {
		return append(out, '~')
	}
	if v.spellsNull() { // to a Cell it is not the same as in quotes
		out = append(out, '~')
	}
	if v.IsScalar() {
		return append(out, strconv.Quote(v.text)...) // AppendQuote grows a buffer only by what it needs, which is quadratic
	}
	out = append(out, '(', byte('0'+v.kind))
	for _, part := range v.parts {
		out = part.appendFingerprint(out)
	}
	return append(out, ')')
}
