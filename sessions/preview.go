package sessions

import (
	"context"
	"time"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/store"
	"decant/sessions/recipe"
)

// Outcome is what became of one stage: 0 is the source, and n the n-th step.
type Outcome struct {
	Stage  int
	Result *Result // nil if Err is set
	// Notes holds what this stage has to tell, and Changes what it did to the columns.
	Notes   []engine.Note
	Changes Changes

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

// Preview works out each stage in turn, up to the first that fails: from the first
// rows of the sources, and then from all. A later outcome for a stage replaces an earlier one.
func (s *Session) Preview(ctx context.Context, request PreviewRequest, report func(Outcome)) {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return
	}
	defer end()
	stopGlimpse := s.glimpse(ctx, request.Recipe, report)
	defer stopGlimpse()
	stages, settled := len(request.Recipe.Steps())+1, s.previewIn(ctx, request.Recipe, headMode, func(o Outcome) {
		stopGlimpse()
		report(o)
	})
	if ctx.Err() != nil {
		return
	}
	if s.trim(stages, maxShownBytes); settled || request.HeadOnly {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(request.Patience):
		s.previewIn(ctx, request.Recipe, exactMode, report)
		s.trim(stages, maxShownBytes)
	}
}

// previewIn reports whether reading all rows could change nothing.
func (s *Session) previewIn(ctx context.Context, r *recipe.Recipe, mode mode, report func(Outcome)) (settled bool) {
	p, err := s.planner(ctx, r, mode)
	if err != nil {
		report(Outcome{Err: err})
		return true
	}
	steps := r.Steps()
	var before shown
	settled = true
	for n := 0; n <= len(steps); n++ {
		var now shown
		err := diag.Catch(func() (err error) {
			if n == 0 {
				now.stage, err = p.source(r.Source())
			} else {
				now.stage, err = p.step(before.stage, steps[n-1])
			}
			now, err = p.show(now.stage, err)
			return err
		})
		if ctx.Err() != nil {
			return true
		} else if err != nil {
			doubtful := mode == headMode && n > 0 && (!before.inHead || spec.Get(steps[n-1].Fields(), "with") != nil)
			report(Outcome{Stage: n, Err: err, Doubtful: doubtful})
			return n == 0
		}
		report(now.since(before, n))
		before, settled = now, settled && now.result.Exact
	}
	return settled
}

// since returns the outcome of stage n, which follows before.
func (now shown) since(before shown, n int) Outcome {
	outcome := Outcome{Stage: n, Result: now.result}
	if n == 0 {
		outcome.Notes = now.result.Notes
	} else if now.key != before.key { // a disabled step has the key of its input
		outcome.Notes, outcome.Changes = engine.NewNotes(now.result.Notes, before.result.Notes), changesOf(now.node, before.result.Columns)
	}
	return outcome
}

// show returns a stage with its rows, given the error of planning it. Rows that are worked out
// already serve unless the planner's mode can do better. The first preview of the next step
// then builds on the stage that gave them, so it has the types of all rows and repeats no work.
func (p *planner) show(at stage, planning error) (shown, error) {
	known, ok := p.recall(at.key)
	switch {
	case ok && p.mode == headMode && (known.result.Exact || planning == nil):
		return known, nil
	case planning != nil:
		return shown{}, planning
	case ok && known.result.Exact:
		known.stage = at
		return known, nil
	}
	work := p.allRows
	if p.mode == headMode {
		work = p.firstRows
	}
	result := &Result{Columns: at.node.Schema(), session: p.Session, zone: p.Zone, figures: map[int]Statistics{}}
	err := work(at.node, result)
	if err == nil {
		result.First, err = result.Page(p.ctx, 0)
	}
	if err != nil {
		return shown{}, err
	}
	return p.remember(shown{stage: at, result: result, inHead: p.mode == headMode && result.Exact}), nil
}

func (p *planner) firstRows(node rel.Node, into *Result) error {
	pass := p.pass(true)
	rows, err := p.engine.Rows(p.ctx, node, pass, rel.UseCell)
	if err != nil {
		return err
	}
	table := store.NewTable(len(into.Columns))
	err = table.Append(p.ctx, rows)
	into.rows, into.Exact, into.Notes = rowsOf(table, into.Columns), !pass.Log.Partial(), pass.Log.Notes()
	return err
}

func (p *planner) allRows(node rel.Node, into *Result) error {
	rows, log := p.moved(node)
	if log == nil {
		kept, err := p.engine.Keep(p.ctx, node, p.pass(false))
		if err != nil {
			return err
		}
		rows, log = rowsOf(kept.Table, into.Columns), kept.Log
	}
	into.rows, into.Exact, into.Notes = rows, true, log.Notes()
	return nil
}
