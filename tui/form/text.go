package form

import (
	"cmp"
	"regexp"
	"strings"

	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sources"
)

// emptyText is typed for text with nothing in it, since a blank input means that the field is left out.
const emptyText = `""`

// toText returns a value as it is typed in one input.
func toText(value *spec.Value, field *spec.Field) string {
	switch {
	case value.IsEmpty():
		return ""
	case field.Shape == spec.SourceShape:
		return Place(recipe.TableOf(value).Source)
	case value.IsScalar() && field.Shape != spec.ListShape:
		return cmp.Or(map[string]string{"": emptyText, "\t": `\t`}[value.Text()], value.Text())
	case field.Shape == spec.ListShape && field.Item.IsScalar():
		var items []string
		for _, item := range value.Items() {
			items = append(items, item.Text())
		}
		return joinList(items)
	}
	return value.OneLine()
}

// joinList returns items as they are typed, with commas between them.
func joinList(items []string) string {
	typed := make([]string, len(items))
	for i, item := range items {
		typed[i] = item
		if item == "" || item != strings.TrimSpace(item) || strings.ContainsAny(item, ",，\"\r\n") {
			typed[i] = `"` + strings.ReplaceAll(item, `"`, `""`) + `"`
		}
	}
	return strings.Join(typed, ", ")
}

// fromText returns the value that an input's text stands for, or nil for none.
func fromText(text string, field *spec.Field) *spec.Value {
	switch {
	case text == "" || text == field.Default:
		return nil
	case field.Shape == spec.RecordShape && field.ShortField() != nil && !isRecord(text, field):
		return fromText(text, field.ShortField())
	case text == emptyText && field.IsScalar():
		return spec.Scalar("")
	case text == `\t` && field.IsScalar():
		return spec.Scalar("\t")
	case field.IsScalar():
		return spec.Scalar(text)
	case field.Shape == spec.ListShape && field.Item.IsScalar():
		return spec.Of(splitList(text))
	}
	return spec.ParseLine(text) // If the text is not YAML, decoding says so later.
}

// isRecord reports whether text gives some of a record's fields by name.
func isRecord(text string, record *spec.Field) bool {
	value := spec.ParseLine(text)
	return strings.HasPrefix(text, "{") && value.IsMapping() && value.Len() > 0 && value.Without(record.Names()...).Len() == 0
}

// listItem matches one item of a list as it is typed, with the comma after it. A Chinese keyboard gives the wide one.
var listItem = regexp.MustCompile(`\s*(?:"((?:[^"]|"")*)"\s*|([^,，]*))(?:[,，]|$)`)

func splitList(text string) (items []string) {
	for _, at := range listItem.FindAllStringSubmatchIndex(text, -1) {
		if at[2] >= 0 {
			items = append(items, strings.ReplaceAll(text[at[2]:at[3]], `""`, `"`))
		} else if item := strings.TrimSpace(text[at[4]:at[5]]); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// pastedList makes a list of a column or a row of cells, as a spreadsheet copies them.
func pastedList(text string) string {
	cells := strings.FieldsFunc(text, func(r rune) bool { return r == '\t' || r == '\r' || r == '\n' })
	if len(cells) < 2 {
		return text
	}
	for i, cell := range cells {
		cells[i] = strings.Trim(cell, ", ")
	}
	return joinList(cells)
}

// Place returns a source's path or address without any password, or its kind if it has neither.
func Place(source recipe.Source) string {
	kind, err := source.Kind()
	if err != nil {
		return ""
	}
	return cmp.Or(source.Address(), kind.Key)
}

// redirected returns a source that reads from the place typed, and keeps its steps.
func redirected(source *spec.Value, typed string) *spec.Value {
	if typed == "" {
		return nil
	}
	place := spec.Mapping(sources.KeyOf(typed), typed) // The text is not escaped, so that it can refer to a parameter.
	return sources.Sources.Redirect(source, place).With(spec.StepsKey, source.Get(spec.StepsKey))
}
