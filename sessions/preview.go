package sessions

import (
	"context"
	"errors"
	"slices"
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
	"decant/sources"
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

	key stages.Key
}

// PreviewRequest says what to preview.
type PreviewRequest struct {
	Recipe *recipe.Recipe
	// Table is the table to work out, which need not be one of the recipe's own. By default it is the main one.
	Table *recipe.Table
	// Patience is how long to wait before reading all rows, since the user may type on.
	Patience time.Duration
	// HeadOnly never reads all rows.
	HeadOnly bool
}

// ErrStopped is the fault of a stage whose query the user has stopped.
var ErrStopped = errors.New("the query was stopped")

var previewLimits = stages.Limits{Previews: 32, Bytes: 4 << 30}

// Preview works out each stage of a table in turn, up to the first that fails: from the first
// rows of the sources, and then from all. A later outcome for a stage replaces an earlier one.
// A stage that needs all rows of a huge table stays with the first, and that table is returned.
func (s *Session) Preview(ctx context.Context, request PreviewRequest, report func(Outcome)) (withheld *sources.HugeTable) {
	ctx, end, err := s.planner.Begin(ctx)
	if err != nil {
		return nil
	}
	defer end()
	scope, err := s.planner.Scope(request.Recipe)
	if err != nil {
		report(Outcome{Err: err})
		return nil
	}
	table := request.Recipe.Main()
	if request.Table != nil {
		table = *request.Table
	}
	stopGlimpse := s.glimpse(ctx, scope, table, report)
	defer stopGlimpse()
	keys := make([]stages.Key, len(table.Steps)+1)
	note := func(o Outcome) {
		keys[o.Stage] = o.key
		report(o)
	}
	settled, _ := s.preview(ctx, scope.Builder(stages.Head), table, func(o Outcome) {
		stopGlimpse()
		note(o)
	})
	if ctx.Err() != nil {
		return nil
	}
	s.trim(request.Recipe, table.Name, keys)
	if settled || request.HeadOnly {
		return nil
	}
	select {
	case <-ctx.Done():
	case <-time.After(request.Patience):
		_, withheld = s.preview(ctx, scope.ThriftyBuilder(), table, note)
		s.trim(request.Recipe, table.Name, keys)
	}
	return withheld
}

// trim notes the stages that a table has shown, and brings the cache within its limits.
// It spares what each of the recipe's tables showed last, so that long work on one has no other read or computed again.
func (s *Session) trim(r *recipe.Recipe, table string, keys []stages.Key) {
	s.shown.Store(table, slices.Clone(keys))
	spared := map[stages.Key]bool{}
	for _, name := range append(r.TableNames(), table) {
		stored, _ := s.shown.Load(name)
		shown, _ := stored.([]stages.Key)
		for _, key := range shown {
			if _, cached := s.planner.Cache.Preview(key); cached { // That makes it one of the latest.
				spared[key] = true
			}
		}
	}
	s.planner.Cache.Trim(len(spared), previewLimits)
}

