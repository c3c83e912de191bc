package sessions

import (
	"context"

	"decant/sessions/recipe"
)

// RunOn replays a recipe on the Spark cluster at a URL such as sc://host:15002.
// It shares no rows with the session, since the cluster reads the sources itself.
func (s *Session) RunOn(ctx context.Context, url string, r *recipe.Recipe, report *Report) error {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	options := s.options
	options.Engine, options.Interactive = url, false
	remote := New(ctx, options)
	defer remote.Close()
	return remote.Run(ctx, r, report)
}
