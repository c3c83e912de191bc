package database

import (
	"context"
	"regexp"
	"slices"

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
	feed := &sources.Feed{Place: address.Place(selection.Name()), Home: address.Place(""), Selection: s.Cursor + "\x00" + selection.Query}
	feed.Close = func() {}
	var position sources.Position
	feed.Start = func(at sources.Position) error {
		if at.Column != "" && at.Column != s.Cursor {
			return diag.Usagef("the last run followed the cursor %q, whose position says nothing of %q", at.Column, s.Cursor).
				Hintf("--from-start reads all rows again")
		}
		position = at
		_, err := Tables(ctx, address) // so that a wrong password shows now, and not after the first window
		return err
	}
	feed.Cut = func(ctx context.Context, env sources.Env, log *engine.Log) (sources.Cut, error) {
		cut, err := s.cut(ctx, env, log, position, back, feed.Counted)
		if err == nil {
			position = cut.After
		}
		return cut, err
	}
	return feed, nil
}

// changing matches a query that may give a row other cells each time.
var changing = regexp.MustCompile(`(?i)\b(now|sysdate|curdate|curtime|rand|random|\w*uuid\w*|\w+_timestamp|unixepoch)\s*\(\d?\)|` +
	`\b((current|utc)_(date|time|timestamp)|localtime(stamp)?)\b|'now'|\$\{window_`)

// cut reads the rows above a position, and gives those that have not been taken yet.
func (s *Source) cut(ctx context.Context, env sources.Env, log *engine.Log, from sources.Position, back lookback, counted bool) (sources.Cut, error) {
	address, selection, err := s.Selection(ctx, env)
	if err != nil {
		return sources.Cut{}, err
	}
	selection.Cursor, selection.After, selection.back = s.Cursor, from.Cursor, back
	rows, err := Read(ctx, address, selection)
	if err != nil {
		return sources.Cut{}, err
	}
	o := newOverlap(rows, from, s.Cursor)
	// An id stays when its row is edited, so only a lookback asks for such edits.
	isID := rows.ByNumber && slices.Equal(o.key, o.cursor) && len(o.taken) == 1
	o.ignoresEdits, o.counted = back.isZero() && (isID || changing.MatchString(selection.Query)), counted
	fresh, err := o.sift(ctx, log)
	if err != nil {
		return sources.Cut{}, err
	}
	cut := sources.Cut{After: o.position(from)}
	if fresh.Len() > 0 {
		rows.Stream = fresh.Rows()
		cut.Input = s.inputOfRows(ctx, address, selection, rows)
	}
	return cut, nil
}
