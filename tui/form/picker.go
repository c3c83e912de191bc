package form

import (
	"cmp"
	"image"
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
)

// picker is the control for one value from a list: a choice, a column, or yes or no.
type picker struct {
	list  optionList
	value string
	// standard is the value that holds while none is picked.
	standard string
	// names holds the words that are shown in the place of some values.
	names map[string]string
}

func newChoice(field *spec.Field) *picker {
	options := make([]option, len(field.Choices))
	for i, choice := range field.Choices {
		options[i] = option{value: choice, name: choice, means: field.Form.Means[choice]}
	}
	return &picker{list: optionList{all: func() []option { return options }}, standard: field.Default}
}

func newYesOrNo(field *spec.Field) *picker {
	p := &picker{standard: field.Default, names: map[string]string{"true": "yes", "false": "no"}}
	p.list.all = func() []option {
		return []option{{value: "true", name: p.names["true"]}, {value: "false", name: p.names["false"]}}
	}
	if !field.Pointer {
		p.standard = cmp.Or(field.Default, "false")
	}
	return p
}

func (p *picker) Text() string { return p.value }

func (p *picker) Set(text string) {
	p.value = text
	p.settle()
}

func (p *picker) settle() { p.list.narrow("") }

func (p *picker) Update(msg tea.Msg) bool {
	before, word := p.value, p.list.word
	empty := func() { p.value = "" }
	switch typed := typedText(msg); {
	case p.list.erase(msg, empty, empty):
		p.value = ""
	case typed == " " && word == "":
		p.move(1)
	case typed == " " && len(p.list.matching(word)) > 0 && len(p.list.matching(word+typed)) == 0:
		p.settle()
	case typed != "":
		p.list.narrow(word + typed)
	}
	if p.list.word != "" {
		p.value = p.list.choice()
	}
	return p.value != before
}

// cursor returns the place of the picked option among those that are listed, or -1.
func (p *picker) cursor() int {
	if p.list.word != "" {
		return p.list.at
	}
	return slices.IndexFunc(p.list.all(), func(o option) bool { return o.value == cmp.Or(p.value, p.standard) })
}

func (p *picker) move(by int) {
	p.list.at = p.cursor()
	if by < 0 {
		p.list.at = max(p.list.at, 0)
	}
	if len(p.list.matching(p.list.word)) == 0 {
		p.list.at = 0
		return
	}
	p.list.move(by)
	p.value = p.list.choice()
}

func (p *picker) draw(width int, focused bool) ([]string, image.Point) {
	name := cmp.Or(p.value, p.standard)
	name = cmp.Or(p.names[name], name)
	if p.value == "" {
		return []string{placeholder(name, width)}, image.Point{}
	}
	before, after := diag.Printable(markEnds(name)), ""
	if p.list.word != "" {
		before, after = p.list.completed()
	}
	view, cursor := scrolled(before, after, width, focused)
	return []string{view}, image.Pt(cursor, 0)
}

func (p *picker) options(width, height int) []string {
	options := p.list.matching(p.list.word)
	if len(options) == 0 { // The word is wrong, so the list shows what would be right.
		return flow(p.list.all(), -1, unmarked, width, height)
	}
	return flow(options, p.cursor(), unmarked, width, height)
}

func unmarked(option) string { return "" }
