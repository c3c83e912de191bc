package sessions

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/web"
	"decant/sessions/recipe"
	"decant/sources"
)

// ErrUnseen is the refusal to save over a file that holds something other than what the caller last saw there.
var ErrUnseen = errors.New("the file holds something else")

// Save writes a recipe to a path, with what was detected pinned so that a replay reads as the workbench did.
// A recipe with a broken step or source is saved too, with what can be pinned.
// The path is free or has the Stamp seen. Save returns the stamp that it has afterwards, also with ErrUnseen.
func (s *Session) Save(ctx context.Context, r *recipe.Recipe, path, seen string) (stamp string, err error) {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return "", err
	}
	defer end()
	if !recipe.IsPath(path) {
		return "", diag.Usagef("a recipe's name ends in .yaml")
	} else if err := r.Check(); err != nil {
		return "", fmt.Errorf("the recipe could not be opened again, so it was not saved: %w", err)
	}
	if p, err := s.planner(ctx, r, exactMode); err == nil {
		if last, _ := p.chain(r.Source(), r.Steps()); last.node != nil {
			uses := rel.Uses(last.node, rel.UseCell)
			r = r.EachSource(func(fields *yaml.Node) *yaml.Node { return p.pinned(fields, uses) })
		}
	}
	// The file is looked at last, since planning may take minutes.
	if stamp = Stamp(path); stamp != "" && stamp != seen {
		return stamp, ErrUnseen
	} else if err := ctx.Err(); err != nil {
		return "", err
	}
	err = r.MovedTo(path).Save()
	return Stamp(path), err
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

var (
	extensions = regexp.MustCompile(`(?i)(\.[a-z0-9]+)?\.(gz|zst|zip)$|\.[^.]*$`)
	notInName  = regexp.MustCompile(`[*?/\[\]]+`)
)

// Title returns a short name for what a recipe reads: its table, or the last part of its path or URL without the extension.
func (s *Session) Title(r *recipe.Recipe) string {
	settings, _ := r.Settings(s.options.Set) // without them, a name shows its reference
	resolved := func(field string) string {
		written := spec.GetText(r.Source(), field)
		text, err := settings.Params.Text(written)
		if err != nil {
			return written
		}
		return text
	}
	name := resolved("table")
	if place := cmp.Or(resolved("file"), web.Name(spec.GetText(r.Source(), "url"), settings.Params)); place != "" {
		name = extensions.ReplaceAllString(filepath.Base(place), "")
	}
	return cmp.Or(strings.Trim(notInName.ReplaceAllString(name, "_"), "_-."), "recipe")
}

// Stamp stands for what a file holds, so that a change by someone else can be told. A file that is not there has none.
func Stamp(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

// Identities returns names for what a recipe is about, the most exact first: its file, its table, and the place that it reads.
// They are the same from any working folder, and hold no password.
func (s *Session) Identities(r *recipe.Recipe) (names []string) {
	if r.Path != "" {
		names = append(names, absolute(r.Path))
	}
	source := r.Scrubbed().Source()
	kind, err := sources.Sources.Of(source)
	if err != nil {
		return names
	}
	place := spec.GetText(source, kind.Key)
	if !strings.Contains(place, "://") {
		settings, _ := r.Settings(s.options.Set) // without them, the place is named as it is written
		var resolved struct{ File spec.File }
		if spec.Decode(spec.Mapping("file", place), &resolved, settings.Params) == nil {
			place = absolute(string(resolved.File))
		}
	}
	if part := spec.GetText(source, "table") + spec.GetText(source, "query"); part != "" {
		names = append(names, place+" "+part)
	}
	return append(names, place)
}
