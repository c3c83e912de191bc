package spec

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"decant/engine/diag"
)

// The limits on a document's values, once its aliases are expanded.
const (
	MaxValues = 1_000_000
	MaxDepth  = 64
)

// Document is a YAML file: one value, and the comments around it.
type Document struct {
	Root       *Value
	head, foot string
}

// ErrEmpty is the error for a file that holds no value.
var ErrEmpty = errors.New("the file is empty")

// Parse reads a document, and expands its aliases and merges. name is the file's, for errors.
func Parse(text []byte, name string) (Document, error) {
	var node yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(&node)
	if errors.Is(err, io.EOF) {
		return Document{}, ErrEmpty
	}
	if err != nil {
		return Document{}, syntaxError(name, text, err)
	}
	if err := decoder.Decode(&yaml.Node{}); !errors.Is(err, io.EOF) {
		return Document{}, diag.Usagef("%s holds more than one YAML document", name)
	}
	root, err := (&expander{budget: MaxValues}).expand(node.Content[0], 0)
	return Document{Root: root, head: node.HeadComment, foot: node.FootComment}, err
}

var yamlLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func syntaxError(name string, text []byte, err error) error {
	line := 1
	if match := yamlLine.FindStringSubmatch(err.Error()); match != nil && match[1] != "" {
		line, _ = strconv.Atoi(match[1])
	}
	// The parser names the line where the construct began, counted from 0 for some faults.
	// The line to look at is the first with which the text stops parsing in the same way.
	const searchedLines, searchedBytes = 200, 64 << 10
	lines := bytes.SplitAfter(text, []byte("\n"))
	for n := min(line, len(lines)); n <= min(line+searchedLines, len(lines)) && len(text) < searchedBytes; n++ {
		if failure := yaml.Unmarshal(bytes.Join(lines[:n], nil), &yaml.Node{}); failure != nil && failure.Error() == err.Error() {
			line = n
			break
		}
	}
	cause := yamlLine.ReplaceAllString(err.Error(), "")
	failure := diag.Usagef("this is not valid YAML: %s", cause)
	if strings.Contains(cause, "expected ','") {
		failure.Hint = "inside { } or [ ], put quotes around a value that holds a bracket, a comma or ${…}"
	}
	return diag.InStep(failure, diag.Step{Place: diag.Place{Name: name, Line: int64(line)}})
}

// expander turns YAML nodes into values that have no aliases or merges.
type expander struct {
	budget int // of values
}

func (x *expander) expand(node *yaml.Node, depth int) (*Value, error) {
	v := &Value{
		kind: node.Kind, text: node.Value, line: node.Line, style: node.Style, tag: node.Tag,
		comments: comments{node.HeadComment, node.LineComment, node.FootComment},
	}
	x.budget--
	switch {
	case x.budget < 0:
		return nil, At(v, diag.Usagef("with its aliases expanded, the recipe passes the limit of %s", diag.Count(MaxValues, "value")))
	case depth > MaxDepth:
		return nil, At(v, diag.Usagef("the recipe nests past the depth limit of %d", MaxDepth))
	case node.Kind == yaml.AliasNode:
		return x.expand(node.Alias, depth+1)
	}
	for _, inner := range node.Content {
		part, err := x.expand(inner, depth+1)
		if err != nil {
			return nil, err
		}
		v.parts = append(v.parts, part)
	}
	if !v.IsMapping() {
		return v, nil
	}
	return v.merged()
}

// merged returns a mapping with the pairs that its << key brings in. It refuses a key that stands twice.
func (v *Value) merged() (*Value, error) {
	seen := map[string]bool{}
	var merge *Value
	for i := 0; i < len(v.parts); i += 2 {
		key := v.parts[i]
		if seen[key.text] {
			return nil, At(key, diag.Usagef("%q stands twice", key.text))
		}
		seen[key.text] = true
		if key.tag == "!!merge" {
			merge = key
		}
	}
	if merge == nil {
		return v, nil
	}
	out := v.Without(merge.text)
	for _, other := range v.Get(merge.text).Items() {
		for i := 0; other.IsMapping() && i < len(other.parts); i += 2 {
			if key := other.parts[i]; !seen[key.text] {
				seen[key.text] = true
				out.parts = append(out.parts, key, other.parts[i+1])
			}
		}
	}
	return out, nil
}

