package sessions

import (
	"context"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"decant/engine/cells"
	"decant/engine/fault"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sessions/recipe"
)

// Save writes a recipe to a path, with what was detected pinned so that a replay reads as the workbench did.
// A recipe with a broken step or source is saved too, with what can be pinned.
func (s *Session) Save(ctx context.Context, r *recipe.Recipe, path string) error {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	if !recipe.IsPath(path) {
		return fault.Usagef("a recipe's name ends in .yaml")
	}
	if p, err := s.planner(ctx, r, exactMode); err == nil {
		if last, _ := p.chain(r.Source(), r.Steps()); last.node != nil {
			uses := rel.Uses(last.node, rel.UseCell)
			r = r.EachSource(func(fields *yaml.Node) *yaml.Node { return p.pinned(fields, uses) })
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return r.MovedTo(path).Save()
}

func (p *planner) pinned(fields *yaml.Node, uses map[rel.Node][]rel.Use) *yaml.Node {
	p.mu.Lock()
	input := p.inputs[p.keyOf(fields)] // one in a disabled step is not opened for this
	p.mu.Unlock()
	if input == nil {
		return fields
	}
	source, err := p.source(fields)
	if err != nil {
		return fields
	}
	for _, found := range input.Detected {
		fields = spec.With(fields, found.Key, spec.Scalar(spec.Plain(found.Value)))
	}
	typed, _ := source.node.(*rel.Typed)
	types := spec.Get(fields, "types")
	for i, use := range uses[source.node] {
		column := source.node.Schema()[i]
		if typed == nil || !use.Typed() || !typed.Found[i] || column.Type.Kind == rel.Unknown || column.Type.Spelling == rel.Unclear {
			continue
		}
		types = spec.With(types, spec.Plain(column.Name), spec.Scalar(cells.PinName(column.Type)))
		if column.Type.Spelling == rel.DecimalComma && spec.Get(fields, "decimal") == nil {
			fields = spec.With(fields, "decimal", spec.Scalar(","))
		}
	}
	return spec.With(fields, "types", types)
}

// Title returns a short name for what a recipe reads: its table, or its file without folder and extension.
func (s *Session) Title(r *recipe.Recipe) string {
	settings, _ := r.Settings(s.options.Set) // without them, a name shows its reference
	for _, field := range []string{"table", "file"} {
		if name := spec.GetText(r.Source(), field); name != "" && name != "-" {
			if resolved, err := settings.Params.Text(name); err == nil {
				name = resolved
			}
			if field == "file" {
				name, _, _ = strings.Cut(filepath.Base(name), ".")
			}
			return name
		}
	}
	return "recipe"
}
