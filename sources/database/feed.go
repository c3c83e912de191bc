package database

import (
	"context"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sources"
)

// Feed implements sources.Followable.
func (s *Source) Feed(ctx context.Context, _ *spec.Value, env sources.Env) (*sources.Feed, error) {
	address, selection, err := s.Selection(ctx, env)
	if err != nil {
		return nil, err
	}
	if s.Cursor == "" {
		return nil, diag.Usagef("--every needs the source's cursor: a column whose values only grow")
	}
	feed := &sources.Feed{Place: address.Place(selection.Name()), Selection: s.Cursor + "\x00" + selection.Query, Close: func() {}}
	var after string
	feed.Start = func(at sources.Position) error {
		after = at.Cursor
		_, err := Tables(ctx, address) // so that a wrong password shows now, and not after the first window
		return err
	}
	feed.Cut = func(ctx context.Context, env sources.Env, _ *engine.Log) (sources.Cut, error) {
		input, last, err := s.open(ctx, env, s.Cursor, after)
		if err != nil {
			return sources.Cut{}, err
		}
		if last == after {
			input.Close()
			input = nil
		}
		after = last
		return sources.Cut{Input: input, After: sources.Position{Cursor: last}}, nil
	}
	return feed, nil
}
