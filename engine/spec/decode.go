package spec

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"decant/engine/diag"
	"decant/engine/extract"
)

// NodeError is an error about one node of a recipe.
type NodeError struct {
	Node *yaml.Node
	Err  error
}

func (e *NodeError) Error() string { return e.Err.Error() }

func (e *NodeError) Unwrap() error { return e.Err }

// At ties an error to a node, unless it is tied to one already.
func At(node *yaml.Node, err error) error {
	if _, tied := errors.AsType[*NodeError](err); tied || err == nil {
		return err
	}
	return &NodeError{Node: node, Err: err}
}

// Decode fills the struct that into points at from a mapping, which may be nil.
// A scalar means its text as written, so 007 and 1.10 are never respelt.
func Decode(node *yaml.Node, into any, params Params) error {
	if node == nil {
		node = Mapping()
	}
	return params.decode(node, Describe(into), reflect.ValueOf(into).Elem(), "")
}

func (p Params) decode(node *yaml.Node, f *Field, into reflect.Value, name string) error {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	wrongShape := func(want string) error {
		return At(node, diag.Usagef("%s takes %s", strings.TrimSpace(name+" "), want))
	}
	switch f.Shape {
	case SourceShape, TreeShape:
		into.Field(0).Set(reflect.ValueOf(node))
	case ListShape:
		items := node.Content
		if node.Kind != yaml.SequenceNode {
			items = []*yaml.Node{node}
		}
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
		for i, item := range items {
			if err := p.decode(item, f.Item, into.Index(i), name); err != nil {
				return err
			}
		}
	case MapShape:
		if node.Kind != yaml.MappingNode && !f.Any {
			return wrongShape("a mapping, as in {name: value}")
		} else if node.Kind != yaml.MappingNode {
			node = Mapping("*", node)
		}
		return p.decodeMap(node, f, into, name)
	case RecordShape:
		if short := f.ShortField(); short != nil && node.Kind == yaml.ScalarNode {
			node = Mapping(short.Name, node)
		} else if node.Kind != yaml.MappingNode && !IsEmpty(node) {
			return wrongShape("a mapping of " + diag.List(f.Names()))
		}
		return p.decodeRecord(node, f, into)
	default:
		if node.Kind != yaml.ScalarNode {
			return wrongShape("one value; put quotes around text that starts with [ or {")
		}
		return At(node, p.decodeScalar(node.Value, f, into, name))
	}
	return nil
}

func (p Params) decodeMap(node *yaml.Node, f *Field, into reflect.Value, name string) error {
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content)/2, len(node.Content)/2))
	for i := range into.Len() {
		if err := p.decode(node.Content[2*i], &Field{}, into.Index(i).Field(0), name); err != nil {
			return err
		} else if err := p.decode(node.Content[2*i+1], f.Item, into.Index(i).Field(1), name); err != nil {
			return err
		}
	}
	return nil
}

func (p Params) decodeRecord(node *yaml.Node, f *Field, into reflect.Value) error {
	for key := range Pairs(node) {
		if f.Field(key.Value) == nil {
			return At(key, diag.Unknown("field", key.Value, f.Names()))
		}
	}
	for i := range f.Fields {
		field := &f.Fields[i]
		value := Get(node, field.Name)
		if IsEmpty(value) && field.Default != "" {
			value = Scalar(field.Default)
		}
		if field.Required && (IsEmpty(value) || field.Shape != TextShape && value.Value == "" && len(value.Content) == 0) {
			return At(node, diag.Usagef("%s is missing: %s", field.Name, lowerFirst(field.Help)))
		} else if IsEmpty(value) {
			continue
		} else if err := p.decode(value, field, into.FieldByIndex(field.index), field.Name); err != nil {
			return err
		}
	}
	return nil
}

func lowerFirst(text string) string {
	return strings.ToLower(text[:min(1, len(text))]) + text[min(1, len(text)):]
}

func (p Params) decodeScalar(written string, f *Field, into reflect.Value, name string) error {
	text, err := p.resolve(written, f.Shape)
	switch {
	case err != nil || p.Unresolved && HasReference(text):
		return err
	case f.Shape == BoolShape:
		value, known := map[string]bool{"true": true, "yes": true, "false": false, "no": false}[strings.ToLower(text)]
		if into.SetBool(value); !known {
			return diag.Usagef("%s is true or false, not %q", name, text)
		}
	case f.Shape == IntShape:
		value, err := strconv.Atoi(text)
		if into.SetInt(int64(value)); err != nil {
			return diag.Usagef("%s is a whole number, not %q", name, text)
		}
	case f.Choices != nil && !slices.Contains(f.Choices, text):
		return diag.Unknown(name, text, f.Choices)
	default:
		into.SetString(text)
	}
	return nil
}

func (p Params) resolve(text string, shape Shape) (string, error) {
	switch shape {
	case FormulaShape, TemplateShape:
		_, err := p.Text(text)
		return text, err
	case FileShape:
		outside := false
		path, err := p.Expand(text, func(param Param) string {
			outside = outside || param.Outside && param.Offset == 0
			return param.Value
		})
		if outside || path == "-" || path == "" || filepath.IsAbs(path) || strings.Contains(path, "://") { // a cluster reads URLs
			return path, err
		}
		return filepath.Join(p.Folder, path), err
	case JSONPathShape:
		return p.Expand(text, func(param Param) string { return inJSONPath(text[:param.Offset], param.Value) })
	default:
		return p.Text(text)
	}
}

var (
	closedQuotes = regexp.MustCompile(`^(?:[^"']|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')*`)
	jsonNumber   = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
)

// inJSONPath writes a parameter as a value in a path, given the path up to it.
func inJSONPath(before, value string) string {
	switch closed := len(closedQuotes.FindString(before)); {
	case before == "": // the parameter is the path
		return value
	case closed < len(before):
		return extract.Escape(value, rune(before[closed]))
	case jsonNumber.MatchString(value), strings.HasSuffix(before, ".") && extract.Member(value)[0] == '.':
		return value
	}
	return fmt.Sprintf("'%s'", extract.Escape(value, '\''))
}
