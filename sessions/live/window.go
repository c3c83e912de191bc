package live

import (
	"context"
	"fmt"
	"math"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/stages"
	"decant/sources"
)

// window takes the rows that have come through the recipe, and reports whether more are waiting.
// It has a planner of its own, so nothing that it opens, builds or materialises outlives it.
func (f *follower) window(ctx context.Context, r *recipe.Recipe, last bool) (more bool, err error) {
	p := planner.New(ctx, f.Planner)
	defer p.Close()
	scope, err := p.Scope(r)
	if err != nil {
		return false, err
	}
	table, log := r.Main(), p.NewLog()
	cut, err := f.feed.Cut(ctx, scope.Env(), log)
	f.Tell(log.Notes())
	if err != nil {
		return false, scope.Locate(table.Source.Fields, "source", err)
	}
	if err := f.Replay.CheckWarnings(log); err != nil {
		return false, diag.Errorf("%w", err).Hintf("one run without it goes on from here")
	}
	if log.AllRejected() > 0 {
		if err := f.addRejects(log); err != nil {
			return false, err
		}
	}
	moved := cut.After != f.journal.Position
	f.journal.Position = cut.After
	windowed := windowedStep(table)
	if cut.Input == nil && last && f.journal.Held.Size > 0 {
		f.journal.Held.Closed = math.MaxInt64
		return false, f.writeClosed(ctx, p, scope, nil, table.Steps[windowed:])
	}
	if cut.Input == nil {
		if moved {
			err = f.journal.Save()
		}
		return cut.More, err
	}
	cut.Input = f.withEarlierSpellings(cut.Input)
	if cut.Ragged {
		cut.Input = f.withEarlierColumns(cut.Input)
	}
	scope.Substitute(table.Source, cut.Input)
	if windowed >= 0 {
		return cut.More, f.hold(ctx, p, scope, windowed, last)
	}
	result, err := scope.Builder(stages.Exact).Table(ctx, table) // rows that have been added cannot be taken back after a wrong guess
	if err != nil {
		return false, err
	}
	return cut.More, f.write(ctx, p.Backend, scope, scope.PlanOf(result))
}

// withEarlierColumns gives a window the columns of those before it, since JSON records need not all have the same keys.
func (f *follower) withEarlierColumns(input *sources.Input) *sources.Input {
	widened := *input
	widened.Plan = func(ctx context.Context, sampler infer.Sampler) (rel.Node, error) {
		node, err := input.Plan(ctx, sampler)
		if err != nil {
			return nil, err
		}
		node = lineUp(node, f.journal.SourceColumns)
		f.journal.SourceColumns = node.Schema().Names()
		if len(node.Schema()) > rel.MaxColumns {
			return nil, fmt.Errorf("%s has had more keys than the limit of %s", input.Name, diag.Count(rel.MaxColumns, "column"))
		}
		return node, nil
	}
	return &widened
}

// lineUp returns node with the named columns first. Those that it lacks are null.
func lineUp(node rel.Node, names []string) rel.Node {
	if has := node.Schema().Names(); len(has) >= len(names) && slices.Equal(has[:len(names)], names) {
		return node
	}
	return rel.NewUnion(&engine.Scan{Source: noRows{}, Columns: rel.Untyped(names)}, node)
}

type noRows struct{}

func (noRows) String() string { return "no rows" }

func (noRows) Rows(context.Context, engine.Pass, []rel.Use) (engine.Stream, error) {
	return engine.Morsels(), nil
}
