package recipe

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"

	"decant/engine/spec"
	"decant/internal/atomicfile"
)

// Text returns the recipe as it is saved: with the user's comments, and with no password.
func (r *Recipe) Text() ([]byte, error) {
	root := laidOut(r.Scrubbed().root, 0)
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	document := &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{root}, HeadComment: r.head, FootComment: r.foot}
	if err := errors.Join(encoder.Encode(document), encoder.Close()); err != nil {
		return nil, err
	}
	var again yaml.Node
	if err := yaml.Unmarshal(text.Bytes(), &again); err != nil || spec.Fingerprint(again.Content[0]) != spec.Fingerprint(root) {
		return nil, errors.New("the recipe would not read back as it is, so it was not written")
	}
	return text.Bytes(), nil
}

// Save writes the recipe to its Path, whole or not at all.
func (r *Recipe) Save() error {
	text, err := r.Text()
	if err != nil {
		return err
	}
	return atomicfile.Write(r.Path, 0o666, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

// laidOut puts each new mapping or list on one line if it is short. What the user wrote keeps its layout.
func laidOut(node *yaml.Node, depth int) *yaml.Node {
	const shortLine = 100
	if node.Kind == yaml.ScalarNode {
		if node.Line == 0 && node.Value == "<<" { // it would merge
			return &yaml.Node{Kind: yaml.ScalarNode, Value: node.Value, Style: yaml.DoubleQuotedStyle}
		}
		return node
	}
	out := new(*node)
	out.Content = slices.Clone(node.Content)
	for i, part := range node.Content {
		out.Content[i] = laidOut(part, depth+1)
		if node.Kind == yaml.SequenceNode && node.Line > 0 && part.Line == 0 && node.Style != yaml.FlowStyle {
			out.Content[i].Style &^= yaml.FlowStyle // a step starts "- kind:"
		}
	}
	if node.Line == 0 && depth > 0 && len(spec.Fingerprint(node)) <= shortLine+4*len(node.Content) && spec.Get(node, "steps") == nil {
		out.Style = yaml.FlowStyle
	}
	if hasBlank(node) { // on one line, the encoder would turn it into empty text
		out.Style = 0
	}
	// The encoder writes a comment that follows a list or mapping only if that is on one line.
	for i := 1; i < len(out.Content) && node.Kind == yaml.MappingNode; i += 2 {
		if value := out.Content[i]; value.Kind != yaml.ScalarNode && value.Style != yaml.FlowStyle && value.LineComment != "" {
			out.Content[i-1] = new(*out.Content[i-1])
			out.Content[i-1].LineComment, value.LineComment = value.LineComment, ""
		}
	}
	return out
}

func hasBlank(node *yaml.Node) bool {
	return spec.IsEmpty(node) || slices.ContainsFunc(node.Content, hasBlank)
}
