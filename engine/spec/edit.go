package spec

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// clone returns a copy whose parts may be replaced.
func (v *Value) clone() *Value {
	out := *v
	out.parts = slices.Clone(v.parts)
	return &out
}

// With returns a mapping in which key has the given value, or is gone if that is nil.
// The comments on a value that is replaced pass to the new one.
func (v *Value) With(key string, value *Value) *Value { return v.WithInOrder(key, value, nil) }

// WithInOrder is With for a mapping whose keys have a usual order. A new key goes where that has it, and otherwise last.
func (v *Value) WithInOrder(key string, value *Value, order []string) *Value {
	out := Mapping()
	if v.IsMapping() {
		out = v.clone()
	}
	at := out.index(key)
	switch {
	case at >= 0 && value == nil:
		out.parts = slices.Delete(out.parts, at, at+2)
	case at >= 0:
		out.parts[at+1] = value.Replacing(out.parts[at+1])
	case value != nil:
		rank := slices.Index(order, key)
		at = 0
		for at < len(out.parts) && (rank < 0 || slices.Index(order, out.parts[at].text) < rank) {
			at += 2
		}
		out.parts = slices.Insert(out.parts, at, Scalar(key), value)
	}
	return out
}

// Without returns a mapping that lacks the given keys.
func (v *Value) Without(keys ...string) *Value {
	for _, key := range keys {
		v = v.With(key, nil)
	}
	return v
}

// Only returns a mapping of just the given keys, in that order.
func (v *Value) Only(keys ...string) *Value {
	out := Mapping()
	for _, key := range keys {
		out = out.With(key, v.Get(key))
	}
	return out
}

// WithItems returns a list, with an item to a line, to stand in the place of v.
// Its items keep their own comments, where Replacing would pass comments on by position.
func (v *Value) WithItems(items []*Value) *Value {
	list := List(items...)
	list.line = max(v.Line(), 1) // a list with a line counts as laid out by the user
	return list
}

// OnOneLine returns a list or mapping that is written on one line, however long.
func (v *Value) OnOneLine() *Value {
	out := v.clone()
	out.style = yaml.FlowStyle
	return out
}

// InBlock returns a mapping that is written with a key to a line, however short.
func (v *Value) InBlock() *Value {
	out := v.clone()
	out.style, out.line = 0, max(v.line, 1)
	return out
}

// Replacing returns v with the comments and layout of old, wherever the two have the same part.
func (v *Value) Replacing(old *Value) *Value {
	if v == nil || old == nil || v == old {
		return v
	}
	out := v.clone()
	if out.comments == (comments{}) {
		out.comments = old.comments
	}
	if v.kind != old.kind || v.IsList() && v.line != 0 {
		return out
	}
	if !v.IsScalar() || v.text == old.text && v.text != "" && v.spellsNull() == old.spellsNull() {
		out.style, out.line = old.style, old.line
	}
	for i, part := range v.parts {
		switch {
		case v.IsList() && len(old.parts) == len(v.parts):
			out.parts[i] = part.Replacing(old.parts[i])
		case v.IsMapping() && i%2 == 0:
			if at := old.index(part.text); at >= 0 {
				out.parts[i], out.parts[i+1] = old.parts[at], v.parts[i+1].Replacing(old.parts[at+1])
			}
		}
	}
	return out
}

// MapParts returns the value with each item of a list, or each value of a mapping, passed through change.
// An item's key is empty.
func (v *Value) MapParts(change func(key string, part *Value) *Value) *Value {
	if v.Len() == 0 {
		return v
	}
	out := v.clone()
	for i, part := range v.parts {
		if v.IsList() {
			out.parts[i] = change("", part)
		} else if i%2 == 1 {
			out.parts[i] = change(v.parts[i-1].text, part)
		}
	}
	return out
}

// MapTexts returns the value with the text of every scalar, keys too, passed through change.
func (v *Value) MapTexts(change func(string) string) *Value {
	if v == nil {
		return nil
	}
	out := v.clone()
	if v.kind == yaml.ScalarNode {
		out.text = change(v.text)
	}
	for i, part := range v.parts {
		out.parts[i] = part.MapTexts(change)
	}
	return out
}

// MapFields returns v, which field describes, with each innermost field passed through change.
// A source or a tree counts as one field.
func (v *Value) MapFields(field *Field, change func(*Value, *Field) *Value) *Value {
	switch {
	case field == nil || v.IsEmpty():
		return v
	case field.Item == nil && field.Shape != RecordShape:
		return change(v, field)
	case field.Shape == ListShape && !v.IsList():
		return v.MapFields(field.Item, change)
	}
	return v.MapParts(func(key string, part *Value) *Value {
		if v.IsList() || field.Shape == MapShape {
			return part.MapFields(field.Item, change)
		}
		return part.MapFields(field.Field(key), change)
	})
}
