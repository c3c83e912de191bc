package sessions

import (
	"context"
	"slices"
	"time"

	"decant/engine/rel"
	"decant/engine/store"
	"decant/sessions/recipe"
)

// Outcome is what became of one stage: 0 is the source, and n the n-th step.
type Outcome struct {
	Stage  int
	Result *Result // nil if Err is set
	Err    error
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
	if settled := s.previewIn(ctx, request.Recipe, headMode, report); settled || request.HeadOnly {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(request.Patience):
		s.previewIn(ctx, request.Recipe, exactMode, report)
	}
}

// previewIn reports whether reading all rows could change nothing.
func (s *Session) previewIn(ctx context.Context, r *recipe.Recipe, mode mode, report func(Outcome)) (settled bool) {
	p, err := s.planner(ctx, r, mode)
	steps := r.Steps()
	var at stage
	settled = true
	for n := 0; n <= len(steps); n++ {
		if n > 0 {
			at, err = p.step(at, steps[n-1])
		} else if err == nil {
			at, err = p.source(r.Source())
		}
		var result *Result
		if err == nil {
			result, err = p.result(at)
		}
		if ctx.Err() != nil {
			return true
		}
		if report(Outcome{Stage: n, Result: result, Err: err}); err != nil {
			// The first rows may lack a column, or leave a type open, that all rows settle.
			return n == 0
		}
		settled = settled && result.Exact
	}
	return settled
}

// shown is a stage's rows as a preview last gave them.
type shown struct {
	stage
	result *Result
}

// The bounds on the results that a session holds on to. Each has a little in memory and the rest on disk.
const (
	maxShown      = 64
	maxShownBytes = 4 << 30
)

// result returns a stage's rows: those already worked out, unless the planner's mode can do better.
func (p *planner) result(at stage) (*Result, error) {
	if known := p.show(at, nil); known != nil && (known.Exact || p.mode == headMode) {
		return known, nil
	}
	result, pass := &Result{Columns: at.node.Schema()}, p.pass(p.mode == headMode)
	if pass.Head {
		rows, err := p.engine.Rows(p.ctx, at.node, pass, rel.UseCell)
		if err != nil {
			return nil, err
		}
		result.table = store.NewTable(len(result.Columns))
		if err := result.table.Append(p.ctx, rows); err != nil {
			return nil, err
		}
		result.Exact, result.Notes = !pass.Log.Partial(), pass.Log.Notes()
	} else {
		kept, err := p.engine.Keep(p.ctx, at.node, pass)
		if err != nil {
			return nil, err
		}
		result.table, result.Exact, result.Notes = kept.Table, true, kept.Log.Notes()
	}
	var err error
	if result.First, err = result.Page(p.ctx, 0); err != nil {
		return nil, err
	}
	return p.show(at, result), nil
}

// show records a stage's result, or looks it up if that is nil, and marks it as just used.
func (s *Session) show(at stage, result *Result) *Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	latest := shown{at, result}
	if i := slices.IndexFunc(s.shown, func(old shown) bool { return old.key == at.key }); i >= 0 {
		if result == nil || s.shown[i].result.Exact {
			latest = s.shown[i]
		}
		s.shown = slices.Delete(s.shown, i, i+1)
	}
	if latest.result == nil {
		return nil
	}
	s.shown = append(s.shown, latest)
	var nodes []rel.Node
	var bytes int64
	for i, one := range slices.Backward(s.shown) {
		if bytes += one.result.table.Bytes(); len(nodes) == maxShown || len(nodes) > 0 && bytes > maxShownBytes {
			s.shown = slices.Delete(s.shown, 0, i+1)
			s.engine.Forget(nodes)
			break
		}
		nodes = append(nodes, one.node)
	}
	return latest.result
}
