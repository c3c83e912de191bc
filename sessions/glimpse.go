package sessions

import (
	"context"
	"sync"
	"time"

	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/stages"
	"decant/sources"
)

// glimpseEvery is how often a preview that waits for a pipe looks at what has come.
const glimpseEvery = 300 * time.Millisecond

// glimpse previews the lines that a slow pipe has given so far, each time that they have doubled, until stop is called.
// It tells of no fault, since the input breaks off at no particular place.
func (s *Session) glimpse(ctx context.Context, scope *planner.Scope, table recipe.Table, report func(Outcome)) (stop func()) {
	if !table.Source.Location(scope.Params).Stdio {
		return func() {}
	}
	files := s.planner.Options.Files
	files.WatchStdin()
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for shown := 0; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(glimpseEvery):
			}
			path, size := files.Glimpse(2 * shown)
			if path == "" {
				continue
			}
			shown = size
			start := table.WithSource(table.Source.WithText(sources.FileKey, path))
			s.preview(ctx, scope.Builder(stages.Head), start, func(o Outcome) {
				if o.Result != nil {
					report(Outcome{Stage: o.Stage, Result: o.Result.Unfinished(), Changes: o.Changes})
				}
			})
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}
