package spec

import (
	"fmt"
	"iter"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// A recipe is held as its YAML tree, which keeps each scalar's text, line and comments.
// Nodes are never changed once they are part of a recipe: With returns a new one.

// Scalar returns a node whose text is read back as given.
func Scalar(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if text == "" {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// Node returns value as a node: a string, Column, bool, int, []string, []*yaml.Node or *yaml.Node.
func Node(value any) *yaml.Node {
	switch value := value.(type) {
	case *yaml.Node:
		return value
	case string:
		return Scalar(value)
	case bool:
		return Scalar(strconv.FormatBool(value))
	case int:
		return Scalar(strconv.Itoa(value))
	case []*yaml.Node:
		return &yaml.Node{Kind: yaml.SequenceNode, Content: value}
	case []string:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, text := range value {
			list.Content = append(list.Content, Scalar(text))
		}
		return list
	}
	panic(fmt.Sprintf("spec: no node for %T", value))
}

// Mapping returns the mapping of the given keys and values, which alternate. Values are as for Node.
func Mapping(pairs ...any) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, part := range pairs {
		node.Content = append(node.Content, Node(part))
	}
	return node
}

// IsEmpty reports whether a node is missing, or is a key's value left blank.
func IsEmpty(node *yaml.Node) bool {
	return node == nil || node.Kind == yaml.ScalarNode && node.Value == "" && node.Style == 0
}

// Pairs yields the keys and values of a mapping, and nothing for any other node.
func Pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; node != nil && node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

// Items returns the items of a list. Any other node that is not empty is a list of itself.
func Items(node *yaml.Node) []*yaml.Node {
	if IsEmpty(node) {
		return nil
	} else if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

// Get returns a mapping's value for a key, or nil.
func Get(node *yaml.Node, key string) *yaml.Node {
	for name, value := range Pairs(node) {
		if name.Value == key {
			return value
		}
	}
	return nil
}

// GetText returns the text of a mapping's scalar for a key, or nothing.
func GetText(node *yaml.Node, key string) string {
	if value := Get(node, key); value != nil {
		return value.Value
	}
	return ""
}

// With returns a copy of a mapping in which key has the given value, or is gone if that is nil.
// The comments on a value that is replaced pass to the new one.
func With(node *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	out := Mapping()
	if node != nil && node.Kind == yaml.MappingNode {
		out = new(*node)
		out.Content = slices.Clone(node.Content)
	}
	for i := 0; i < len(out.Content); i += 2 {
		if out.Content[i].Value != key {
			continue
		} else if value == nil {
			out.Content = slices.Delete(out.Content, i, i+2)
		} else {
			out.Content[i+1] = Inherit(value, out.Content[i+1])
		}
		return out
	}
	if value != nil {
		out.Content = append(out.Content, Scalar(key), value)
	}
	return out
}

// Inherit returns fresh, keeping the comments and layout of old wherever the two have the same part.
func Inherit(fresh, old *yaml.Node) *yaml.Node {
	if old == nil || fresh == old {
		return fresh
	}
	out := new(*fresh)
	if out.HeadComment+out.LineComment+out.FootComment == "" {
		out.HeadComment, out.LineComment, out.FootComment = old.HeadComment, old.LineComment, old.FootComment
	}
	if fresh.Kind != old.Kind || fresh.Line != 0 && fresh.Kind == yaml.SequenceNode {
		return out
	} else if fresh.Kind != yaml.ScalarNode || fresh.Value == old.Value && fresh.Value != "" {
		out.Style, out.Line = old.Style, old.Line
	}
	out.Content = slices.Clone(fresh.Content)
	for i := range out.Content {
		if fresh.Kind == yaml.SequenceNode && len(old.Content) == len(fresh.Content) {
			out.Content[i] = Inherit(out.Content[i], old.Content[i])
		}
		for key, value := range Pairs(old) {
			if i%2 == 0 && key.Value == out.Content[i].Value {
				out.Content[i], out.Content[i+1] = key, Inherit(out.Content[i+1], value)
			}
		}
	}
	return out
}

// Fingerprint returns text that is the same for two nodes just when they mean the same.
func Fingerprint(node *yaml.Node) string { return string(appendFingerprint(nil, node)) }

func appendFingerprint(out []byte, node *yaml.Node) []byte {
	if IsEmpty(node) {
		return append(out, '~')
	} else if node.Kind == yaml.ScalarNode {
		return strconv.AppendQuote(out, node.Value)
	}
	out = append(out, '(', byte('0'+node.Kind))
	for _, part := range node.Content {
		out = appendFingerprint(out, part)
	}
	return append(out, ')')
}

// Find returns the first scalar under node with the given text, or nil.
func Find(node *yaml.Node, text string) *yaml.Node {
	if node == nil || node.Kind == yaml.ScalarNode && node.Value == text {
		return node
	}
	for _, part := range node.Content {
		if found := Find(part, text); found != nil {
			return found
		}
	}
	return nil
}
