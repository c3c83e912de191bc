package sessions

import (
	"context"
	"errors"

	"go.yaml.in/yaml/v3"

	"decant/engine/extract"
	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sources"
)

// ErrNotJSON is the answer when the shape of a source is asked for that reads something else.
var ErrNotJSON = errors.New("neither the source nor this column holds JSON")

// Shape samples the structure of the JSON that a recipe's source reads. It also returns
// the source's fields with the path to the records, if that was found and not given.
func (s *Session) Shape(ctx context.Context, r *recipe.Recipe) (shape *extract.Shape, fields *yaml.Node, err error) {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer end()
	p, err := s.planner(ctx, r, headMode)
	if err != nil {
		return nil, nil, err
	}
	fields = r.Source()
	input, err := p.input(fields)
	if _, undecided := errors.AsType[*sources.ChoiceOfRecords](err); undecided {
		input, err = p.input(spec.With(fields, "rows", spec.Scalar("$")))
	}
	if err != nil {
		return nil, nil, err
	} else if input.JSON == nil {
		return nil, nil, ErrNotJSON
	}
	for _, found := range input.Detected {
		if found.Key == "rows" {
			fields = spec.With(fields, "rows", spec.Scalar(spec.Plain(found.Value)))
		}
	}
	text, err := input.JSON(ctx)
	if err == nil {
		shape, err = extract.ShapeOf(ctx, text)
	}
	return shape, fields, err
}

// ProposePaging asks a recipe's url source for its first page, and returns the paging that it suggests, or nil.
func (s *Session) ProposePaging(ctx context.Context, r *recipe.Recipe) (*yaml.Node, error) {
	settings, err := r.Settings(s.options.Set)
	if err != nil {
		return nil, err
	}
	return sources.ProposePaging(ctx, r.Source(), settings.Params)
}
