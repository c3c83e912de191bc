package sessions

import (
	"context"
	"errors"

	"decant/engine"
	"decant/engine/diag"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/sources/file"
)

// ErrNoFile is the answer when a source that reads something else is to be shown as it is.
var ErrNoFile = errors.New("only a file can be shown as it is, and this source reads none")

// Survey returns the file of a source as it is: its start, or with whole also its end.
// Of several files or sheets it takes the one that a place is in, or else the first.
func (s *Session) Survey(ctx context.Context, r *recipe.Recipe, source recipe.Source, at diag.Place, whole bool) (*file.Survey, error) {
	scope, err := s.planner.Scope(r)
	if err != nil {
		return nil, err
	}
	decoded, err := sources.Sources.Decode(source.Fields, scope.Params)
	if err != nil {
		return nil, err
	}
	fields, ok := decoded.(*file.Source)
	if !ok {
		return nil, ErrNoFile
	}
	return fields.Survey(ctx, scope.Env(), at, engine.Pass{Head: !whole, Zone: scope.Zone, Log: s.planner.NewLog()})
}

// Choice returns what has to be chosen before a source can be opened, or nil if there is nothing.
func (s *Session) Choice(ctx context.Context, r *recipe.Recipe, source recipe.Source) (*sources.Choice, error) {
	ctx, scope, end, err := s.planner.BeginScope(ctx, r)
	if err != nil {
		return nil, err
	}
	defer end()
	_, err = scope.Input(ctx, source)
	if choice, ok := errors.AsType[*sources.Choice](err); ok {
		return choice, nil
	}
	return nil, err
}
