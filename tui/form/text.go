package form

import (
	"cmp"
	"encoding/csv"
	"strings"

	"go.yaml.in/yaml/v3"

	"decant/engine/spec"
)

// emptyText is typed for text with nothing in it, since a blank input means that the field is left out.
const emptyText = `""`

// toText returns a value as it is typed in one input.
func toText(node *yaml.Node, field *spec.Field) string {
	switch {
	case spec.IsEmpty(node):
		return ""
	case node.Kind == yaml.ScalarNode && field.Shape != spec.ListShape:
		return cmp.Or(map[string]string{"": emptyText, "\t": `\t`}[node.Value], node.Value)
	case field.Shape == spec.ListShape && field.Item.IsScalar():
		var items []string
		for _, item := range spec.Items(node) {
			items = append(items, ListItem(item.Value))
		}
		return strings.Join(items, ", ")
	}
	text, _ := yaml.Marshal(oneLine(node)) // a tree that was parsed or built can be written
	return strings.Join(strings.Fields(string(text)), " ")
}

func oneLine(node *yaml.Node) *yaml.Node {
	flat := &yaml.Node{Kind: node.Kind, Value: node.Value, Style: node.Style&^(yaml.LiteralStyle|yaml.FoldedStyle) | yaml.FlowStyle}
	for _, part := range node.Content {
		flat.Content = append(flat.Content, oneLine(part))
	}
	return flat
}

// ListItem returns text as it is typed in a list with commas between the items.
func ListItem(text string) string {
	if text == "" || text != strings.TrimSpace(text) || strings.ContainsAny(text, `,"`) {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// fromText returns the value that an input's text stands for, or nil for none.
func fromText(text string, field *spec.Field) *yaml.Node {
	switch {
	case text == "" || text == field.Default || field.Shape == spec.BoolShape && field.Default == "" && text == "false":
		return nil
	case text == emptyText && field.IsScalar():
		return spec.Scalar("")
	case text == `\t` && field.IsScalar():
		return spec.Scalar("\t")
	case field.IsScalar():
		return spec.Scalar(text)
	case field.Shape == spec.ListShape && field.Item.IsScalar():
		return spec.Node(splitList(text))
	}
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return spec.Scalar(text) // decoding says what is wrong with it
	}
	return oneLine(document.Content[0])
}

func splitList(text string) (items []string) {
	reader := csv.NewReader(strings.NewReader(strings.TrimRight(text, ", ")))
	reader.TrimLeadingSpace, reader.LazyQuotes = true, true
	record, _ := reader.Read() // with lazy quotes, only a blank line fails
	for i, item := range record {
		if _, column := reader.FieldPos(i); text[column-1] == '"' {
			items = append(items, item)
		} else if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
