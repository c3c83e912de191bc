package sessions

import (
	"context"
	"errors"

	"go.yaml.in/yaml/v3"

	"decant/engine/extract"
	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/sources/content"
)

// ErrNotJSON is the answer when the shape of a source is asked for that reads something else.
var ErrNotJSON = errors.New("neither the source nor this column holds JSON")

// Shape samples the structure of the JSON that a recipe's source reads.
func (s *Session) Shape(ctx context.Context, r *recipe.Recipe) (*extract.Shape, error) {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	p, err := s.planner(ctx, r, headMode)
	if err != nil {
		return nil, err
	}
	var source struct{ File spec.File }
	if err := spec.Decode(spec.Mapping("file", spec.GetText(r.Source(), "file")), &source, p.Params); err != nil || source.File == "" {
		return nil, ErrNotJSON
	}
	opened, err := content.Open(s.ctx, string(source.File))
	if err != nil {
		return nil, err
	}
	defer opened.Close() //nolint:errcheck // it is only read
	text := opened
	return extract.ShapeOf(ctx, extract.Text{ReaderAt: text, Name: string(source.File)})
}

// ProposePaging asks a recipe's url source for its first page, and returns the paging that it suggests, or nil.
func (s *Session) ProposePaging(ctx context.Context, r *recipe.Recipe) (*yaml.Node, error) {
	settings, err := r.Settings(s.options.Set)
	if err != nil {
		return nil, err
	}
	return sources.ProposePaging(ctx, r.Source(), settings.Params)
}
