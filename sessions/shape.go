package sessions

import (
	"context"
	"errors"

	"decant/engine/extract"
	"decant/sessions/recipe"
	"decant/sources"
)

// ErrNotJSON is the answer when the shape of a source is asked for that reads something else.
var ErrNotJSON = errors.New("neither the source nor this column holds JSON")

// Shape samples the structure of the JSON that a source reads. It also returns
// the source with the path to the records, if that was found and not given.
func (s *Session) Shape(ctx context.Context, r *recipe.Recipe, source recipe.Source) (*extract.Shape, recipe.Source, error) {
	if source.IsReference() {
		return nil, source, ErrNotJSON
	}
	ctx, scope, end, err := s.planner.BeginScope(ctx, r)
	if err != nil {
		return nil, source, err
	}
	defer end()
	input, err := scope.Input(ctx, source)
	if choice, ok := errors.AsType[*sources.Choice](err); ok && choice.Field == sources.RecordsField {
		input, err = scope.Input(ctx, source.WithText(sources.RecordsField, "$"))
	}
	if err != nil {
		return nil, source, err
	}
	if input.JSON == nil {
		return nil, source, ErrNotJSON
	}
	for _, found := range input.Detected {
		if found.Key == sources.RecordsField {
			source = source.WithText(found.Key, found.Value)
		}
	}
	text, err := input.JSON(ctx)
	if err != nil {
		return nil, source, err
	}
	shape, err := extract.ShapeOf(ctx, text)
	return shape, source, err
}