// Final returns the rows that a table ends with. They are made from all rows of its sources, unless one is a huge table.
func (s *Session) Final(ctx context.Context, r *recipe.Recipe, table recipe.Table) (*result.Result, error) {
	last := Outcome{Err: context.Canceled}
	withheld := s.Preview(ctx, PreviewRequest{Recipe: r, Table: &table}, func(o Outcome) {
		if o.Err != nil || o.Stage >= last.Stage {
			last = o
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if withheld != nil && last.Stage < len(table.Steps) {
		return nil, &sources.Withheld{HugeTable: *withheld}
	}
	return last.Result, last.Err
}

// ReadAll works out the last stage of a table from all rows, however large its sources are. Previews then find it, and build on it.
func (s *Session) ReadAll(ctx context.Context, r *recipe.Recipe, table recipe.Table) error {
	defer s.stopIfCancelled(ctx)
	ctx, scope, end, err := s.planner.BeginScope(ctx, r)
	if err != nil {
		return err
	}
	defer end()
	_, err = s.lastRows(ctx, scope.Builder(stages.Exact), table)
	return err
}

// lastRows returns the rows of a table's last stage.
func (s *Session) lastRows(ctx context.Context, b *planner.Builder, table recipe.Table) (*result.Result, error) {
	var last stages.Preview
	err := diag.Catch(func() error {
		stage, err := b.Table(ctx, table)
		last, err = s.show(ctx, b, stage, err)
		return err
	})
	return last.Result, err
}

// preview reports each stage of a table in the builder's mode. It returns whether reading all rows
// could change nothing, and the last table that refused to give them.
func (s *Session) preview(
	ctx context.Context, b *planner.Builder, table recipe.Table, report func(Outcome),
) (settled bool, withheld *sources.HugeTable) {
	var before stages.Preview
	settled = true
	for n := 0; n <= len(table.Steps); n++ {
		var stage stages.Stage
		var now stages.Preview
		err := diag.Catch(func() (err error) {
			if n == 0 {
				stage, err = b.Source(ctx, table.Source)
			} else {
				stage, err = b.Step(ctx, before.Stage, table.Steps[n-1])
			}
			now, err = s.show(ctx, b, stage, err)
			return err
		})
		refusal := sources.WithheldBy(err)
		switch {
		case ctx.Err() != nil:
			return true, nil
		case refusal != nil: // A later stage may need fewer rows, or have been read on request.
			first, shown := s.planner.Cache.Preview(stage.Key)
			if !shown || stage.Node == nil {
				return false, refusal
			}
			now, now.Stage, withheld = first, stage, refusal
		case errors.Is(err, context.Canceled):
			if b.Mode == stages.Head { // Otherwise the first rows stay.
				report(Outcome{Stage: n, Err: ErrStopped})
			}
			return true, withheld
		case err != nil:
			doubtful := table.Source.IsReference() // the steps behind it may need all rows
			if n > 0 {
				doubtful = !before.HeadIsAll || table.Steps[n-1].Tables() != nil
			}
			report(Outcome{Stage: n, Err: err, Doubtful: doubtful && b.Mode == stages.Head})
			return n == 0 && !doubtful, withheld
		}
		outcome := outcomeOf(n, now, before)
		if table.Source.IsReference() { // It is mended in the table that reads the input.
			outcome.Drift = infer.Drift{}
		}
		report(outcome)
		before, settled = now, settled && now.Result.Exact
	}
	return settled, withheld
}

// outcomeOf returns the outcome of stage n, given the stage before it.
func outcomeOf(n int, now, before stages.Preview) Outcome {
	outcome := Outcome{Stage: n, Result: now.Result, key: now.Key}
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
	headIsAll := b.Mode == stages.Head && rows.Exact && !engine.Guesses(stage.Node, rel.UseType)
	return s.planner.Cache.AddPreview(stages.Preview{Stage: stage, Result: rows, HeadIsAll: headIsAll}), nil
}

func (s *Session) firstRows(ctx context.Context, node rel.Node, pass engine.Pass) (result.View, *engine.Log, error) {
	rows, err := s.planner.Local.Rows(ctx, node, pass, rel.UseCell)
	if err != nil {
		return result.View{}, nil, err
	}
	table := store.NewTable(len(node.Schema()))
	if err := table.Append(ctx, rows); err != nil {
		return result.View{}, nil, err
	}
	if !pass.Log.Partial() && !s.guessesHold(ctx, node, pass) {
		pass.Log.MarkPartial()
	}
	return result.ViewOf(table, node.Schema()), pass.Log, nil
}

// guessesHold reports whether a plan's rows fit the types that it has guessed. A filter can
// bring all of its rows from far down a table, and a pass of the head checks no guess.
func (s *Session) guessesHold(ctx context.Context, node rel.Node, pass engine.Pass) bool {
	if !readsTable(node) || !engine.Guesses(node, rel.UseCell) {
		return true
	}
	if engine.Unchecked(node, rel.UseCell) {
		return false
	}
	pass.Head, pass.Thrifty, pass.Log = false, true, pass.Log.Fresh()
	rows, err := s.planner.Local.Rows(ctx, node, pass, rel.UseCell)
	return err == nil && engine.Each(ctx, rows, func(*engine.Batch) error { return nil }) == nil
}

func readsTable(node rel.Node) bool {
	if scan, ok := node.(*engine.Scan); ok {
		_, selective := scan.Source.(engine.Selective)
		return selective
	}
	return slices.ContainsFunc(node.Inputs(), readsTable)
}

func (s *Session) allRows(ctx context.Context, node rel.Node, pass engine.Pass) (result.View, *engine.Log, error) {
	return result.StoredView(ctx, s.planner.Local, node, pass)
}
