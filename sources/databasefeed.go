package sources

import (
	"context"

	"go.yaml.in/yaml/v3"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/database"
)

func (s *databaseSource) feed(ctx context.Context, _ *yaml.Node, env Env) (*Feed, error) {
	address, selection, err := s.selection(ctx, env)
	if err != nil {
		return nil, err
	} else if s.Cursor == "" {
		return nil, diag.Usagef("--every needs the source's cursor: a column whose values only grow")
	}
	feed := &Feed{Place: address.Place(selection.Name()), Selection: s.Cursor + "\x00" + selection.Query, Close: func() {}}
	var after string
	feed.Start = func(at Position) error {
		after = at.Cursor
		_, err := database.Tables(ctx, address) // so that a wrong password shows now, and not after the first window
		return err
	}
	feed.Cut = func(ctx context.Context, env Env, _ *engine.Log) (Cut, error) {
		input, last, err := s.open(ctx, env, s.Cursor, after)
		if err != nil {
			return Cut{}, err
		} else if last == after {
			input.Close()
			input = nil
		}
		after = last
		return Cut{Input: input, After: Position{Cursor: last}}, nil
	}
	return feed, nil
}

func (o *databaseOutput) appending(env Env) (*Appending, error) {
	output, err := o.repeated(env)
	return &Appending{Output: output}, err
}
