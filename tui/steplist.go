package tui

import (
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"decant/engine/fault"
	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/tui/theme"
)

func (m *model) stepList(width, height int) []string {
	steps := m.recipe().Steps()
	failed, broken := m.preview.failure()
	var lines []string
	for stage := range len(steps) + 1 {
		name, count, style := m.sourceName(), "", theme.Plain
		if stage > 0 {
			name = stepName(steps[stage-1])
		}
		switch result := m.preview.result(stage); {
		case stage > 0 && steps[stage-1].Disabled():
			count, style = "off", theme.Off
		case broken && stage == failed.Stage:
			count, style = "✗", theme.Bad
		case broken && stage > failed.Stage:
			style = theme.Faint
		case result != nil && result.Exact:
			count = fault.Number(result.Len())
		default:
			count = "…"
		}
		marker := "   "
		if stage == m.selected() {
			marker, style = theme.Accent.Render(" ▸ "), style.Bold(true)
		}
		room := width - 4 - theme.Width(count)
		lines = append(lines, theme.Spread(marker+style.Render(theme.Clip(name, room)), style.Faint(count != "✗").Strikethrough(false).Render(count), width))
	}
	lines = append(lines, theme.Faint.Render("   + add step"))
	m.listTop = theme.Window(m.listTop, m.selected(), len(lines), height-1)
	return append(append([]string{theme.Strong.Render(" Steps")}, lines[m.listTop:]...), make([]string, height)...)[:height]
}

func (m *model) sourceName() string {
	source := m.recipe().Source()
	if file := spec.GetText(source, "file"); file == "-" {
		return "standard input"
	} else if file != "" && !spec.HasReference(file) {
		return filepath.Base(file)
	} else if title := m.session.Title(m.recipe()); title != "recipe" {
		return title
	} else if spec.Get(source, "query") != nil {
		return "query"
	}
	return "source"
}

// stepName returns a step's kind with its note, or else with its first field.
func stepName(step recipe.Step) string {
	about := step.Note()
	if fields := step.Fields(); about == "" && fields != nil && len(fields.Content) > 1 {
		about = gist(fields.Content[1])
	}
	return strings.ToUpper(step.Kind()[:1]) + step.Kind()[1:] + " " + about
}

// gist returns the text that best tells a value: a list's items, or a mapping's first value.
func gist(node *yaml.Node) string {
	if node.Kind == yaml.MappingNode && len(node.Content) > 1 {
		return gist(node.Content[1])
	}
	parts := []string{node.Value}
	if node.Kind == yaml.SequenceNode {
		parts = nil
		for _, item := range node.Content {
			parts = append(parts, gist(item))
		}
	}
	return strings.Join(parts, ", ")
}