// node returns the value's own YAML node, without those of its parts.
func (v *Value) node() *yaml.Node {
	return &yaml.Node{
		Kind: v.kind, Value: v.text, Style: v.style, Tag: v.tag,
		HeadComment: v.comments.head, LineComment: v.comments.line, FootComment: v.comments.foot,
	}
}

// Text returns the document as YAML, with its comments. It fails if that would be read back as anything else.
func (d Document) Text() ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	node := &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{d.Root.laidOut(0)}, HeadComment: d.head, FootComment: d.foot}
	if err := errors.Join(encoder.Encode(node), encoder.Close()); err != nil {
		return nil, err
	}
	if again, err := Parse(text.Bytes(), ""); err != nil || again.Root.Fingerprint() != d.Root.Fingerprint() {
		return nil, errors.New("the recipe would not read back as it is, so it was not written")
	}
	return text.Bytes(), nil
}

// laidOut returns the nodes to write. A new mapping or list goes on one line if it is short,
// and what the user wrote keeps its layout.
func (v *Value) laidOut(depth int) *yaml.Node {
	const shortLine = 100
	node := v.node()
	if v.IsScalar() {
		if v.line == 0 && v.text == "<<" { // it would merge
			return Quoted(v.text).node()
		}
		return node
	}
	for _, part := range v.parts {
		inner := part.laidOut(depth + 1)
		if v.IsList() && v.line > 0 && part.line == 0 && v.style != yaml.FlowStyle && part.style != yaml.FlowStyle {
			inner.Style &^= yaml.FlowStyle // a step starts "- kind:"
		}
		node.Content = append(node.Content, inner)
	}
	if v.line == 0 && depth > 0 && len(v.Fingerprint()) <= shortLine+4*len(v.parts) && v.Get(StepsKey) == nil && !v.holdsComment() {
		node.Style = yaml.FlowStyle
	}
	if v.hasBlank() { // on one line, the encoder would turn it into empty text
		node.Style = 0
	}
	// The encoder writes a comment that follows a list or mapping only if that is on one line.
	for i := 1; i < len(node.Content) && v.IsMapping(); i += 2 {
		if value := node.Content[i]; value.Kind != yaml.ScalarNode && value.Style != yaml.FlowStyle && value.LineComment != "" {
			node.Content[i-1].LineComment, value.LineComment = value.LineComment, ""
		}
	}
	return node
}

// holdsComment reports whether something inside the value has a comment, which would break a line.
func (v *Value) holdsComment() bool {
	return slices.ContainsFunc(v.parts, func(part *Value) bool {
		node := part.node()
		return node.HeadComment+node.LineComment+node.FootComment != "" || part.holdsComment()
	})
}

func (v *Value) hasBlank() bool {
	for part := range v.All() {
		if part.IsEmpty() {
			return true
		}
	}
	return false
}

// OneLine returns the value as YAML on one line, without comments.
func (v *Value) OneLine() string {
	var nodeOf func(*Value) *yaml.Node
	nodeOf = func(v *Value) *yaml.Node {
		node := v.node()
		for _, part := range v.parts {
			node.Content = append(node.Content, nodeOf(part))
		}
		return node
	}
	text, _ := yaml.Marshal(nodeOf(v.flattened())) // any value can be written
	return strings.Join(strings.Fields(string(text)), " ")
}

// ParseLine reads a value that is typed as YAML on one line. Text that is no YAML is taken as a scalar.
func ParseLine(text string) *Value {
	value, err := ParseTyped(text, "")
	if err != nil {
		return Scalar(text)
	}
	return value
}

// ParseTyped reads YAML that stands in no file, and so has no lines. name is for a message.
func ParseTyped(text, name string) (*Value, error) {
	document, err := Parse([]byte(text), name)
	if err != nil {
		return nil, err
	}
	return document.Root.flattened(), nil
}

// flattened returns the value in the style for one line, without its comments and lines.
func (v *Value) flattened() *Value {
	flat := &Value{kind: v.kind, text: v.text, style: v.style &^ (yaml.LiteralStyle | yaml.FoldedStyle)}
	if v.text == "" { // a list, a mapping, or a blank, which one line can only hold as empty text
		flat.style |= yaml.FlowStyle
	}
	for _, part := range v.parts {
		flat.parts = append(flat.parts, part.flattened())
	}
	return flat
}
