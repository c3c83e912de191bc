package sessions

import (
	"context"
	"time"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/store"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/result"
	"decant/sessions/stages"
)

// Outcome is what became of one stage: 0 is the source, and n the n-th step.
type Outcome struct {
	Stage  int
	Result *result.Result // nil if Err is set
	// Notes holds what this stage has to tell, and Changes what it did to the columns.
	Notes   []diag.Note
	Changes Changes
	// Drift is how the source's columns differ from those that the recipe expects. Only stage 0 has it.
	Drift infer.Drift

	Err error
	// Doubtful says that Err comes from the first rows, which may lack a column or leave a type open that all rows settle.
	Doubtful bool
}

// PreviewRequest says what to preview.
type PreviewRequest struct {
	Recipe *recipe.Recipe
	// Patience is how long to wait before reading all rows, since the user may type on.
	Patience time.Duration
	// HeadOnly never reads all rows.
	HeadOnly bool
}

var previewLimits = stages.Limits{Previews: 32, Bytes: 4 << 30}

// Preview works out each stage of the main table in turn, up to the first that fails: from the first
// rows of the sources, and then from all. A later outcome for a stage replaces an earlier one.
func (s *Session) Preview(ctx context.Context, request PreviewRequest, report func(Outcome)) {
	ctx, end, err := s.planner.Begin(ctx)
	if err != nil {
		return
	}
	defer end()
	scope, err := s.planner.Scope(request.Recipe)
	if err != nil {
		report(Outcome{Err: err})
		return
	}
	table := request.Recipe.Main()
	stopGlimpse := s.glimpse(ctx, scope, table, report)
	defer stopGlimpse()
	settled := s.preview(ctx, scope.Builder(stages.Head), table, func(o Outcome) {
		stopGlimpse()
		report(o)
	})
	if ctx.Err() != nil {
		return
	}
	onScreen := len(table.Steps) + 1
	s.planner.Cache.Trim(onScreen, previewLimits)
	if settled || request.HeadOnly {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(request.Patience):
		s.preview(ctx, scope.Builder(stages.Exact), table, report)
		s.planner.Cache.Trim(onScreen, previewLimits)
	}
}

// Final returns the rows that a recipe ends with, made from all rows of its sources.
func (s *Session) Final(ctx context.Context, r *recipe.Recipe) (*result.Result, error) {
	last := Outcome{Err: context.Canceled}
	s.Preview(ctx, PreviewRequest{Recipe: r}, func(o Outcome) { last = o })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return last.Result, last.Err
}

// preview reports each stage of a table in the builder's mode, and returns whether reading all rows could change nothing.
func (s *Session) preview(ctx context.Context, b *planner.Builder, table recipe.Table, report func(Outcome)) (settled bool) {
	var before stages.Preview
	settled = true
	for n := 0; n <= len(table.Steps); n++ {
		var now stages.Preview
		err := diag.Catch(func() error {
			var stage stages.Stage
			var err error
			if n == 0 {
				stage, err = b.Source(ctx, table.Source)
			} else {
				stage, err = b.Step(ctx, before.Stage, table.Steps[n-1])
			}
			now, err = s.show(ctx, b, stage, err)
			return err
		})
		if ctx.Err() != nil {
			return true
		}
		if err != nil {
			doubtful := b.Mode == stages.Head && n > 0 && (!before.HeadIsAll || table.Steps[n-1].Tables() != nil)
			report(Outcome{Stage: n, Err: err, Doubtful: doubtful})
			return n == 0
		}
		report(outcomeOf(n, now, before))
		before, settled = now, settled && now.Result.Exact
	}
	return settled
}

// outcomeOf returns the outcome of stage n, given the stage before it.
func outcomeOf(n int, now, before stages.Preview) Outcome {
	outcome := Outcome{Stage: n, Result: now.Result}
	if n == 0 {
		outcome.Notes, outcome.Drift = now.Result.Notes, infer.DriftOf(now.Node)
	} else if now.Key != before.Key { // a disabled step has the key of its input
		outcome.Notes, outcome.Changes = diag.Added(now.Result.Notes, before.Result.Notes), changesOf(now.Node, before.Result.Columns)
	}
	return outcome
}

// show returns a stage with its rows, given the error of planning it.
//
// A cached preview is reused unless it is of the first rows and the builder has all. An exact one comes back
// with its exact plan even in head mode, so the next step builds on the types and materialised rows of that.
func (s *Session) show(ctx context.Context, b *planner.Builder, stage stages.Stage, planning error) (stages.Preview, error) {
	cached, isCached := s.planner.Cache.Preview(stage.Key)
	switch {
	case isCached && b.Mode == stages.Head && (cached.Result.Exact || planning == nil):
		return cached, nil
	case planning != nil:
		return stages.Preview{}, planning
	case isCached && cached.Result.Exact:
		cached.Stage = stage
		return cached, nil
	}
	read := s.allRows
	if b.Mode == stages.Head {
		read = s.firstRows
	}
	view, log, err := read(ctx, stage.Node, b.Pass(b.Mode == stages.Head))
	if err != nil {
		return stages.Preview{}, err
	}
	rows, err := result.New(ctx, runner{s.planner}, view, stage.Node.Schema(), b.Zone, log)
	if err != nil {
		return stages.Preview{}, err
	}
	return s.planner.Cache.AddPreview(stages.Preview{Stage: stage, Result: rows, HeadIsAll: b.Mode == stages.Head && rows.Exact}), nil
}

func (s *Session) firstRows(ctx context.Context, node rel.Node, pass engine.Pass) (result.View, *engine.Log, error) {
	rows, err := s.planner.Local.Rows(ctx, node, pass, rel.UseCell)
	if err != nil {
		return result.View{}, nil, err
	}
	table := store.NewTable(len(node.Schema()))
	return result.ViewOf(table, node.Schema()), pass.Log, table.Append(ctx, rows)
}

func (s *Session) allRows(ctx context.Context, node rel.Node, pass engine.Pass) (result.View, *engine.Log, error) {
	if view, log := result.ViewThrough(node, s.planner.Local.Materialized); log != nil {
		return view, log, nil
	}
	stored, err := s.planner.Local.Materialize(ctx, node, pass)
	if err != nil {
		return result.View{}, nil, err
	}
	return result.ViewOf(stored.Table, node.Schema()), stored.Log, nil
}
