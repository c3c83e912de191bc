// Package replaytest replays recipes in tests, as decant run does.
package replaytest

import (
	"context"
	"strings"

	"decant/engine/diag"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay"
)

// Run replays a recipe, and returns its standard output and its notes.
func Run(ctx context.Context, r *recipe.Recipe, options planner.Options) (stdout string, notes []diag.Note, err error) {
	var out strings.Builder
	options.Stdout = &out
	p := planner.New(ctx, options)
	defer p.Close()
	var report replay.Report
	err = replay.Run(ctx, p, r, replay.Options{}, &report)
	return out.String(), report.Notes, err
}
