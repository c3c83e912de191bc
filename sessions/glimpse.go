package sessions

import (
	"context"
	"sync"
	"time"

	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sources/content"
)

// glimpseEvery is how often a preview that waits for a pipe looks at what has come.
const glimpseEvery = 300 * time.Millisecond

// glimpse previews the lines that a slow pipe has given so far, each time that they have doubled, until stop is called.
// It tells of no fault, since the input breaks off at no particular place.
func (s *Session) glimpse(ctx context.Context, r *recipe.Recipe, report func(Outcome)) (stop func()) {
	if spec.GetText(r.Source(), "file") != content.Stdin {
		return func() {}
	}
	content.WatchStdin(s.ctx)
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for shown := 0; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(glimpseEvery):
			}
			path, size := content.Glimpse(s.ctx, 2*shown)
			if path == "" {
				continue
			}
			shown = size
			s.previewIn(ctx, r.With("source", spec.With(r.Source(), "file", spec.Scalar(path))), headMode, func(o Outcome) {
				if part := o.Result; part != nil {
					unfinished := &Result{Columns: part.Columns, First: part.First, session: s, zone: part.zone, rows: part.rows, figures: map[int]Statistics{}}
					report(Outcome{Stage: o.Stage, Result: unfinished, Changes: o.Changes})
				}
			})
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}
