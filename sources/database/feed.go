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
		return nil, diag.Usagef("--every needs the source's cursor, as does --once: a column whose values only grow")
	}
	back, err := parseLookback(s.Lookback)
	if err != nil {
		return nil, err
	}
	feed := &sources.Feed{Place: address.Place(selection.Name()), Selection: s.Cursor + "\x00" + selection.Query, Close: func() {}}
	var position sources.Position
	feed.Start = func(at sources.Position) error {
		position = at
		_, err := Tables(ctx, address) // so that a wrong password shows now, and not after the first window
		return err
	}
	feed.Cut = func(ctx context.Context, env sources.Env, _ *engine.Log) (sources.Cut, error) {
		cut, err := s.cut(ctx, env, position, back)
		if err == nil {
			position = cut.After
		}
		return cut, err
	}
	return feed, nil
}

// cut reads the rows above a position, and gives those that have not been taken yet.
func (s *Source) cut(ctx context.Context, env sources.Env, from sources.Position, back lookback) (sources.Cut, error) {
	address, selection, err := s.Selection(ctx, env)
	if err != nil {
		return sources.Cut{}, err
	}
	selection.Cursor, selection.After = s.Cursor, from.Cursor
	rows, err := Read(ctx, address, selection)
	if err != nil {
		return sources.Cut{}, err
	}
	column := rows.Schema.Index(s.Cursor)
	o := &overlap{from: from, back: back, cursor: rows.Schema[column]}
	// An id stays when its row is edited, and a query may give other cells each time, as with now().
	o.byCount = back.isZero() && (selection.Table == "" || plainNumber.MatchString(rows.Last))
	fresh, err := o.sift(ctx, rows.Stream, len(rows.Schema), column)
	if err != nil {
		return sources.Cut{}, err
	}
	cut := sources.Cut{After: o.position(rows.Last)}
	if fresh != nil {
		rows.Stream = *fresh
		cut.Input = s.inputOfRows(ctx, address, selection, rows)
	}
	return cut, nil
}
