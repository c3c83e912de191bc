package recipe

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sources"
)

// rewrite returns node, which field describes, with each part that has no parts of its own passed through change.
func rewrite(node *yaml.Node, field *spec.Field, change func(*yaml.Node, *spec.Field) *yaml.Node) *yaml.Node {
	if field == nil || spec.IsEmpty(node) {
		return node
	} else if field.Item == nil && field.Shape != spec.RecordShape {
		return change(node, field)
	} else if field.Shape == spec.ListShape && node.Kind != yaml.SequenceNode {
		return rewrite(node, field.Item, change)
	}
	out := new(*node)
	out.Content = slices.Clone(node.Content)
	for i, part := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode || field.Shape == spec.MapShape && i%2 == 1:
			out.Content[i] = rewrite(part, field.Item, change)
		case i%2 == 1:
			out.Content[i] = rewrite(part, field.Field(node.Content[i-1].Value), change)
		}
	}
	return out
}

// EachSource returns the recipe with the fields of every source, those in steps too, passed through change.
func (r *Recipe) EachSource(change func(fields *yaml.Node) *yaml.Node) *Recipe {
	var inSteps func(list []Step) []Step
	inSteps = func(list []Step) []Step {
		return eachField(list, func(node *yaml.Node, field *spec.Field) *yaml.Node {
			if field.Shape != spec.SourceShape {
				return node
			}
			return WithStepsOf(change(spec.With(node, "steps", nil)), inSteps(StepsOf(node)))
		})
	}
	return r.With("source", change(r.Source())).WithSteps(inSteps(r.Steps()))
}

func eachField(list []Step, change func(*yaml.Node, *spec.Field) *yaml.Node) []Step {
	for i, step := range list {
		if kind, err := steps.Find(step.Kind()); err == nil {
			list[i] = step.WithFields(rewrite(step.Fields(), kind.Fields(), change))
		}
	}
	return list
}

// MovedTo returns the recipe as it has to read at another path, with its own paths leading to the same files.
func (r *Recipe) MovedTo(path string) *Recipe {
	from, _ := filepath.Abs(r.Folder) // without a working folder, no file can be written either
	to, _ := filepath.Abs(filepath.Dir(path))
	params, done := r.Get("params"), map[string]bool{}
	var move func(node *yaml.Node, field *spec.Field) *yaml.Node
	move = func(node *yaml.Node, field *spec.Field) *yaml.Node {
		switch text := node.Value; {
		case field.Shape == spec.SourceShape:
			return WithStepsOf(moveFields(sources.Sources, node, move), eachField(StepsOf(node), move))
		case field.Shape != spec.FileShape || from == to || text == "-" || filepath.IsAbs(text) || strings.Contains(text, "://"):
		case strings.HasPrefix(text, "${"): // the path starts in the parameter's default
			name, _, _ := strings.Cut(text[len("${"):], "}")
			if value := spec.Get(params, name); value != nil && !done[name] {
				done[name] = true
				moved := move(value, field)
				params = spec.With(params, name, moved)
			}
		default:
			moved := filepath.Join(from, text)
			if near, err := filepath.Rel(to, moved); err == nil && !strings.HasPrefix(near, "../../") {
				moved = near
			}
			return spec.Inherit(spec.Scalar(moved), node)
		}
		return node
	}
	moved := r.With("source", moveFields(sources.Sources, r.Source(), move)).WithSteps(eachField(r.Steps(), move))
	moved = moved.With("output", moveFields(sources.Outputs, r.Get("output"), move))
	moved = moved.With("params", params)
	moved.Path, moved.Folder = path, filepath.Dir(path)
	return moved
}

func moveFields[T any](kinds sources.Kinds[T], fields *yaml.Node, move func(*yaml.Node, *spec.Field) *yaml.Node) *yaml.Node {
	if kind, err := kinds.Of(fields); err == nil {
		fields = sources.MoveDatabaseFile(fields, func(path *yaml.Node) *yaml.Node { return move(path, &spec.Field{Shape: spec.FileShape}) })
		return rewrite(fields, kind.Fields(), move)
	}
	return fields
}
